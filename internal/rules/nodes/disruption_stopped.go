package nodes

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

var disruptionStopped = &rule.Rule{
	Name: "disruption-stopped", Severity: finding.Warning,
	Summary:   "Something keeps Karpenter from replacing nodes in every pool: its Deployment has no replicas, or a node has been going for over 15 minutes while its pods have no other place.",
	Karpenter: "One loop serves all pools. Its Events name the other node's pod, or nothing at all.",
	Example: example.Replacing("replicas: 0", "replicas: 2", example.Class(), example.Pool(), example.Running("Ready", "", "True"),
		strings.Replace(example.Controller("1.14.1", "NodeRepair=false"), "spec:\n", "spec:\n  replicas: 0\n", 1)),
	OnWorld: onCluster(func(p *rule.WorldPass, c *disruption.Cluster) {
		if stopped := c.Stopped(provider.Core); stopped != nil {
			p.Report(rule.Fault{Cause: stopped.Cause, Consequence: rule.Effect("no node is launched, replaced or deleted"), Remedy: stopped.Remedy})
			return
		}
		var going byCause
		for _, n := range c.Nodes {
			stop := c.StopsOthers(n)
			if stop != nil && stop.IsLasting && c.IsLongAgo(goingSince(n)) {
				going.add(n, *stop)
			}
		}
		going.report(p, func(n *disruption.Node, cause string) (string, rule.Consequence) {
			return fmt.Sprintf("this node has been due to go for %s, and %s", c.Age(goingSince(n)), cause), rule.Effect("drift and consolidation stop in every pool")
		})
	}),
}

func goingSince(n *disruption.Node) time.Time {
	return cmp.Or(n.DeletedAt(), n.Claim.Conditions.Get("Drifted").Since)
}
