package changes

import (
	"fmt"
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var limitBelowUsage = &rule.Rule{
	Name: "limit-below-usage", Severity: finding.Warning, Kinds: rule.Pools,
	Summary:   "A limit is lowered below what the pool's nodes already add up to; exactly that much gives a note. It needs the pool's status, so in practice a cluster.",
	Karpenter: "No node is removed. The pool launches nothing, not even the replacement for a drifted or expired node, until it is back under the limit.",
	Example:   example.Changing("cpu: 200", "cpu: 64", "cpu: 128", example.Pool("limits: {cpu: 200}")+"status:\n  resources: {cpu: \"96\"}\n"),
	Stage:     rule.Impact,
	Run: func(p *rule.Pass) {
		if p.Stored == nil {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(p.Object.Pool.Limits)) {
			limit, isSet := p.Object.Pool.Limits[name].Value()
			earlier, wasSet := p.Stored.Pool.Limits[name].Value()
			used, isUsed := p.World.UsedBy(p.Stored)[name].Value()
			isLowered := isSet && (!wasSet || limit < earlier)
			if !isLowered || !isUsed || limit > used || used == 0 {
				continue
			}
			severity := finding.Warning
			if limit == used { // a way to freeze a pool
				severity = finding.Note
			}
			const thousandths = 1000
			consequence := "the pool launches nothing, replacements included, until enough nodes are gone"
			if limit < used {
				consequence += ". Once one of its nodes drifts, drift and consolidation stop in other pools too"
			}
			p.Report(rule.Fault{
				Severity: severity, Field: "spec.limits[" + name + "]",
				Cause:       fmt.Sprintf("the limit on %s becomes %s, and the pool's nodes already have %s", name, p.Object.Pool.Limits[name], scheduling.WriteAmount(name, int64(used*thousandths))),
				Consequence: rule.Effect(consequence),
				Remedy:      "To keep it launching, leave room above what is in use; a limit removes no node.",
				Impacts:     []finding.Impact{{Kind: finding.Stops, Pool: p.Object.Name}},
			})
		}
	},
}
