package changes

import (
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var daemonSetLost = &rule.Rule{
	Name: "daemonset-lost", Severity: finding.Warning, Kinds: rule.Pools,
	Summary:   "After an edit to a pool, a DaemonSet that could run on its nodes can run on none of its new ones.",
	Karpenter: "It launches the nodes all the same, and nothing reports the pods that are never made.",
	Example: example.Changing("team: shop}", "team: ads}", "team: shop, tier: web}", example.Pool("labels: {team: shop}"),
		strings.Replace(example.Deployment(1, "nodeSelector: {team: \"shop\"}"), "Deployment", "DaemonSet", 1)),
	Stage: rule.Impact, NeverRefuses: true,
	Run: func(p *rule.Pass) {
		if p.Stored == nil || !p.Change.Narrows(p.Object) || len(p.Change.Workloads().DaemonSets()) == 0 {
			return
		}
		before, after := p.Change.Scheduler(p.Change.Before), p.Change.Scheduler(p.Change.After())
		var lost []string
		var obstacle scheduling.Reason
		for _, daemonSet := range p.Change.Workloads().DaemonSets() {
			now := after.Runs(daemonSet, p.Object)
			if now.Verdict != scheduling.No || before.Runs(daemonSet, p.Stored).Verdict != scheduling.Fits {
				continue
			}
			if lost == nil {
				obstacle = now.Reasons[0]
			}
			lost = append(lost, daemonSet.String())
		}
		if lost != nil {
			p.Report(rule.Fault{
				Severity: finding.Warning, Field: obstacle.PoolField(), Subject: rule.OnField("daemonsets"),
				Cause:       "after this change " + obstacle.String(),
				Consequence: rule.Effect("the pool's new nodes run without " + text.Some(lost)),
				Remedy:      "If they need " + text.Plural(len(lost), "it", "them") + ", change the DaemonSet first.", NamesWorkloads: true,
			})
		}
	},
}
