package release

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	fastjson "github.com/goccy/go-json"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// hack/releases writes the table; see docs/contributing/development.md.
//
//go:generate go run ../../hack/releases -out table.json $KARPENTER_CRDS

//go:embed table.json
var tableJSON []byte

type tableKind struct {
	Group   string            `json:"group"`
	Name    string            `json:"kind"`
	Plural  string            `json:"plural"`
	Storage string            `json:"storage"`
	Served  map[string]string `json:"served"`
}

type storedTable struct {
	Releases map[string][]string  `json:"releases"`
	Kinds    map[string]tableKind `json:"kinds"`
	Nodes    map[string]*node     `json:"nodes"`
}

var table = sync.OnceValue(func() map[provider.ID][]Release {
	var stored storedTable
	err := fastjson.Unmarshal(tableJSON, &stored)
	if err != nil {
		panic(fmt.Sprintf("the embedded release table is damaged: %v", err))
	}
	stored.linkNodes()
	kinds := stored.kinds()
	releases := map[provider.ID][]Release{}
	for name, kindIDs := range stored.Releases {
		id, _ := parseID(name)
		schema := &Schema{}
		for _, kindID := range kindIDs {
			schema.kinds = append(schema.kinds, kinds[kindID])
		}
		releases[id.Provider] = append(releases[id.Provider], Release{ID: id, Schema: schema, Behaviour: id.Behaviour()})
	}
	for _, list := range releases {
		slices.SortFunc(list, func(a, b Release) int { return a.ID.Compare(b.ID) })
	}
	return releases
})

func (t storedTable) linkNodes() {
	for id, n := range t.Nodes {
		n.id = id
		n.element = t.Nodes[n.ElementID]
		n.fields = make(map[string]*node, len(n.FieldIDs))
		for name, child := range n.FieldIDs {
			n.fields[name] = t.Nodes[child]
		}
	}
}

func (t storedTable) kinds() map[string]*Kind {
	kinds := map[string]*Kind{}
	for id, stored := range t.Kinds {
		kind := &Kind{Group: stored.Group, Name: stored.Name, Plural: stored.Plural, StorageVersion: stored.Storage, served: map[string]*node{}}
		for version, root := range stored.Served {
			kind.served[version] = t.Nodes[root]
		}
		kinds[id] = kind
	}
	return kinds
}

// MarshalTable writes schemas in the form of the embedded table, one fact a line so that a new release is a small diff.
//
// Deprecated: It serves the tool that builds the table, whose format may change in any release.
func MarshalTable(schemas map[ID]*Schema) []byte {
	releases := map[string][]byte{}
	kinds := map[string][]byte{}
	nodes := map[string][]byte{}
	var store func(n *node)
	store = func(n *node) {
		if n != nil && nodes[n.id] == nil {
			nodes[n.id] = n.marshal()
			store(n.element)
			for _, field := range n.fields {
				store(field)
			}
		}
	}
	for id, schema := range schemas {
		var kindIDs []string
		for _, kind := range schema.kinds {
			stored := tableKind{Group: kind.Group, Name: kind.Name, Plural: kind.Plural, Storage: kind.StorageVersion, Served: map[string]string{}}
			for version, root := range kind.served {
				stored.Served[version] = root.id
				store(root)
			}
			data, _ := json.Marshal(stored) // strings only
			kinds[contentID(data)] = data
			kindIDs = append(kindIDs, contentID(data))
		}
		releases[id.String()], _ = json.Marshal(kindIDs)
	}
	return fmt.Appendf(nil, "{\n\"releases\": %s,\n\"kinds\": %s,\n\"nodes\": %s\n}\n", linePerKey(releases), linePerKey(kinds), linePerKey(nodes))
}

func linePerKey(values map[string][]byte) []byte {
	var lines [][]byte
	for _, key := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, fmt.Appendf(nil, "%q: %s", key, values[key]))
	}
	return fmt.Appendf(nil, "{\n%s\n}", bytes.Join(lines, []byte(",\n")))
}
