package nodes

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var nodeHeld = &rule.Rule{
	Name: "node-held", Severity: finding.Warning,
	Summary:   "A node has drifted, and something holds it that does not end by itself.",
	Karpenter: "It passes the node over, and names at most the first blocker, in an Event. The node stays until it expires. A roll that is under way, or that waits for a budget, is not reported.",
	Example: example.Replacing(`karpenter.sh/do-not-disrupt: "true"`, "example.com/note: none", example.Class(), example.Pool(),
		example.Running("Drifted", `annotations: {karpenter.sh/do-not-disrupt: "true"}`, "True")),
	OnWorld: onCluster(func(p *rule.WorldPass, c *disruption.Cluster) {
		var held byCause
		for _, n := range c.Nodes {
			if !n.IsDrifted() || n.IsDeleting() || n.State == nil || n.IsChosen() && c.StopsOthers(n) != nil {
				continue
			}
			for _, blocker := range c.Blockers(n, budget.Drifted) {
				if blocker.IsLasting && !blocker.HasOwnFinding {
					held.add(n, blocker)
				}
			}
		}
		held.report(p, func(n *disruption.Node, cause string) (string, rule.Consequence) {
			consequence := "it is not replaced"
			if expiry := n.Expiry(); !expiry.IsZero() {
				consequence = "it stays until it expires at " + disruption.Moment(expiry)
			}
			return fmt.Sprintf("this node drifted %s ago, and %s", c.Age(n.Claim.Conditions.Get("Drifted").Since), cause), rule.Effect(consequence)
		})
	}),
}
