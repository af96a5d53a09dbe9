package kustomize

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// finder finds the file and line that gave a field of a built object its value.
type finder struct {
	*build
	// source is the file in which the object starts out.
	source     string
	kind, name string
	built      []byte
}

func (f *finder) locate(field string) manifest.Position {
	base := f.original()
	if base == nil {
		return manifest.Position{}
	}
	var value []byte
	for doc, err := range manifest.ParseText("", f.built) {
		if err == nil {
			value = doc.Value(field)
		}
	}
	// A fault of the whole object, or of its spec, is shown where the object is written.
	if !strings.Contains(field, ".") || bytes.Equal(base.Value(field), value) {
		return base.Locate(field)
	}
	for _, k := range f.closure {
		position, found := f.inPatches(k, field, value)
		if found {
			return position
		}
	}
	return base.Locate(field)
}

// original returns the object as it is written. Its name may since have got a prefix or a suffix.
func (f *finder) original() *manifest.Document {
	var best *manifest.Document
	longest := -1
	for _, doc := range f.set.documentsIn(f.source) {
		name := nameOf(doc)
		if !strings.Contains(f.name, name) {
			name = ""
		}
		if doc.Kind == f.kind && len(name) > longest {
			best = doc
			longest = len(name)
		}
	}
	return best
}

func nameOf(doc *manifest.Document) string {
	var object struct{ Metadata struct{ Name string } }
	_ = json.Unmarshal(doc.JSON, &object) // a name of another type is left empty
	return object.Metadata.Name
}

// inPatches looks through a kustomization's patches, the last applied first.
func (f *finder) inPatches(k *Kustomization, field string, value []byte) (manifest.Position, bool) {
	for _, patch := range slices.Backward(slices.Concat(k.confined.Patches, k.late)) {
		if !f.isTargetOf(patch) {
			continue
		}
		file, text, firstLine := f.textOf(k, patch)
		line := f.mergedAt(text, patch, field, value)
		if line == 0 {
			line = operationAt(text, field)
		}
		if line > 0 {
			return f.set.position(file, firstLine+line-1), true
		}
	}
	return manifest.Position{}, false
}

func (f *finder) isTargetOf(patch types.Patch) bool {
	if patch.Target == nil {
		return true
	}
	kindMatches, _ := regexp.MatchString(patch.Target.Kind, f.kind) // the build has refused a bad pattern
	nameMatches, _ := regexp.MatchString(patch.Target.Name, f.name)
	return kindMatches && nameMatches
}

// textOf returns a patch's text, and where that starts.
func (f *finder) textOf(k *Kustomization, patch types.Patch) (file, text string, firstLine int) {
	if patch.Path != "" {
		file = path.Join(k.Folder, patch.Path)
		return file, string(f.set.texts[file]), 1
	}
	written := trimmedLines(string(k.text))
	inline := trimmedLines(strings.TrimRight(patch.Patch, "\n"))
	for i := 0; i+len(inline) <= len(written); i++ {
		if slices.Equal(written[i:i+len(inline)], inline) {
			return k.File, patch.Patch, i + 1
		}
	}
	return k.File, "", 1
}

func trimmedLines(text string) []string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return lines
}

// mergedAt returns the line on which a strategic merge patch sets the field, or 0.
func (f *finder) mergedAt(text string, patch types.Patch, field string, value []byte) int {
	for doc, err := range manifest.ParseText("", []byte(text)) {
		if err != nil || patch.Target == nil && (doc.Kind != f.kind || !strings.Contains(f.name, nameOf(doc))) {
			continue
		}
		set := doc.Value(field)
		// A map is merged, so the patch need not have all of it.
		if set != nil && (bytes.Equal(set, value) || set[0] == '{') {
			return doc.Locate(field).Line
		}
	}
	return 0
}

var operationPath = regexp.MustCompile(`\bpath["']?\s*:\s*["']?(/[^\s"',}]*)`)

// operationAt returns the line of the last JSON patch operation on the field, on a part of it or on a parent, or 0.
func operationAt(text, written string) int {
	at := field.Parse(written)
	found := 0
	for i, line := range strings.Split(text, "\n") {
		parts := operationPath.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		if target := field.ParsePointer(strings.TrimSuffix(parts[1], "/-")); at.Within(target) || target.Within(at) {
			found = i + 1
		}
	}
	return found
}

func (s *Set) position(file string, line int) manifest.Position {
	return manifest.PositionIn(s.repo.Path(file), strings.Split(string(s.texts[file]), "\n"), line)
}

// documentsIn parses a file once, however many overlays build on it.
func (s *Set) documentsIn(file string) []*manifest.Document {
	docs, isParsed := s.documents[file]
	if isParsed {
		return docs
	}
	for doc, err := range manifest.ParseText(s.repo.Path(file), s.texts[file]) {
		if err == nil {
			docs = append(docs, doc)
		}
	}
	s.documents[file] = docs
	return docs
}
