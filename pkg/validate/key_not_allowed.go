package validate

import (
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var keyNotAllowed = Rule{
	Name: "key-not-allowed", Severity: finding.Error, Kinds: allKinds,
	Summary:   "The CRD does not allow a label key: it is misspelt, reserved, or from another release.",
	Karpenter: "The API server refuses the object with \"label domain is restricted\", and names no key.",
	Example:   example("famliy", "family", examplePool(entry(awsInstance+"famliy", "In", "m7i"))),
	run:       func(p *pass) { p.reportViolations("so the API server refuses the object", release.RestrictedKey) },
}
