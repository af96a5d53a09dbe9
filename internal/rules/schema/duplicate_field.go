package schema

import (
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// DuplicateField finds a key that is twice in one map.
var DuplicateField = &rule.Rule{
	Name: "duplicate-field", Severity: finding.Error,
	Summary:   "A field is set twice in one map.",
	Karpenter: "Only one of the two reaches Karpenter, or, under strict validation, the object is refused.",
	Example:   example.Replacing("}\n  limits: {", ", ", example.Pool("limits: {cpu: 100}", "limits: {memory: 400Gi}")),
	Run: func(p *rule.Pass) {
		reportViolations(p, rule.Effect("only the last one counts"), release.DuplicateField)
	},
}
