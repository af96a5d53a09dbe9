package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
)

// source is the text of one document. Its tree, which has the positions, is parsed only when something needs one.
type source struct {
	text, parsable []byte
	firstLine      int
	mayRepeatKeys  bool
	afterUserData  bool
	parsed         bool
	root           *yaml.Node
	lines          []string
}

func (s *source) tree() *yaml.Node {
	if !s.parsed {
		s.parsed = true
		var document yaml.Node
		if yaml.Unmarshal(s.parsable, &document) == nil && len(document.Content) == 1 {
			s.root = document.Content[0]
		}
	}
	return s.root
}

func (s *source) allLines() []string {
	if s.lines == nil {
		s.lines = strings.Split(string(s.text), "\n")
	}
	return s.lines
}

// line returns a line of the document, counted from 1.
func (s *source) line(number int) string { return lineOf(s.allLines(), number) }

var anchor = regexp.MustCompile(`(^|[\s\[{,])&\S`)

// ErrAliases is for a small text that would fill the memory.
var ErrAliases = redact.Harmless(fmt.Sprintf("its aliases expand to more than %d MiB", maxDocument>>20))

// expandsTooFar guards against a few aliases of a long string; the YAML library only counts nodes and depth.
func (s *source) expandsTooFar() bool {
	if bytes.IndexByte(s.text, '&') < 0 || !anchor.Match(s.text) {
		return false
	}
	s.parsable = inertPlaceholders(s.text)
	return s.tree() != nil && expandedSize(s.root, map[*yaml.Node]int{}) > maxDocument
}

// CheckAliases returns ErrAliases for YAML that is not safe to hand to another parser.
func CheckAliases(text []byte) error {
	if bytes.IndexByte(text, '&') < 0 {
		return nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	anchors := map[*yaml.Node]int{}
	size := 0
	for {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return nil //nolint:nilerr // The other parser reports what is no YAML.
		}
		size += expandedSize(&document, anchors)
		if size > maxDocument {
			return ErrAliases
		}
	}
}

func expandedSize(n *yaml.Node, anchors map[*yaml.Node]int) int {
	if n.Alias != nil {
		return anchors[n.Alias]
	}
	size := len(n.Value) + 4
	for _, child := range n.Content {
		size = min(size+expandedSize(child, anchors), maxDocument+1)
	}
	if n.Anchor != "" {
		anchors[n] = size
	}
	return size
}

// Position is a place in a file.
type Position struct {
	// File is the Document's, but for a field that a patch or a variable in another file sets.
	File         string
	Line, Column int

	// sourceLine reaches a report only through Document.Quote.
	sourceLine string
}

// Locate finds a field, written as in a finding. For one that is not in the text, it finds the nearest parent.
func (d *Document) Locate(field string) Position {
	if d.template != nil {
		return d.template.locate(d, field)
	}
	at := d.find(field).mark
	if at == nil {
		return Position{File: d.File, Line: d.Line, Column: 1, sourceLine: d.source.line(1)}
	}
	return Position{File: d.File, Line: d.Line + at.Line - 1, Column: at.Column, sourceLine: d.source.line(at.Line)}
}

// Value returns a field's value as JSON with sorted keys, or nil if the object's text does not have the field.
func (d *Document) Value(field string) []byte {
	at := d.find(field)
	var value any
	if !at.exact || at.value.Decode(&value) != nil {
		return nil
	}
	data, _ := json.Marshal(value) // nil for a map whose keys are not strings
	return data
}

// spot is where a path led: the value, its parent, and what to point at (its key, or itself in a list).
type spot struct {
	parent, mark, value *yaml.Node
	exact               bool
}

func (d *Document) find(field string) spot {
	root := d.source.tree()
	here := spot{mark: root, value: root}
	path := strings.Trim(d.path+"."+field, ".")
	for root != nil && path != "" {
		next, rest := child(resolve(here.value), path)
		if next.value == nil {
			return here
		}
		here = next
		path = strings.TrimPrefix(rest, ".")
	}
	here.exact = root != nil
	return here
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Alias != nil {
		return n.Alias
	}
	return n
}

func child(n *yaml.Node, path string) (found spot, rest string) {
	if n.Kind == yaml.SequenceNode {
		index, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(n.Content) {
			return spot{parent: n, mark: n.Content[i], value: n.Content[i]}, rest
		}
		return spot{}, ""
	}
	var merged []*yaml.Node
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if key.Tag == "!!merge" {
			merged = append(merged, value)
		}
		for _, written := range []string{key.Value, "[" + key.Value + "]"} {
			after, matches := strings.CutPrefix(path, written)
			if matches && written != "" && (after == "" || after[0] == '.' || after[0] == '[') {
				found = spot{parent: n, mark: key, value: value} // of two, the later counts
				rest = after
			}
		}
	}
	for i := 0; i < len(merged) && found.value == nil; i++ {
		if from := resolve(merged[i]); from.Kind == yaml.SequenceNode {
			merged = append(merged, from.Content...)
		} else {
			found, rest = child(from, path)
		}
	}
	return found, rest
}

// DuplicateFields lists the fields that the object's text sets twice.
func (d *Document) DuplicateFields() []string {
	if !d.source.mayRepeatKeys || d.source.tree() == nil {
		return nil
	}
	var fields []string
	visit(d.find("").value, "", func(n *yaml.Node, path string) {
		seen := map[string]bool{}
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			key := n.Content[i]
			if seen[key.Value] && key.Tag != "!!merge" {
				fields = append(fields, strings.TrimPrefix(path+"."+key.Value, "."))
			}
			seen[key.Value] = true
		}
	})
	return slices.Compact(fields)
}

// mayHoldBraces matches the paths of free text.
var mayHoldBraces = regexp.MustCompile(`annotations|userData|^\.status|^\.spec\.tags`)

// templateLine finds a template action that YAML accepted because it is quoted.
func (d *Document) templateLine() (line int) {
	if !bytes.Contains(d.JSON, []byte("{{")) || !kinds.IsKarpenters(d.APIVersion, d.Kind) || d.source.tree() == nil {
		return 0
	}
	visit(d.find("").value, "", func(n *yaml.Node, path string) {
		if line == 0 && strings.Contains(n.Value, "{{") && !mayHoldBraces.MatchString(path) {
			line = n.Line
		}
	})
	return line
}

func visit(n *yaml.Node, path string, each func(n *yaml.Node, path string)) {
	each(n, path)
	for i, inner := range n.Content {
		if n.Kind == yaml.SequenceNode {
			visit(inner, path+"["+strconv.Itoa(i)+"]", each)
		} else if i%2 == 1 {
			visit(inner, path+"."+n.Content[i-1].Value, each)
		}
	}
}
