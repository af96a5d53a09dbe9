// Package rulebook describes the rules: in Markdown, or for a terminal.
package rulebook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// List has a row for each rule.
func List(screen terminal.Screen) string {
	var rows [][]string
	if screen.IsTerminal() {
		rows = append(rows, []string{screen.Paint(terminal.Dim, "Rule"), screen.Paint(terminal.Dim, "At most"), screen.Paint(terminal.Dim, "Finds")})
	}
	for _, rule := range validate.Rules() {
		rows = append(rows, []string{screen.Paint(terminal.Bold, rule.Name), string(rule.Severity), text.FirstSentence(rule.Summary)})
	}
	// Each line begins with its rule's name, for grep and cut.
	return strings.ReplaceAll("\n"+screen.Table(rows), "\n  ", "\n")[1:]
}

// Whole is docs/rules.md.
func Whole(screen terminal.Screen) string {
	index := "# Rules\n\n`make generate` writes this page from the rules. `plumbline rules NAME` prints one section.\n" +
		"[Configuration](configuration.md) says how to change a rule's severity or silence it.\n\n| Rule | At most | Finds |\n|---|---|---|\n"
	var sections []string
	for _, rule := range validate.Rules() {
		index += fmt.Sprintf("| [%s](#%[1]s) | %s | %s |\n", rule.Name, rule.Severity, text.FirstSentence(rule.Summary))
		sections = append(sections, Describe(rule, screen))
	}
	if !screen.IsTerminal() {
		sections = slices.Insert(sections, 0, index)
	}
	return strings.Join(sections, "\n")
}

// section gathers paragraphs.
type section struct {
	terminal.Screen
	blocks []string
}

func (s *section) say(paragraph string) { s.blocks = append(s.blocks, s.Wrap("", paragraph, 0)+"\n") }

// code is never wrapped, since that would change what YAML means.
func (s *section) code(language, lines string) {
	if s.IsTerminal() {
		s.blocks = append(s.blocks, "  "+strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", "\n  ")+"\n")
	} else {
		s.blocks = append(s.blocks, "```"+language+"\n"+lines+"```\n")
	}
}

func (s *section) change(before, after string) {
	const headerLines = 2
	lines := slices.Collect(strings.Lines(udiff.Unified("before", "after", before, after)))
	lines = slices.DeleteFunc(lines[min(headerLines, len(lines)):], func(line string) bool { return line[0] != '-' && line[0] != '+' })
	s.code("diff", s.PaintDiff(strings.Join(lines, "")))
}

// Describe gives one rule, with its example.
func Describe(rule validate.Rule, screen terminal.Screen) string {
	s := &section{Screen: screen}
	title, scope := rule.Name, "Severity: at most "+string(rule.Severity)+"."
	if !s.IsTerminal() {
		title = "## " + title
	}
	if rule.Kinds != nil {
		scope += " Kinds: " + strings.Join(rule.Kinds, ", ") + "."
	}
	s.say(s.Paint(terminal.Bold, title))
	s.say(rule.Summary)
	s.say(scope)
	s.say(s.Paint(terminal.Cyan, "What Karpenter does:") + " " + rule.Karpenter)
	s.example(rule.Example)
	return strings.Join(s.blocks, "\n")
}

func (s *section) example(example validate.Example) {
	if example.Config != "" {
		s.say("In plumbline.yaml:")
		s.code("yaml", example.Config)
	}
	if example.Before != "" {
		s.say("With these objects:")
		s.code("yaml", example.Before)
		s.say("`plumbline diff` reports this change:")
		s.change(example.Before, example.Failing)
		s.say("It does not report this one:")
		s.change(example.Before, example.Repaired)
		return
	}
	s.say("Reported by " + describeCommand(example.Command) + ":")
	s.code("yaml", example.Failing)
	if example.Failing == example.Repaired {
		s.say("Not reported by " + describeCommand(example.RepairedCommand) + ".")
		return
	}
	s.say("Repair:")
	s.change(example.Failing, example.Repaired)
}

func describeCommand(command string) string {
	switch command {
	case "apply":
		return "the webhook, when these objects are applied in turn"
	case "apply --before-ready":
		return "the webhook, when these objects are applied before it has read the cluster"
	}
	return "`plumbline " + command + "`"
}
