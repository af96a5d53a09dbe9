package nodes

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var drainHangs = &rule.Rule{
	Name: "drain-hangs", Severity: finding.Warning,
	Summary:   "A node has been in deletion for over 15 minutes, and something holds it that does not end by itself.",
	Karpenter: "Without a terminationGracePeriod on the claim it waits without end, and the node uses up its pool's budget meanwhile.",
	Example: example.Replacing("finalizers: [example.com/backup]", "finalizers: []", example.Class(), example.Pool(),
		example.Running("Ready", `deletionTimestamp: "2026-01-01T09:00:00Z", finalizers: [example.com/backup]`, "True")),
	OnWorld: onCluster(func(p *rule.WorldPass, c *disruption.Cluster) {
		var held byCause
		for _, n := range c.Nodes {
			if n.Claim == nil || !c.IsLongAgo(n.DeletedAt()) {
				continue
			}
			for _, blocker := range c.Blockers(n, disruption.Deleting) {
				if blocker.IsLasting && !blocker.HasOwnFinding {
					held.add(n, blocker)
				}
			}
		}
		held.report(p, func(n *disruption.Node, cause string) (string, rule.Consequence) {
			return fmt.Sprintf("this node has been in deletion for %s, and %s", c.Age(n.DeletedAt()), cause), rule.Effect("the deletion does not finish")
		})
	}),
}
