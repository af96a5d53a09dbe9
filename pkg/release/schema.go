package release

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

const karpenterGroup = "karpenter.sh"

// Schema is what a set of CRDs accepts. It is immutable, and a nil Schema has no kinds.
type Schema struct{ kinds []*Kind }

// Kind is what one CRD accepts.
type Kind struct {
	Group, Name, Plural string
	// StorageVersion is the API version in which objects are stored.
	StorageVersion string
	served         map[string]*node
}

// node describes one field. Its facts, with its children by id, are also its form in the table.
type node struct {
	Type          string            `json:"type,omitempty"`
	Format        string            `json:"format,omitempty"`
	Pattern       string            `json:"pattern,omitempty"`
	Enum          []string          `json:"enum,omitempty"`
	Required      []string          `json:"required,omitempty"`
	Minimum       *float64          `json:"min,omitempty"`
	Maximum       *float64          `json:"max,omitempty"`
	MinSize       int64             `json:"minSize,omitempty"`
	MaxSize       *int64            `json:"maxSize,omitempty"`
	Unique        bool              `json:"unique,omitempty"`
	UniqueBy      string            `json:"uniqueBy,omitempty"`
	KeepsUnknown  bool              `json:"keepsUnknown,omitempty"`
	Keys          []keyRule         `json:"keys,omitempty"`
	Checks        []string          `json:"checks,omitempty"`
	Constraints   []constraint      `json:"constraints,omitempty"`
	Defaults      map[string]string `json:"defaults,omitempty"` // of fields, where constraints may turn on them
	FixedPresence []string          `json:"fixedPresence,omitempty"`
	Immutable     bool              `json:"immutable,omitempty"`
	FieldIDs      map[string]string `json:"fields,omitempty"`
	ElementID     string            `json:"element,omitempty"`

	id      string
	fields  map[string]*node
	element *node // of a list or a map
	compile sync.Once
	pattern *regexp.Regexp
}

// seal names the node by its content, so that equal parts of different releases are stored once.
func (n *node) seal() *node {
	for name, field := range n.fields {
		if n.FieldIDs == nil {
			n.FieldIDs = map[string]string{}
		}
		n.FieldIDs[name] = field.id
	}
	if n.element != nil {
		n.ElementID = n.element.id
	}
	n.id = contentID(n.marshal())
	return n
}

func (n *node) marshal() []byte {
	data, _ := json.Marshal(n) // strings and finite numbers only
	return data
}

func contentID(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:5])
}

// matches treats a pattern that Go cannot compile as unknown.
func (n *node) matches(value string) bool {
	n.compile.Do(func() { n.pattern, _ = regexp.Compile(n.Pattern) })
	return n.pattern == nil || n.pattern.MatchString(value)
}

// at follows field names; "*" is a list's or a map's element.
func (n *node) at(path ...string) *node {
	for _, name := range path {
		switch {
		case n == nil:
		case name == "*":
			n = n.element
		default:
			n = n.fields[name]
		}
	}
	return n
}

// NewSchema gathers kinds.
func NewSchema(kinds ...*Kind) *Schema { return &Schema{kinds: slices.Clone(kinds)} }

// Kind returns the kind, or nil if there is no CRD for it.
func (s *Schema) Kind(group, name string) *Kind {
	for _, kind := range s.Kinds() {
		if kind.Group == group && kind.Name == name {
			return kind
		}
	}
	return nil
}

// Kinds returns every kind. The slice is shared.
func (s *Schema) Kinds() []*Kind {
	if s == nil {
		return nil
	}
	return s.kinds
}

// Provider returns the provider whose label domain the NodeClaim or NodePool CRD restricts.
func (s *Schema) Provider() provider.ID {
	for _, kind := range s.Kinds() {
		for _, id := range provider.Known() {
			group, _ := id.NodeClass()
			if id.Traits().HasReleases && !kind.Allowlist(kind.StorageVersion).AllowsKey(group+"/-") {
				return id
			}
		}
	}
	return provider.Core
}

// Agrees reports whether other says the same about each karpenter.sh kind that s has, and s has at least one.
func (s *Schema) Agrees(other *Schema) bool {
	compared := false
	for _, kind := range s.Kinds() {
		if kind.Group != karpenterGroup {
			continue
		}
		twin := other.Kind(kind.Group, kind.Name)
		if twin == nil || !maps.EqualFunc(kind.served, twin.served, func(a, b *node) bool { return a.id == b.id }) {
			return false
		}
		compared = true
	}
	return compared
}

// Versions lists the served API versions, without their group.
func (k *Kind) Versions() []string { return slices.Sorted(maps.Keys(k.served)) }

// root accepts a version with or without its group.
func (k *Kind) root(apiVersion string) *node {
	if k == nil {
		return nil
	}
	return k.served[provider.Name(apiVersion)]
}

// Serves reports whether the API version is served. A nil Kind serves none.
func (k *Kind) Serves(apiVersion string) bool { return k.root(apiVersion) != nil }

var listIndex = regexp.MustCompile(`\[\d+\]`)

// HasField reports whether the version has the field, written as in a Violation.
func (k *Kind) HasField(apiVersion, field string) bool {
	return k.field(apiVersion, field) != nil
}

// AllowsValue reports whether the field has a list of choices, and the value is among them.
func (k *Kind) AllowsValue(apiVersion, field, value string) bool {
	n := k.field(apiVersion, field)
	if n == nil {
		return false
	}
	isAliasFamily := func(c constraint) bool { return c.Form == aliasFamilyForm && slices.Contains(c.Values, value) }
	return slices.Contains(n.Enum, value) || slices.ContainsFunc(n.Constraints, isAliasFamily)
}

func (k *Kind) field(apiVersion, field string) *node {
	return k.root(apiVersion).at(strings.Split(listIndex.ReplaceAllString(field, ".*"), ".")...)
}

// FixesPresence reports whether the field can be neither added nor removed once an object exists.
func (k *Kind) FixesPresence(apiVersion, field string) bool {
	path := strings.Split(field, ".")
	parent := k.root(apiVersion).at(path[:len(path)-1]...)
	return parent != nil && slices.Contains(parent.FixedPresence, path[len(path)-1])
}

// FixesValue reports whether the field's value cannot change once it is set.
func (k *Kind) FixesValue(apiVersion, field string) bool {
	n := k.field(apiVersion, field)
	return n != nil && n.Immutable
}

// FieldsNamed lists the paths of the fields with that name, shortest first.
func (k *Kind) FieldsNamed(apiVersion, name string) []string {
	var found []string
	var walk func(n *node, path string)
	walk = func(n *node, path string) {
		if n == nil {
			return
		}
		if n.fields[name] != nil {
			found = append(found, childField(path, name))
		}
		for child, field := range n.fields {
			walk(field, childField(path, child))
		}
		walk(n.element, path+"[]")
	}
	walk(k.root(apiVersion), "")
	slices.Sort(found)
	slices.SortStableFunc(found, func(a, b string) int { return len(a) - len(b) })
	return found
}

func childField(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
