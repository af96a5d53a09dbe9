// Package terminal lays text out for people: colour, wrapping, tables and progress.
package terminal

import (
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

const (
	// widest keeps lines readable in a wide window.
	widest       = 120
	unknownWidth = 80
)

// Screen is where text goes. The zero Screen is a pipe: no colour, and no line is broken.
type Screen struct {
	Width  int
	Colour bool
}

// ColourModes are the values of --color.
func ColourModes() []string { return []string{"auto", "always", "never"} }

// Of looks at a writer and the environment.
func Of(w io.Writer, colourMode string) Screen {
	var s Screen
	if f, isFile := w.(*os.File); isFile && term.IsTerminal(int(f.Fd())) {
		s.Width = unknownWidth
		if columns, _, _ := term.GetSize(int(f.Fd())); columns > 0 {
			s.Width = min(columns, widest)
		}
	}
	isSet := func(name string) bool { return os.Getenv(name) != "" && os.Getenv(name) != "0" }
	switch {
	case colourMode != "auto":
		s.Colour = colourMode == "always"
	case os.Getenv("NO_COLOR") == "":
		s.Colour = isSet("CLICOLOR_FORCE") || isSet("FORCE_COLOR") || s.IsTerminal() && os.Getenv("TERM") != "dumb"
	}
	return s
}

// IsTerminal reports whether a person is reading.
func (s Screen) IsTerminal() bool { return s.Width > 0 }

// The styles.
var (
	Plain  = ansi.Style{}
	Bold   = ansi.Style{}.Bold()
	Dim    = ansi.Style{}.Faint()
	Red    = ansi.Style{}.Bold().ForegroundColor(ansi.Red)
	Green  = ansi.Style{}.Bold().ForegroundColor(ansi.Green)
	Yellow = ansi.Style{}.Bold().ForegroundColor(ansi.Yellow)
	Cyan   = ansi.Style{}.Bold().ForegroundColor(ansi.Cyan)
)

// Style is one of those above.
type Style = ansi.Style

// Paint gives text a style, if the screen has colour.
func (s Screen) Paint(style Style, words string) string {
	if !s.Colour || words == "" || len(style) == 0 {
		return words
	}
	return style.Styled(words)
}

// PaintDiff colours the lines of a unified diff. It never breaks one, since a diff must still apply.
func (s Screen) PaintDiff(diff string) string {
	var painted strings.Builder
	for line := range strings.Lines(diff) {
		content := strings.TrimRight(line, "\r\n")
		painted.WriteString(s.Paint(map[byte]Style{'-': Red, '+': Green, '@': Cyan}[line[0]], content) + line[len(content):])
	}
	return painted.String()
}

// Wrap puts a lead before a sentence, and indents the lines after the first.
func (s Screen) Wrap(lead, sentence string, indent int) string {
	if !s.IsTerminal() {
		return lead + sentence
	}
	lines := wrap(sentence, s.Width-max(indent, ansi.StringWidth(lead)))
	return lead + strings.Join(lines, "\n"+strings.Repeat(" ", indent))
}

// wrap breaks only at spaces, so that a key or a flag can be copied. The library would break at hyphens too, which are
// therefore hidden from it behind a character that text.Line lets into no message.
func wrap(sentence string, width int) []string {
	const hiddenHyphen = "\ue000"
	wrapped := ansi.Wordwrap(strings.ReplaceAll(sentence, "-", hiddenHyphen), max(width, 1), "")
	return strings.Split(strings.ReplaceAll(wrapped, hiddenHyphen, "-"), "\n")
}
