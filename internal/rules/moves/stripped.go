package moves

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/drift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Stripped is also reported by pkg/mutate.
var Stripped = &rule.Rule{
	Name: "stripped", Severity: finding.Warning, Kinds: rule.OwnKinds,
	Summary:      "A key was replaced or removed, or a bound rewritten, so that an older CRD accepts the object. Preflight reports one that the move would bring back.",
	Karpenter:    "An older CRD refuses the whole object with \"label domain is restricted\", and names no key. What was changed is kept in the annotation plumbline/stripped.",
	Example:      inclusiveBound.Under("fix --to aws/1.8.6"),
	NeverRefuses: true, Stage: rule.Move, Run: onMove(checkReturningEntries),
}

var inclusiveBound = example.Replacing(`Gte, values: ["5"]`, `Gt, values: ["4"]`, example.Pool(example.Entry(example.AWSInstance+"generation", "Gte", `"5"`)))

const keptStripped = "Take it out of the manifest before the move. The webhook keeps it stripped, but only while it is up, does more than warn, and " + model.StripAnnotation + " is not off."

// checkReturningEntries reports what was stripped from the object and the target allows. The manifest in Git still has it.
func checkReturningEntries(p *rule.Pass, m *objectMove) {
	o := p.Object
	if o.Kind == model.NodeClaim {
		return
	}
	var installed *release.Schema
	if crds := p.Before.Facts().CRDs; crds != nil {
		installed = crds.Schema
	} else if m.From != nil {
		installed = m.From.Schema
	}
	for _, entry := range p.Settings.Stripped(o) {
		// What the installed CRD allows too is stripped for a target release, and a move does not change that.
		if installed != nil && allows(installed, o, entry) || !allows(m.To.Schema, o, entry) {
			continue
		}
		f := rule.Fault{
			Field: annotationField(model.StrippedAnnotation), Subject: rule.OnLabel(entry.Key), Remedy: keptStripped,
			Cause: fmt.Sprintf("%s was stripped and %s allows it", entry, m.To.Name),
		}
		switch {
		case entry.IsLabel:
			f.Cause = "the template label " + f.Cause
			f.Consequence = rule.Effect("the unchanged manifest would bring it back and replace every node of this pool")
		case o.Pool != nil && drift.ReplacesUnlabelled(entry):
			f.Consequence = rule.Effect("the unchanged manifest would bring it back and replace the nodes that lack the label")
		default:
			f.Consequence = rule.Effect("the unchanged manifest brings it back, and this " + kinds.Noun(o) + " then follows it")
			f.Remedy = "If you no longer want it, remove it from the manifest before the move."
		}
		p.Report(f)
	}
}

func allows(schema *release.Schema, o *model.Object, entry requirement.Entry) bool {
	allowlist := schema.Kind(o.Group(), o.Kind).Allowlist(o.APIVersion)
	if entry.IsLabel {
		return allowlist.AllowsLabel(entry.Key)
	}
	return allowlist.AllowsKey(entry.Key)
}
