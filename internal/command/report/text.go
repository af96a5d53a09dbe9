package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

const shownWidth = 140

// style is the parameters of a terminal's escape sequence.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	cyan   style = "1;36"
)

var severityStyles = map[finding.Severity]style{finding.Error: red, finding.Warning: yellow, finding.Note: cyan}

type printer struct {
	*bufio.Writer
	colour bool
}

func (p printer) paint(with style, s string) string {
	if !p.colour || s == "" {
		return s
	}
	return "\x1b[" + string(with) + "m" + s + "\x1b[0m"
}

func (r *Report) writeText(w io.Writer, colour bool) error {
	p := printer{Writer: bufio.NewWriter(w), colour: colour}
	if r.Title != "" {
		fmt.Fprintf(p, "%s\n\n", text.Line(r.Title))
	}
	for _, g := range group(r.Findings) {
		p.finding(g)
	}
	for _, skip := range groupSkips(r.Skipped) {
		fmt.Fprintln(p, p.paint(dim, fmt.Sprintf("skipped %s: %s", strings.Join(skip.rules, ", "), text.Line(skip.reason))))
	}
	fmt.Fprintln(p, strings.TrimSpace(r.summary()+" "+r.releases()))
	if r.Verdict != "" {
		fmt.Fprintf(p, "\n%s\n", p.paint(bold, text.Line(r.Verdict)))
	}
	for i, step := range r.Steps {
		fmt.Fprintf(p, "  %d. %s\n", i+1, text.Line(step))
	}
	return p.Flush()
}

func (p printer) finding(g *grouped) {
	about := subject(g.Location)
	if len(g.names) > 1 {
		about = g.objects()
	}
	where := p.paint(bold, prefix(position(g.Location)))
	severity := p.paint(severityStyles[g.Severity], string(g.Severity)+":")
	fmt.Fprintf(p, "%s%s %s [%s]\n", where, severity, text.Line(prefix(about)+g.Message), g.Rule)
	p.source(g.Location, severityStyles[g.Severity])
	if g.Rendering != "" {
		fmt.Fprintf(p, "  rendered from: %s\n", text.Line(g.Rendering))
	}
	for _, other := range g.Related {
		// With no line to show, another field of the same object adds nothing to the message.
		if other.File == "" && other.Object() == g.Object() {
			continue
		}
		otherSide := subject(other)
		if other.Rendering != g.Rendering {
			otherSide += renderedFrom(other)
		}
		fmt.Fprintf(p, "  %sthe other side: %s\n", prefix(position(other)), text.Line(otherSide))
		p.source(other, dim)
	}
	if g.Remedy != "" {
		fmt.Fprintf(p, "  %s %s\n", p.paint(green, "remedy:"), text.Line(g.Remedy))
	}
	fmt.Fprintln(p)
}

// source prints the line with a caret, and only a window of a long one.
func (p printer) source(at finding.Location, caretStyle style) {
	line := []rune(strings.ReplaceAll(at.Excerpt, "\t", " "))
	if len(line) == 0 {
		return
	}
	caret := min(max(at.Caret-1, 0), len(line))
	from := 0
	if len(line) > shownWidth {
		from = max(caret-shownWidth/4, 0)
	}
	window := line[from:min(from+shownWidth+1, len(line))]
	number := strconv.Itoa(at.Line)
	fmt.Fprintf(p, "  %s | %s\n", number, text.Line(text.Cut(string(window), shownWidth)))
	if at.Caret > 0 {
		indent := utf8.RuneCountInString(text.Line(string(line[from:caret])))
		fmt.Fprintf(p, "  %s | %s%s\n", strings.Repeat(" ", len(number)), strings.Repeat(" ", indent), p.paint(caretStyle, "^"))
	}
}
