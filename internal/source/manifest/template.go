package manifest

import (
	"regexp"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/redact"
)

// template finds the source of a rendered line. No template engine keeps positions, so it goes by likeness.
type template struct {
	Origin
	lines []string
	// literals holds, for each line, the text before, between and after its actions.
	literals [][]string
}

var (
	action    = regexp.MustCompile(`\{\{.*?\}\}|[$%]\{.*?\}`)
	notInName = regexp.MustCompile(`[^A-Za-z0-9_.]+`)
)

// contextLines is how many lines around a rendered one help to choose between source lines that match it.
const contextLines = 6

func newTemplate(origin Origin) *template { return &template{Origin: origin} }

func (t *template) split() {
	if t.lines != nil {
		return
	}
	t.lines = strings.Split(t.Template, "\n")
	for _, line := range t.lines {
		t.literals = append(t.literals, action.Split(strings.TrimSpace(line), -1))
	}
}

func (t *template) start() Position {
	t.split()
	return Position{File: t.File, Line: t.Line, Column: 1, sourceLine: lineOf(t.lines, 1)}
}

// locate finds a field of a rendered object or else, as for one that came from a values file, its nearest parent.
func (t *template) locate(doc *Document, field string) Position {
	if t.Locate != nil {
		position := t.Locate(field)
		if position.Line == 0 {
			return t.start()
		}
		if position.File == "" {
			position.File = t.File
		}
		return position
	}
	for {
		mark := doc.find(field).mark
		if mark == nil || mark.Line > len(doc.source.allLines()) {
			return t.start()
		}
		position, found := t.match(doc.source.allLines(), mark.Line-1)
		if found {
			return position
		}
		if field == "" {
			return t.start()
		}
		field = field[:max(strings.LastIndexAny(field, ".["), 0)]
	}
}

// adopt moves an error in the rendered text to its source.
func (t *template) adopt(syntax *SyntaxError) {
	position, found := t.match([]string{syntax.written}, 0)
	if !found {
		position = Position{Line: t.Line}
	}
	syntax.Line = position.Line
	shown := redact.Words{}
	shown.Add(syntax.SourceLine)
	if syntax.SourceLine != "" {
		syntax.SourceLine = shown.WithCodeOf(position.sourceLine).Mask(position.sourceLine)
	}
	syntax.Rendering = t.Rendering
	syntax.Guessed = t.Guessed
}

// match returns the source line that could have made rendered[index], and whose neighbours agree best with that line's.
func (t *template) match(rendered []string, index int) (Position, bool) {
	t.split()
	best := -1
	bestScore := -1
	for candidate := range t.lines {
		if !t.couldMake(candidate, rendered[index]) {
			continue
		}
		score := t.agreement(candidate, rendered, index, -1) + t.agreement(candidate, rendered, index, +1)
		if score > bestScore {
			best = candidate
			bestScore = score
		}
	}
	if best < 0 {
		return Position{}, false
	}
	return Position{File: t.File, Line: t.Line + best, Column: indentOf(t.lines[best]) + 1, sourceLine: t.lines[best]}, true
}

// agreement counts the lines in a row, in one direction, on which source and output agree.
func (t *template) agreement(source int, rendered []string, index, step int) int {
	score := 0
	for score < contextLines {
		source += step
		for source >= 0 && source < len(t.lines) && t.isOnlyActions(source) {
			source += step
		}
		index += step
		for index >= 0 && index < len(rendered) && strings.TrimSpace(rendered[index]) == "" {
			index += step
		}
		if source < 0 || source >= len(t.lines) || index < 0 || index >= len(rendered) || !t.couldMake(source, rendered[index]) {
			break
		}
		score++
	}
	return score
}

func (t *template) isOnlyActions(source int) bool {
	return strings.TrimSpace(strings.Join(t.literals[source], "")) == ""
}

func (t *template) couldMake(source int, rendered string) bool {
	literals := t.literals[source]
	rendered = strings.TrimSpace(rendered)
	if t.isOnlyActions(source) {
		return false
	}
	if len(literals) == 1 {
		return rendered == literals[0]
	}
	rest, found := strings.CutPrefix(rendered, strings.TrimSpace(literals[0]))
	for _, literal := range literals[1:] {
		if !found {
			break
		}
		_, rest, found = strings.Cut(rest, strings.TrimSpace(literal))
	}
	return found
}
