// Package redact decides what of a user's files may be repeated in a report. Nothing is shown unless it is known to be
// harmless: a line keeps only the words of the object that it is quoted for, and a library's error only what a table lists.
package redact

import (
	"maps"
	"regexp"
	"strings"
)

// Ellipsis stands for what is left out.
const Ellipsis = "…"

// Words are those that may be shown.
type Words map[string]bool

var word = regexp.MustCompile(`[\pL\pN]+`)

// Add lets the words of a text be shown.
func (w Words) Add(text string) {
	for _, found := range word.FindAllString(text, -1) {
		w[found] = true
	}
}

var (
	// code matches what a template or Terraform works out. Its names refer to values, and are none.
	code    = regexp.MustCompile(`\{\{.*?\}\}|[$%]\{.*?\}|\b(?:var|local|each|module|data)\.[\w.-]+|\b[a-z]+\(`)
	literal = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|'[^']*'")
)

// WithCodeOf returns the words, and the names in the expressions of a template's line.
func (w Words) WithCodeOf(line string) Words {
	extended := Words{}
	maps.Copy(extended, w)
	for _, expression := range code.FindAllString(line, -1) {
		extended.Add(literal.ReplaceAllString(expression, ""))
	}
	return extended
}

// Mask replaces each run of other words, with all that is between and on them, by an Ellipsis.
func (w Words) Mask(line string) string {
	var masked strings.Builder
	done := 0
	isMasking := false
	for _, at := range word.FindAllStringIndex(line, -1) {
		gap, found := line[done:at[0]], line[at[0]:at[1]]
		done = at[1]
		switch {
		case w[found] && isMasking:
			masked.WriteString(strings.TrimLeftFunc(gap, isPartOfValue) + found)
		case w[found]:
			masked.WriteString(gap + found)
		case !isMasking:
			masked.WriteString(strings.TrimRightFunc(gap, isPartOfValue) + Ellipsis)
		}
		isMasking = !w[found]
	}
	if isMasking {
		return masked.String() + strings.TrimLeftFunc(line[done:], isPartOfValue)
	}
	return masked.String() + line[done:]
}

func isPartOfValue(r rune) bool { return !strings.ContainsRune(" \t\"'[]{},:", r) }
