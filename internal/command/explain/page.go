package explain

import (
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

const namesPerRow = 6

// page lines up the cells of neighbouring rows, and keeps users' text from starting a line or a cell.
type page struct {
	screen  terminal.Screen
	written strings.Builder
	// rows are those of the table that is not yet laid out.
	rows [][]string
}

func (p *page) String() string {
	p.written.WriteString(p.screen.Table(p.rows))
	p.rows = nil
	return p.written.String()
}

func (p *page) styled(style terminal.Style, s string) {
	p.written.WriteString(p.screen.Table(p.rows) + p.screen.Wrap("", p.screen.Paint(style, text.Line(s)), 0) + "\n")
	p.rows = nil
}

func (p *page) line(s string) { p.styled(terminal.Plain, s) }

// answer opens an explanation.
func (p *page) answer(sentence string) { p.styled(terminal.Bold, sentence) }

func (p *page) heading(s string) {
	p.line("")
	p.styled(terminal.Cyan, s)
}

func (p *page) row(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = text.Line(cell)
	}
	p.rows = append(p.rows, safe)
}

// verdictRow is a row whose second cell is a pool's verdict.
func (p *page) verdictRow(pool, verdict, reason string) {
	styles := map[string]terminal.Style{scheduling.Fits.String(): terminal.Green, scheduling.No.String(): terminal.Red, scheduling.Unknown.String(): terminal.Yellow}
	p.rows = append(p.rows, []string{text.Line(pool), p.screen.Paint(styles[verdict], verdict), text.Line(reason)})
}

// section writes a heading and its rows, or "none".
func (p *page) section(heading string, rows [][]string) {
	p.heading(heading)
	for _, row := range rows {
		p.row(row...)
	}
	if len(rows) == 0 {
		p.row("none")
	}
}

// names writes the types by name under a heading, if they were listed.
func (p *page) names(heading string, types *typeList) {
	if types != nil && len(types.Names) > 0 {
		p.section(heading, p.screen.Grid(types.Names, namesPerRow))
	}
}

// isNarrow reports whether charts must be drawn small.
func (p *page) isNarrow() bool { return p.screen.IsTerminal() && p.screen.Width < 100 }
