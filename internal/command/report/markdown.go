package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// The bounds of a summary. GitHub refuses a comment of more than 65,536 characters.
const (
	markdownFindings = 20
	markdownPools    = 30
	markdownSteps    = 20
	// markdownRunes bounds one piece of text, and markdownListBytes one list.
	markdownRunes     = 600
	markdownListBytes = 16_000
)

var markdownLabels = map[finding.Severity]string{finding.Error: "Error", finding.Warning: "Warning", finding.Note: "Note"}

// writeMarkdown prints a short summary for a pull request: the answer, and below it the gravest findings, folded.
func (r *Report) writeMarkdown(w io.Writer) error {
	findings := slices.Clone(r.Findings)
	finding.Sort(findings)
	details := markdownList(group(findings), markdownFindings, markdownFinding)
	paragraphs := []string{"### Plumbline: " + strings.TrimSuffix(r.summary(), ".")}
	totals := strings.TrimPrefix(r.totals(), r.summary())
	if r.Verdict != "" {
		answer, rest, _ := strings.Cut(r.Verdict, ". ")
		paragraphs = []string{"### " + inline(strings.TrimSuffix(answer, ".")), inline(rest)}
		paragraphs = append(paragraphs, markdownList(r.Steps, markdownSteps, func(step string) string { return "1. " + inline(step) })...)
		paragraphs = append(paragraphs, r.markdownPools()...)
		if details != nil {
			details = slices.Concat([]string{"<details><summary>" + text.Count(len(findings), "finding") + "</summary>"}, details, []string{"</details>"})
		}
		totals = "Plumbline: " + r.totals()
	}
	paragraphs = append(paragraphs, details...)
	if skipped := r.skipped(); skipped != "" {
		paragraphs = append(paragraphs, "Skipped "+inline(skipped)+".")
	}
	paragraphs = slices.DeleteFunc(append(paragraphs, inline(totals), inline(r.Title)), func(paragraph string) bool { return paragraph == "" })
	_, err := io.WriteString(w, strings.Join(paragraphs, "\n\n")+"\n")
	return err
}

func (r *Report) markdownPools() []string {
	if len(r.Pools) == 0 {
		return nil
	}
	table, _ := r.poolTable(len(r.Pools))
	const headingLines = 2
	rule := slices.Repeat([]string{"---"}, len(table[0]))
	return markdownList(slices.Insert(table, 1, rule), headingLines+markdownPools, func(row []string) string {
		line := "|"
		for _, cell := range row {
			if strings.Trim(cell, "-") != "" {
				cell = strings.ReplaceAll(inline(cell), "|", `\|`)
			}
			line += " " + cell + " |"
		}
		return line
	})
}

// markdownList returns a list of the first items, and a sentence that counts the rest. Each is left out if it is empty.
func markdownList[T any](items []T, most int, write func(T) string) []string {
	var lines []string
	size := 0
	for _, item := range items[:min(len(items), most)] {
		line := write(item)
		size += len(line)
		if size > markdownListBytes {
			break
		}
		lines = append(lines, line)
	}
	var paragraphs []string
	if len(lines) > 0 {
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	if len(lines) < len(items) {
		paragraphs = append(paragraphs, fmt.Sprintf("And %d more. Run the command with `-o text` to see them all.", len(items)-len(lines)))
	}
	return paragraphs
}

func markdownFinding(g *grouped) string {
	heading := "- **" + markdownLabels[g.Severity] + "**"
	if g.Kind != "" {
		heading += " in " + inline(g.objects())
	}
	if g.File != "" {
		heading += " at " + code(shorten(position(finding.Location{File: g.File, Line: g.Line})))
	}
	if others := g.otherPlaces(); len(others) > 0 {
		heading += " and " + text.Count(len(others), "other place")
	}
	if g.Rendering != "" {
		heading += ", rendered from " + inline(g.Rendering)
	}
	lines := []string{heading + " (" + code(g.Rule) + ")", inline(g.Message)}
	if g.Field != "" {
		lines = append(lines, "**Field:** "+code(shorten(g.Field)))
	}
	if g.Remedy != "" {
		lines = append(lines, "**Remedy:** "+inline(g.Remedy))
	}
	// Two spaces end a line within an item.
	return strings.Join(lines, "  \n  ")
}

func shorten(s string) string { return text.Cut(text.Line(s), markdownRunes) }

var (
	plainWord = regexp.MustCompile(`^\(?[A-Za-z0-9]+(['-][A-Za-z]+)*\)?$`)
	// commitLike words are linked by GitHub where the repository has such a commit.
	commitLike = regexp.MustCompile(`(?i)[0-9a-f]{7}`)
	listMarker = regexp.MustCompile(`^\d+[.)]$`)
)

// inline writes a sentence that holds users' text. Backslashes would not stop GitHub from linking an address, a mention
// or an issue number, so every word that is more than letters and digits goes in a code span.
func inline(sentence string) string {
	var parts, pending []string
	flush := func() {
		if len(pending) > 0 {
			parts = append(parts, codeBeforePunctuation(strings.Join(pending, " ")))
		}
		pending = nil
	}
	for i, word := range strings.Fields(shorten(sentence)) {
		stem := strings.TrimRight(word, punctuation)
		startsList := i == 0 && listMarker.MatchString(word)
		if !plainWord.MatchString(stem) || commitLike.MatchString(stem) || startsList {
			pending = append(pending, word)
			continue
		}
		flush()
		parts = append(parts, word)
	}
	flush()
	return strings.Join(parts, " ")
}

const punctuation = ".,;:"

func codeBeforePunctuation(words string) string {
	stem := strings.TrimRight(words, punctuation)
	if !strings.Contains(stem, "(") {
		stem = strings.TrimSuffix(stem, ")")
	}
	if stem == "" {
		return code(words)
	}
	return code(stem) + words[len(stem):]
}

// code writes one line of text as a code span that nothing in the text can end.
func code(s string) string {
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if strings.HasPrefix(s, "`") || strings.HasSuffix(s, "`") {
		s = " " + s + " "
	}
	return fence + s + fence
}
