package input

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var duplicateObject = &rule.Rule{
	Name: "duplicate-object", Severity: finding.Warning, Kinds: append(kinds.Names(), rule.AnyClass),
	Summary:   "What is applied together has two objects of one kind and name.",
	Karpenter: "Only the one that is applied last reaches Karpenter. Where a pool's two templates differ, each apply can replace its nodes.",
	Example:   example.Replacing("name: web, labels", "name: front, labels", example.Pool(), example.PoolWith("name: web, labels: {team: shop}")),
	Run: func(p *rule.Pass) {
		if p.Object.Source == nil || p.Object.Source.Twin == nil {
			return
		}
		p.Report(rule.Fault{
			Severity: finding.Warning, Field: "metadata.name", Related: []finding.Location{p.Object.Source.Twin.At("metadata.name")},
			Cause:       "another " + p.Object.Kind + " beside this one is named " + text.Quote(p.Object.Name) + " too",
			Consequence: rule.Effect("where both are applied, the later overwrites the earlier"),
			Remedy:      "Rename one, or remove it.",
		})
	},
}
