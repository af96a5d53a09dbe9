package moves

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// TargetLacksKind runs on a move.
var TargetLacksKind = &rule.Rule{
	Name: "target-lacks-kind", Severity: finding.Warning,
	Summary:   "The target release does not have this kind.",
	Karpenter: "The objects stop having any effect, and are deleted if their CRD is removed. Nothing gets stuck.",
	Example:   example.Rerunning("preflight --from aws/1.7.4 --to aws/1.6.3", "preflight --from aws/1.7.4 --to aws/1.7.0", example.Overlay("deal", "priceAdjustment: -10%")),
	Stage:     rule.Move,
	Run: onMove(func(p *rule.Pass, m *objectMove) {
		for _, v := range m.after {
			if lacksKind(v) && !m.isOld(v) {
				p.Report(rule.Fault{
					Field: v.Field, Cause: m.To.Name + " has no " + p.Object.Kind,
					Consequence: rule.Effect("this one stops having any effect, and is deleted if its CRD is removed"),
					Remedy:      "Keep a copy, and delete this " + kinds.Noun(p.Object) + " before downgrading.",
				})
			}
		}
	}),
}

func lacksKind(v release.Violation) bool { return v.Code == release.NotServed && len(v.Choices) == 0 }
