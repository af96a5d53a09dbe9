package schema

import (
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// UnknownField finds what the API server prunes.
var UnknownField = &rule.Rule{
	Name: "unknown-field", Severity: finding.Error,
	Summary:   "A field is misspelt, misplaced, left over from v1beta1, or newer than the release. On a NodeClass this is a warning.",
	Karpenter: "kubectl refuses the object. A client without strict validation, such as Helm 3, has the field dropped without a word. No webhook sees it, so only a check of the files can tell.",
	Example:   example.Replacing("expiresAfter", "expireAfter", example.Pool("expiresAfter: 168h")),
	Run: func(p *rule.Pass) {
		reportViolations(p, rule.Effect("kubectl refuses the object and other clients have the field dropped"), release.UnknownField)
	},
}
