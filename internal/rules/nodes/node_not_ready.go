package nodes

import (
	"cmp"
	"fmt"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var nodeNotReady = &rule.Rule{
	Name: "node-not-ready", Severity: finding.Warning,
	Summary:   "A pool's node has not been Ready for over an hour.",
	Karpenter: "Unless node repair is on, it does not replace a node for that. The node counts against its pool's budget.",
	Example:   example.Replacing(`status: "Unknown"`, `status: "True"`, example.Class(), example.Pool(), example.Running("Ready", "", "Unknown")),
	OnWorld: onCluster(func(p *rule.WorldPass, c *disruption.Cluster) {
		var broken byCause
		for _, n := range c.Nodes {
			if n.Claim == nil || !n.IsInitialized() || n.IsDeleting() || n.IsRebooting() {
				continue
			}
			// Node repair waits for up to half an hour.
			if ready := n.State.Conditions.Get("Ready"); ready.Status != "True" && !ready.Since.IsZero() && c.Now.Sub(ready.Since) > time.Hour {
				broken.add(n, disruption.Blocker{Cause: cmp.Or(disruption.Quote(ready), "Ready is "+ready.Status), Remedy: "Repair it, or delete its NodeClaim."})
			}
		}
		broken.report(p, func(n *disruption.Node, cause string) (string, rule.Consequence) {
			age := c.Age(n.State.Conditions.Get("Ready").Since)
			return fmt.Sprintf("the node %s has not been Ready for %s (%s)", text.Quote(n.Name()), age, cause), rule.Effect("it takes no pods, and uses up part of its pool's budget")
		})
	}),
}
