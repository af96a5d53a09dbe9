//go:build renderings

package renderings

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
)

// objects holds Karpenter's objects, each as YAML with sorted keys. An object that is made twice is there twice.
type objects []string

// add takes a stream of YAML or JSON. It does without the product's parser, which is under test.
func (o *objects) add(t *testing.T, stream []byte) {
	t.Helper()
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(stream)))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		var object map[string]any
		must(t, yaml.Unmarshal(document, &object))
		if apiVersion, _ := object["apiVersion"].(string); strings.HasPrefix(apiVersion, "karpenter.") {
			sorted, err := yaml.Marshal(object)
			must(t, err)
			*o = append(*o, string(sorted))
		}
	}
}

func objectsIn(t *testing.T, stream []byte) (found objects) {
	t.Helper()
	found.add(t, stream)
	return found
}

// read returns the documents that Plumbline takes to be applied.
func (s sample) read(t *testing.T, path string, values ...string) []*manifest.Document {
	t.Helper()
	var applied []*manifest.Document
	options := tree.Options{Paths: []string{path}, Settings: tree.Settings{Dir: string(s), Values: values}}
	for doc, err := range tree.Read(t.Context(), options) {
		var notice *manifest.Notice
		if errors.As(err, &notice) && notice.Kind != manifest.Unbuilt {
			t.Log(notice) // if it cost an object, the comparison fails
			continue
		}
		must(t, err)
		if doc.Statement == nil && (doc.Rendering == nil || !doc.Rendering.IsOff) {
			applied = append(applied, doc)
		}
	}
	return applied
}

func objectsOf(t *testing.T, documents []*manifest.Document) (found objects) {
	t.Helper()
	for _, doc := range documents {
		found.add(t, doc.JSON)
	}
	return found
}

// difference is empty if both have the same objects, in any order, and there are some.
func difference(ours, theirs objects) string {
	if len(theirs) == 0 {
		return "the real tool made none of Karpenter's objects, so the sample shows nothing"
	}
	var report strings.Builder
	left := slices.Clone(ours)
	for _, object := range theirs {
		if at := slices.Index(left, object); at >= 0 {
			left = slices.Delete(left, at, at+1)
		} else {
			fmt.Fprintf(&report, "\n--- only the real tool makes\n%s", object)
		}
	}
	for _, object := range left {
		fmt.Fprintf(&report, "\n--- only Plumbline makes\n%s", object)
	}
	return report.String()
}

func compare(t *testing.T, ours []*manifest.Document, theirs objects) {
	t.Helper()
	if report := difference(objectsOf(t, ours), theirs); report != "" {
		t.Error(report)
	}
}

func TestADifferenceIsSeen(t *testing.T) {
	const pool = "---\napiVersion: karpenter.sh/v1\nkind: NodePool\nspec: {weight: 1}\n"
	for name, c := range map[string]struct{ ours, theirs string }{
		"another value":      {strings.Replace(pool, "weight: 1", "weight: 2", 1), pool},
		"another type":       {strings.Replace(pool, "weight: 1", `weight: "1"`, 1), pool},
		"a further field":    {pool + "metadata: {}\n", pool},
		"a missing object":   {"", pool},
		"an object twice":    {pool + pool, pool},
		"nothing to compare": {"", ""},
	} {
		if difference(objectsIn(t, []byte(c.ours)), objectsIn(t, []byte(c.theirs))) == "" {
			t.Errorf("%s passes", name)
		}
	}
}
