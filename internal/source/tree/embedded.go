package tree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// maxNesting bounds YAML inside strings of YAML.
const maxNesting = 3

// addDocument adds a document if it can matter, and the objects that it carries, as a HelmRelease does in its values.
func addDocument(out *manifest.Output, doc *manifest.Document) {
	if doc.IsKarpenters() || doc.Statement != nil {
		out.Documents = append(out.Documents, doc)
		return
	}
	if doc.Kind == "CustomResourceDefinition" {
		// Only one from a cluster matters, for the versions that it has stored.
		if bytes.Contains(doc.JSON, []byte("storedVersions")) {
			out.Documents = append(out.Documents, doc)
		}
		return
	}
	content := sniff.Text(doc.JSON)
	if doc.Kind != "" && (content.Workload || content.Mentions) {
		out.Documents = append(out.Documents, doc)
	}
	if content.NamesKind && patchesLater(doc) {
		out.Problems = append(out.Problems, &manifest.Notice{
			Kind: manifest.Fallback, File: doc.File, Line: doc.Locate("kind").Line,
			Problem: "the patches in this " + doc.Kind + " were not applied, so Karpenter's objects were checked without them",
			Remedy:  "To check the result, run: kubectl get nodepools -o yaml | plumbline check -",
		})
	}
	if content.Mentions {
		rendering := doc.Rendering
		if rendering == nil {
			rendering = &manifest.Rendering{Tool: manifest.Values, Folder: doc.File}
		}
		first := len(out.Documents)
		(&carrier{out: out, rendering: rendering}).search(doc, 0)
		for _, carried := range out.Documents[first:] {
			carried.Deployer = doc.Deployer
		}
	}
}

var patchedKind = regexp.MustCompile(`"target":\{[^{}]*"kind":"(NodePool|NodeOverlay|\w*NodeClass)"`)

// patchesLater reports whether the document has Flux or Argo CD patch Karpenter's objects on their way to the cluster.
func patchesLater(doc *manifest.Document) bool {
	isGitOps := strings.Contains(doc.APIVersion, ".fluxcd.io/") || strings.HasPrefix(doc.APIVersion, "argoproj.io/")
	return isGitOps && patchedKind.Match(doc.JSON)
}

// carrier collects the objects inside one document. A chart or an operator may still change them, so none is certain.
type carrier struct {
	out       *manifest.Output
	rendering *manifest.Rendering
}

func (c *carrier) search(doc *manifest.Document, nesting int) {
	decoder := json.NewDecoder(bytes.NewReader(doc.JSON))
	decoder.UseNumber()
	var root any
	if nesting > maxNesting || decoder.Decode(&root) != nil {
		return
	}
	var visit func(value any, field string)
	visit = func(value any, field string) {
		switch typed := value.(type) {
		case string:
			c.readText(doc, field, typed, nesting)
		case []any:
			for i, item := range typed {
				visit(item, fmt.Sprintf("%s[%d]", field, i))
			}
		case map[string]any:
			if isWholeObject(typed) {
				c.readObject(doc, field, typed)
				return
			}
			for _, key := range slices.Sorted(maps.Keys(typed)) {
				if !holdsNoDesiredState(key) {
					visit(typed[key], field+"."+key)
				}
			}
		}
	}
	visit(root, "")
}

// holdsNoDesiredState names the fields that describe or change other objects.
func holdsNoDesiredState(key string) bool {
	return slices.Contains([]string{"annotations", "status", "patches", "patchesStrategicMerge", "asserts"}, key)
}

func isWholeObject(fields map[string]any) bool {
	apiVersion, _ := fields["apiVersion"].(string)
	kind, _ := fields["kind"].(string)
	return apiVersion != "" && kinds.IsKarpenters(apiVersion, kind) && fields["spec"] != nil
}

func (c *carrier) readObject(doc *manifest.Document, field string, object map[string]any) {
	at := doc.Locate(field)
	data, err := json.Marshal(object)
	if err != nil {
		return
	}
	origin := manifest.Origin{Rendering: c.rendering, File: doc.File, Line: at.Line, Guessed: true}
	origin.Locate = func(inner string) manifest.Position { return doc.Locate(field + "." + inner) }
	var inner manifest.Output
	inner.Add(origin, data)
	kind, _ := object["kind"].(string)
	c.keep(inner, at, kind, 0)
}

func (c *carrier) readText(doc *manifest.Document, field, text string, nesting int) {
	content := sniff.Text([]byte(text))
	if !content.HoldsObject() {
		return
	}
	at := doc.Locate(field)
	var inner manifest.Output
	// A string of several lines starts below its key.
	inner.AddAny(manifest.Origin{Rendering: c.rendering, File: at.File, Line: at.Line + 1, Guessed: true, Template: text}, []byte(text))
	c.keep(inner, at, content.Kind, nesting)
}

func (c *carrier) keep(inner manifest.Output, at manifest.Position, kind string, nesting int) {
	for _, doc := range inner.Documents {
		if doc.IsKarpenters() {
			doc.Partial = true
			c.out.Documents = append(c.out.Documents, doc)
		} else {
			c.search(doc, nesting+1)
		}
	}
	if len(inner.Problems) > 0 {
		c.out.Problems = append(c.out.Problems, &manifest.Notice{
			Kind: manifest.Unread, File: at.File, Line: at.Line,
			Problem: fmt.Sprintf("the %s inside this value was not checked, since it is not plain YAML", kind),
			Remedy:  "To check it, run: kubectl get nodepools -o yaml | plumbline check -",
		})
	}
}
