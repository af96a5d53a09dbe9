package validate

import (
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var unknownField = Rule{
	Name: "unknown-field", Severity: finding.Error,
	Summary:   "A field is misspelt, misplaced, left over from v1beta1, or newer than the release. On a NodeClass this is a warning.",
	Karpenter: "kubectl refuses the object. A client without strict validation, such as Helm 3, has the field dropped without a word. No webhook sees it, so only a check of the files can tell.",
	Example:   example("expiresAfter", "expireAfter", examplePool("expiresAfter: 168h")),
	run: func(p *pass) {
		p.reportViolations("so kubectl refuses the object and other clients have the field dropped", release.UnknownField)
	},
}
