package moves

import (
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// TargetPrunes finds the fields that a move would lose.
var TargetPrunes = &rule.Rule{
	Name: "target-prunes", Severity: finding.Error,
	Summary:   "The target release's CRD lacks a field. It is an error in fix, and in preflight where the field can never be put back; otherwise it is a warning.",
	Karpenter: "The first write after the move, even to the status, drops the field without a word. A pool that has lost its replicas cannot be made static again.",
	Example:   example.Replacing("  replicas: 3\n", "", example.Pool("replicas: 3")).Under("preflight --from aws/1.8.6 --to aws/1.7.4"),
	Run: func(p *rule.Pass) {
		for _, v := range rule.Shared(p, againstTarget).violations {
			if v.Code == release.UnknownField {
				p.Report(rule.Fault{
					Severity: finding.Warning, Field: v.Field, Subject: rule.Subject{Topic: rule.TargetField, Name: v.Field},
					Cause:       TargetName(p.World.Target(p.Object)) + " has no field " + v.Value,
					Consequence: rule.Effect("it would be dropped after a move there"), Remedy: "Remove the field before the move.",
				})
			}
		}
	},
	RunOnMove: onMove(checkPrunedByMove), Blocks: []rule.Occasion{rule.InFix},
}

func checkPrunedByMove(p *rule.Pass, m *objectMove) {
	o := p.Object
	origin := release.Assumed(o.Provider)
	if m.From != nil {
		origin = m.From.Release
	}
	for _, v := range m.after {
		if v.Code != release.UnknownField || m.isOld(v) {
			continue
		}
		f := rule.Fault{
			Severity: finding.Warning, Field: v.Field, Cause: m.To.Name + " has no field " + v.Value,
			Consequence: rule.Effect("it is dropped without a word at the next write"),
			Remedy:      "Make sure that nothing depends on it; it can be put back after a move to a release that has it.",
		}
		if origin.Schema.Kind(o.Group(), o.Kind).FixesPresence(o.APIVersion, v.Field) {
			f.Severity, f.Consequence = finding.Error, rule.Effect("the first write drops it for good: it can never be added back to this "+o.Kind)
			f.Remedy = "Replace the " + o.Kind + " with one that does without it, before the move."
		}
		p.Report(f)
	}
}
