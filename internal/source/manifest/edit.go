package manifest

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Edit removes a field, replaces a scalar's value, or writes a requirement.
type Edit struct {
	Document *Document
	Field    field.Path
	// Value is the new value of a scalar. With none, and no Requirement, the field is removed.
	Value string
	// Requirement takes the place of the field or, if that is a list, goes at its end.
	Requirement *requirement.Entry
}

var errNotInText = errors.New("the field is not written there plainly")

// Cut replaces a run of bytes of a file's text.
type Cut struct {
	Start, End int
	With       string
}

// Rewrite returns the cuts, in order, that make the edits in a file's text. They keep every comment, and leave every
// other byte as it is. Anchors and unusual layouts can defeat it, so the caller must read the result back.
func Rewrite(text string, edits []Edit) ([]Cut, error) {
	e := editor{
		layout:   newLayout(text),
		replaced: map[*yaml.Node]bool{},
		removed:  map[*yaml.Node]bool{},
		lost:     map[*yaml.Node]int{},
	}
	for _, edit := range edits {
		err := e.mark(edit)
		if err != nil {
			return nil, err
		}
	}
	for _, removed := range e.removals {
		if removed.parent.Style == yaml.FlowStyle {
			e.removeFromFlow(removed)
		} else {
			e.removeFromBlock(removed)
		}
	}
	return e.orderedCuts()
}

type editor struct {
	*layout
	// replaced and removed hold values. An aliased one is reached once for each use.
	replaced, removed map[*yaml.Node]bool
	// lost counts the entries that each collection loses.
	lost     map[*yaml.Node]int
	removals []removal
	cuts     []Cut
}

// removal is an entry that goes.
type removal struct {
	spot
	// firstLine is where the entry's document starts.
	firstLine int
	// isEmptied is true of a map that goes because its entries do. Only its key is left to remove.
	isEmptied bool
}

func (e *editor) mark(edit Edit) error {
	at := edit.Document.find(edit.Field.String())
	firstLine := edit.Document.Line
	if !at.exact || at.parent == nil || !e.holds(at.mark, firstLine) {
		return errNotInText
	}
	if edit.Requirement != nil && at.value.Kind == yaml.SequenceNode {
		e.appendRequirement(edit.Requirement, at, firstLine)
		return nil
	}
	if e.replaced[at.value] || e.removed[at.value] {
		return nil
	}
	if edit.Requirement != nil {
		e.replaced[at.value] = true
		e.writeRequirement(edit.Requirement, at, firstLine)
		return nil
	}
	if edit.Value == "" {
		e.markRemoval(edit, removal{spot: at, firstLine: firstLine})
		return nil
	}
	e.replaced[at.value] = true
	quote := quoteOf(at.value)
	e.cuts = append(e.cuts, Cut{Start: e.start(at.value, firstLine), End: e.end(at.value, firstLine), With: quote + edit.Value + quote})
	return nil
}

// markRemoval also sees to a block collection that loses its last entry, which would otherwise be read as null.
func (e *editor) markRemoval(edit Edit, removed removal) {
	e.removals = append(e.removals, removed)
	e.removed[removed.value] = true
	e.lost[removed.parent]++
	if removed.parent.Style == yaml.FlowStyle || e.lost[removed.parent]*stride(removed.parent) < len(removed.parent.Content) {
		return
	}
	edit.Field = edit.Field.Parent()
	parent := edit.Document.find(edit.Field.String())
	switch {
	case parent.parent == nil:
	case removed.parent.Kind == yaml.MappingNode:
		e.markRemoval(edit, removal{spot: parent, firstLine: removed.firstLine, isEmptied: true})
	default:
		afterColon := e.end(parent.mark, removed.firstLine) + len(":")
		e.cuts = append(e.cuts, Cut{Start: afterColon, End: afterColon, With: " []"})
	}
}

// stride is how many of a collection's nodes make one entry.
func stride(collection *yaml.Node) int {
	if collection.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// removeFromBlock removes an entry's lines, and leaves their comments on lines of their own.
func (e *editor) removeFromBlock(removed removal) {
	start := e.start(removed.mark, removed.firstLine)
	if removed.parent.Kind == yaml.SequenceNode {
		start = max(strings.LastIndexByte(e.text[:start], '-'), 0)
	}
	last := removed.value
	if removed.isEmptied {
		last = removed.mark
	}
	end := e.nextLine(e.end(last, removed.firstLine))
	lineStart := strings.LastIndexByte(e.text[:start], '\n') + 1
	indent := strings.Repeat(" ", start-lineStart)
	if strings.TrimSpace(e.text[lineStart:start]) != "" {
		// The entry shares its line with a dash, and the next key moves up behind that.
		e.removeInline(start, len(e.text)-len(strings.TrimLeft(e.text[end:], " ")), indent)
		return
	}
	var kept strings.Builder
	for _, comment := range e.comments(start, end) {
		kept.WriteString(indent + comment + e.lineEnd)
	}
	e.cuts = append(e.cuts, Cut{Start: lineStart, End: end, With: kept.String()})
}

// removeFromFlow removes an entry with the comma after it or, if no later entry stays, with the comma before it.
func (e *editor) removeFromFlow(removed removal) {
	nodes := removed.parent.Content
	step := stride(removed.parent)
	index := slices.Index(nodes, removed.mark)
	start := e.start(removed.mark, removed.firstLine)
	end := e.end(removed.value, removed.firstLine)
	laterStays := false
	for later := index + step; later < len(nodes) && !laterStays; later += step {
		laterStays = !e.removed[nodes[later+step-1]]
	}
	switch {
	case laterStays:
		end = e.start(nodes[index+step], removed.firstLine)
	case index > 0:
		start = e.end(nodes[index-1], removed.firstLine)
	}
	isLast := index+step == len(nodes)
	if isLast && e.lost[removed.parent]*step == len(nodes) && strings.HasPrefix(e.text[end:], ",") {
		end++
	}
	e.removeInline(start, end, "")
}

// removeInline removes bytes from within lines. What follows them goes on a new line after each of their comments.
func (e *editor) removeInline(start, end int, indent string) {
	var kept strings.Builder
	for _, comment := range e.comments(start, end) {
		if kept.Len() == 0 && start > 0 && e.text[start-1] != ' ' {
			kept.WriteString(" ")
		}
		if indent == "" {
			indent = e.indentAt(end)
		}
		kept.WriteString(comment + e.lineEnd + indent)
	}
	e.cuts = append(e.cuts, Cut{Start: start, End: end, With: kept.String()})
}

var yamlComment = regexp.MustCompile(`\s(#[^\r\n]*)`)

func (e *editor) comments(start, end int) []string {
	var found []string
	for _, match := range yamlComment.FindAllStringSubmatch(e.text[start:max(start, end)], -1) {
		found = append(found, match[1])
	}
	return found
}

func (e *editor) orderedCuts() ([]Cut, error) {
	slices.SortStableFunc(e.cuts, func(a, b Cut) int { return a.Start - b.Start })
	done := 0
	for _, c := range e.cuts {
		if c.Start < done || c.End < c.Start || c.End > len(e.text) {
			return nil, errNotInText
		}
		done = c.End
	}
	return e.cuts, nil
}
