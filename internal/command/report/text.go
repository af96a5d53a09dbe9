package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

const (
	// longestExcerpt bounds a quoted line where the screen does not.
	longestExcerpt = 140
	shownPools     = 40
	indent         = 2
	ellipsis       = "..."
)

var severityStyles = map[finding.Severity]terminal.Style{finding.Error: terminal.Red, finding.Warning: terminal.Yellow, finding.Note: terminal.Cyan}

type printer struct {
	*bufio.Writer
	terminal.Screen
}

// say writes a sentence after a lead, below which further lines are indented.
func (p printer) say(lead, sentence string) {
	fmt.Fprintln(p, p.Wrap(lead, sentence, ansi.StringWidth(lead)))
}

// writeText gives a person the answer first. A pipe gets it last, where the end of a log shows it.
func (r *Report) writeText(w io.Writer, screen terminal.Screen) error {
	p := printer{bufio.NewWriter(w), screen}
	if p.IsTerminal() {
		r.writeForPerson(p)
	} else {
		r.writeForPipe(p)
	}
	return p.Flush()
}

func (r *Report) writeForPerson(p printer) {
	if r.Verdict != "" {
		r.writeAnswer(p)
		fmt.Fprintln(p)
	}
	if len(r.Pools) > 0 {
		table, rest := r.poolTable(shownPools)
		for i, heading := range table[0] {
			table[0][i] = p.Paint(terminal.Dim, heading)
		}
		if rest > 0 {
			table = append(table, []string{fmt.Sprintf("and %d more", rest)})
		}
		fmt.Fprintln(p, p.Table(table))
	}
	for _, g := range group(r.Findings) {
		fmt.Fprintln(p, p.Wrap("", p.headline(g, g.objects()), indent))
		p.place(g)
		p.details(g)
		fmt.Fprintln(p)
	}
	r.writeTotals(p)
	if r.Title != "" {
		p.say("", text.Line(r.Title)+".")
	}
}

func (r *Report) writeForPipe(p printer) {
	if r.Title != "" {
		fmt.Fprintf(p, "%s\n\n", text.Line(r.Title))
	}
	for _, shared := range group(r.Findings) {
		for i, g := range shared.byLine() {
			about := g.objects()
			if about == g.Object() {
				about = subject(g.Location)
			}
			fmt.Fprintln(p, p.Paint(terminal.Bold, prefix(position(g.Location)))+p.headline(g, about))
			if i == 0 {
				p.details(g)
			} else if g.Rendering != "" {
				p.say("  rendered from: ", text.Line(g.Rendering))
			}
		}
		fmt.Fprintln(p)
	}
	r.writeTotals(p)
	if r.Verdict != "" {
		fmt.Fprintln(p)
		r.writeAnswer(p)
	}
}

func (r *Report) writeAnswer(p printer) {
	p.say("", p.Paint(terminal.Bold, text.Line(r.Verdict)))
	for i, step := range r.Steps {
		p.say(fmt.Sprintf("  %d. ", i+1), text.Line(step))
	}
}

func (r *Report) writeTotals(p printer) {
	if skipped := r.skipped(); skipped != "" {
		fmt.Fprintln(p, p.Wrap("", p.Paint(terminal.Dim, "skipped "+skipped), indent))
	}
	p.say("", r.totals())
}

func (p printer) headline(g *grouped, about string) string {
	return p.Paint(severityStyles[g.Severity], string(g.Severity)+":") + " " + text.Line(prefix(about)+g.Message) + " " + p.Paint(terminal.Dim, "["+g.Rule+"]")
}

// place says where the finding is, after what it means.
func (p printer) place(g *grouped) {
	if where := strings.TrimSpace(p.Paint(terminal.Bold, position(g.Location)) + " " + text.Line(g.Field)); where != "" {
		p.say("  --> ", where)
	}
}

func (p printer) details(g *grouped) {
	p.source(g.Location, severityStyles[g.Severity])
	if g.Rendering != "" {
		p.say("  rendered from: ", text.Line(g.Rendering))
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
		fmt.Fprintln(p, p.Wrap("  ", prefix(position(other))+"the other side: "+text.Line(otherSide), 2*indent))
		p.source(other, terminal.Dim)
	}
	if others := g.otherPlaces(); len(others) > 0 && p.IsTerminal() {
		p.say("  also at: ", text.Line(text.Some(others)))
	}
	if g.Remedy != "" {
		p.say("  "+p.Paint(terminal.Green, "remedy:")+" ", text.Line(g.Remedy))
	}
}

// source prints the line with a caret, and only a window of a long one.
func (p printer) source(at finding.Location, caretStyle terminal.Style) {
	line := []rune(strings.ReplaceAll(at.Excerpt, "\t", " "))
	if len(line) == 0 {
		return
	}
	number := strconv.Itoa(at.Line)
	room := longestExcerpt
	if p.IsTerminal() {
		room = max(p.Width-len(number)-len("   | "), len(ellipsis))
	}
	caret := min(max(at.Caret-1, 0), len(line))
	from, cut := 0, ""
	if len(line) > room && caret > room/4 {
		from, cut = min(caret-room/4, len(line)-room+len(ellipsis), caret), ellipsis
	}
	window := line[from:min(from+room+1, len(line))]
	fmt.Fprintf(p, "  %s | %s\n", number, ansi.Truncate(cut+text.Line(string(window)), room, ellipsis))
	if at.Caret > 0 {
		before := ansi.StringWidth(cut + text.Line(string(line[from:caret])))
		fmt.Fprintf(p, "  %s | %s%s\n", strings.Repeat(" ", len(number)), strings.Repeat(" ", before), p.Paint(caretStyle, "^"))
	}
}
