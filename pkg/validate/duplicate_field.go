package validate

import (
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var duplicateField = Rule{
	Name: "duplicate-field", Severity: finding.Error,
	Summary:   "A field is set twice in one map.",
	Karpenter: "Only one of the two reaches Karpenter, or, under strict validation, the object is refused.",
	Example:   example("}\n  limits: {", ", ", examplePool("limits: {cpu: 100}", "limits: {memory: 400Gi}")),
	run:       func(p *pass) { p.reportViolations("so only the last one counts", release.DuplicateField) },
}
