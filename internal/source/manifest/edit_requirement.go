package manifest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"go.yaml.in/yaml/v3"

	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// wrapColumn is where a long list of values goes on in the next line.
const wrapColumn = 120

// writeRequirement puts a requirement in the place of a list's item, in that item's style.
func (e *editor) writeRequirement(entry *requirement.Entry, at spot, firstLine int) {
	start := e.start(at.value, firstLine)
	end := e.end(at.value, firstLine)
	var kept strings.Builder
	for _, comment := range e.comments(start, end) {
		kept.WriteString(comment + e.lineEnd + e.marginAt(start))
	}
	e.cuts = append(e.cuts, Cut{Start: start, End: end, With: kept.String() + e.spell(entry, at.value, e.marginAt(start))})
}

// appendRequirement adds a requirement to the end of a list.
func (e *editor) appendRequirement(entry *requirement.Entry, list spot, firstLine int) {
	items := list.value.Content
	if len(items) == 0 {
		start := e.start(list.value, firstLine) + len("[")
		like := &yaml.Node{Style: yaml.FlowStyle, Content: []*yaml.Node{list.mark}}
		e.cuts = append(e.cuts, Cut{Start: start, End: start, With: e.spell(entry, like, e.indentAt(start)+"  ")})
		return
	}
	last := items[len(items)-1]
	start := e.start(last, firstLine)
	end := e.end(last, firstLine)
	spelt := e.spell(entry, last, e.marginAt(start))
	if list.value.Style == yaml.FlowStyle {
		e.cuts = append(e.cuts, Cut{Start: end, End: end, With: ", " + spelt})
		return
	}
	end = len(strings.TrimRight(e.text[:e.nextLine(end)], "\r\n"))
	dash := e.text[strings.LastIndexByte(e.text[:start], '\n')+1 : start]
	e.cuts = append(e.cuts, Cut{Start: end, End: end, With: e.lineEnd + dash + spelt})
}

// marginAt returns the spaces that lead up to an offset's column.
func (l *layout) marginAt(offset int) string {
	return strings.Repeat(" ", min(offset-strings.LastIndexByte(l.text[:offset], '\n')-1, wrapColumn/2))
}

// spell writes a requirement as JSON, as a flow map or as a block, whichever the given node is.
func (e *editor) spell(entry *requirement.Entry, like *yaml.Node, margin string) string {
	isJSON := like.Style == yaml.FlowStyle && len(like.Content) > 0 && like.Content[0].Style == yaml.DoubleQuotedStyle
	switch {
	case isJSON:
		return fmt.Sprintf(`{"key": %q, "operator": %q, "values": %s}`, entry.Key, entry.Operator, e.spellValues(entry.Values, margin, strconv.Quote))
	case like.Style == yaml.FlowStyle:
		return fmt.Sprintf("{key: %s, operator: %s, values: %s}", entry.Key, entry.Operator, e.spellValues(entry.Values, margin, quoteIfNeeded))
	}
	next := e.lineEnd + margin
	return "key: " + entry.Key + next + "operator: " + string(entry.Operator) + next + "values: " + e.spellValues(entry.Values, margin, quoteIfNeeded)
}

func (e *editor) spellValues(values []string, margin string, quote func(string) string) string {
	const fitOnOneLine = 8
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = quote(value)
	}
	list := strings.Join(quoted, ", ")
	if len(values) <= fitOnOneLine {
		return "[" + list + "]"
	}
	next := e.lineEnd + margin + "  "
	return "[" + next + strings.ReplaceAll(wordwrap.WrapString(list, uint(wrapColumn-len(margin)-2)), "\n", next) + "]"
}

// plainValue matches what YAML 1.1 cannot take for a number or, like Azure's family N, for a boolean.
var plainValue = regexp.MustCompile(`^[A-Za-z][\w.-]*\d[\w.-]*$`)

func quoteIfNeeded(value string) string {
	if plainValue.MatchString(value) {
		return value
	}
	return strconv.Quote(value)
}
