package input

import (
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// NotRead is reported by the commands that read files, with Unread and ReadInPart.
var NotRead = &rule.Rule{
	Name: "not-read", Severity: finding.Error, Harm: finding.Unchecked, Blocks: []rule.Occasion{rule.BeforeMove},
	Summary:   "A file holds pools in a form that Plumbline cannot read, or a source does not build or was read only in part. It is an error only in preflight.",
	Karpenter: "Karpenter gets those pools unchecked. The finding gives a command that prints them for plumbline check to read.",
	Example:   example.Replacing("{{ weight }}", "10", inHelmRelease(example.Pool("weight: {{ weight }}"))),
}

func inHelmRelease(object string) string {
	const start = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: pools}\nspec:\n  values:\n    templates:\n    - |\n      "
	return start + strings.ReplaceAll(strings.TrimSpace(object), "\n", "\n      ") + "\n"
}

// Unread is the finding for a file whose pools were not checked.
func Unread(at finding.Location, message, remedy string) finding.Finding {
	f := NotRead.Finding(at, message, remedy)
	f.Severity = finding.Warning
	return f
}

// ReadInPart is the finding for a source that was read in a lesser way, or that is not known to hold pools.
func ReadInPart(at finding.Location, message, remedy string) finding.Finding {
	f := NotRead.Finding(at, message, remedy)
	f.Severity = finding.Note
	return f
}
