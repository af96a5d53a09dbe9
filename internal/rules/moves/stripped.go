package moves

import (
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// Stripped is reported by pkg/mutate. It tells of an effect and not of a fault, so the policy never lets it refuse.
var Stripped = &rule.Rule{
	Name: "stripped", Severity: finding.Warning, Kinds: rule.OwnKinds,
	Summary:   "A key was replaced or removed, or a bound rewritten, so that an older CRD accepts the object. Preflight reports one that the move would bring back.",
	Karpenter: "An older CRD refuses the whole object with \"label domain is restricted\", and names no key. What was changed is kept in the annotation plumbline/stripped.",
	Example:   inclusiveBound.Under("fix --to aws/1.8.6"),
}

var inclusiveBound = example.Replacing(`Gte, values: ["5"]`, `Gt, values: ["4"]`, example.Pool(example.Entry(example.AWSInstance+"generation", "Gte", `"5"`)))
