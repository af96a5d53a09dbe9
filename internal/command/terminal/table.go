package terminal

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	margin = "  "
	gap    = 2
)

// Table lines up the cells of rows, and wraps the longest to fit. A row's last cell does not widen its column.
func (s Screen) Table(rows [][]string) string {
	widths := s.columnWidths(rows)
	var table strings.Builder
	for _, row := range rows {
		for _, line := range s.linesOf(row, widths) {
			table.WriteString(strings.TrimRight(line, " ") + "\n")
		}
	}
	return table.String()
}

// columnWidths leaves the last cells at least two fifths of the screen, as far as the others' words allow.
func (s Screen) columnWidths(rows [][]string) []int {
	var widths, narrowest []int
	last := 0
	for _, row := range rows {
		last = max(last, ansi.StringWidth(row[len(row)-1]))
		for i, cell := range row[:len(row)-1] {
			if i == len(widths) {
				widths, narrowest = append(widths, 0), append(narrowest, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(cell))
			for word := range strings.FieldsSeq(cell) {
				narrowest[i] = max(narrowest[i], ansi.StringWidth(word))
			}
		}
	}
	excess := len(margin) + min(last, s.Width*2/5) - s.Width
	slack := make([]int, len(widths))
	for i := range widths {
		excess += widths[i] + gap
		slack[i] = widths[i] - narrowest[i]
	}
	for ; s.IsTerminal() && len(slack) > 0 && excess > 0 && slices.Max(slack) > 0; excess-- {
		widest := slices.Index(slack, slices.Max(slack))
		widths[widest]--
		slack[widest]--
	}
	return widths
}

func (s Screen) linesOf(row []string, widths []int) []string {
	var lines []string
	start := len(margin)
	for i, cell := range row {
		width := s.Width - start
		if i < len(row)-1 {
			width = widths[i]
		}
		parts := []string{cell}
		if s.IsTerminal() && ansi.StringWidth(cell) > width {
			parts = wrap(cell, width)
		}
		for j, part := range parts {
			if j == len(lines) {
				lines = append(lines, "")
			}
			lines[j] += strings.Repeat(" ", start-ansi.StringWidth(lines[j])) + part
		}
		start += width + gap
	}
	return lines
}

// Grid returns rows of as many items as fit, and no more than most.
func (s Screen) Grid(items []string, most int) [][]string {
	longest := 0
	for _, item := range items {
		longest = max(longest, ansi.StringWidth(item))
	}
	if s.IsTerminal() {
		most = max(min(most, s.Width/(longest+gap)), 1)
	}
	return slices.Collect(slices.Chunk(items, most))
}
