package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func (a *app) rulesCommand() *cobra.Command {
	var all bool
	var names []string
	for _, rule := range validate.Rules() {
		names = append(names, rule.Name)
	}
	cmd := &cobra.Command{
		Use: "rules [NAME]", Short: "List the rules, or describe one", Args: cobra.MaximumNArgs(1), ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 1:
				rule, err := validate.Lookup(args[0])
				if err == nil {
					writeRule(a.stdout, rule)
				}
				return err
			case all:
				writeManual(a.stdout)
				return nil
			}
			table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			for _, rule := range validate.Rules() {
				fmt.Fprintf(table, "%s\t%s\t%s\n", rule.Name, rule.Severity, firstSentence(rule.Summary))
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "describe every rule, as docs/rules.md does")
	return cmd
}

func firstSentence(s string) string {
	first, _, _ := strings.Cut(s, ". ")
	return strings.TrimSuffix(first, ".") + "."
}

func writeManual(w io.Writer) {
	fmt.Fprint(w, "# Rules\n\n`make generate` writes this page from the rules. `plumbline rules NAME` prints one section.\n"+
		"[Configuration](configuration.md) says how to change a rule's severity or silence it.\n\n| Rule | At most | Finds |\n|---|---|---|\n")
	for _, rule := range validate.Rules() {
		fmt.Fprintf(w, "| [%s](#%[1]s) | %s | %s |\n", rule.Name, rule.Severity, firstSentence(rule.Summary))
	}
	for _, rule := range validate.Rules() {
		fmt.Fprintln(w)
		writeRule(w, rule)
	}
}

func writeRule(w io.Writer, rule validate.Rule) {
	example := rule.Example
	fmt.Fprintf(w, "## %s\n\n%s\n\nSeverity: at most %s.", rule.Name, rule.Summary, rule.Severity)
	if rule.Kinds != nil {
		fmt.Fprintf(w, " Kinds: %s.", strings.Join(rule.Kinds, ", "))
	}
	fmt.Fprintf(w, "\n\nWhat Karpenter does: %s\n\n", rule.Karpenter)
	if example.Config != "" {
		fmt.Fprintf(w, "In plumbline.yaml:\n\n```yaml\n%s```\n\n", example.Config)
	}
	if example.Before != "" {
		fmt.Fprintf(w, "With these objects:\n\n```yaml\n%s```\n\n`plumbline diff` reports this change:\n\n", example.Before)
		writeChangedLines(w, example.Before, example.Failing)
		writeNearMiss(w, example)
		return
	}
	fmt.Fprintf(w, "Reported by %s:\n\n```yaml\n%s```\n\n", describeCommand(example.Command), example.Failing)
	if example.Failing == example.Repaired {
		fmt.Fprintf(w, "Not reported by %s.\n", describeCommand(example.RepairedCommand))
		return
	}
	fmt.Fprint(w, "Repair:\n\n")
	writeChangedLines(w, example.Failing, example.Repaired)
}

func writeNearMiss(w io.Writer, example validate.Example) {
	fmt.Fprint(w, "\nIt does not report this one:\n\n")
	writeChangedLines(w, example.Before, example.Repaired)
}

func writeChangedLines(w io.Writer, before, after string) {
	const headerLines = 2
	lines := slices.Collect(strings.Lines(udiff.Unified("before", "after", before, after)))
	fmt.Fprint(w, "```diff\n")
	for _, line := range lines[min(headerLines, len(lines)):] {
		if line[0] == '-' || line[0] == '+' {
			fmt.Fprint(w, line)
		}
	}
	fmt.Fprint(w, "```\n")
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
