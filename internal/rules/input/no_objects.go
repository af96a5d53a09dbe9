package input

import (
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// NoObjects is reported by the commands, with NothingFound.
var NoObjects = &rule.Rule{
	Name: "no-objects", Severity: finding.Error, Harm: finding.Unchecked, Warns: []rule.Occasion{rule.InChange, rule.InFix},
	Summary:   "No Karpenter object was checked. It is an error in check and preflight, and a warning in diff and fix.",
	Karpenter: "Nothing was checked, so a wrong path or an empty pipe would otherwise pass in CI for ever.",
	Example:   example.Replacing("# nothing here\n", example.Pool(), "# nothing here\n"),
}

// NothingFound is the finding for an input without any of Karpenter's objects.
func NothingFound() finding.Finding {
	return NoObjects.Finding(finding.Location{},
		"no NodePool, NodeClaim, NodeOverlay or NodeClass could be read, so nothing was checked.",
		"Check the path, the context, or the command before the pipe. A folder is searched for manifests, Helm charts, kustomizations and Terraform, but not for what Git ignores.")
}
