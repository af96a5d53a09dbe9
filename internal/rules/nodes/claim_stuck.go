package nodes

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var claimStuck = &rule.Rule{
	Name: "claim-stuck", Severity: finding.Warning, Harm: finding.PodsPending,
	Summary: "A NodeClaim has not launched, registered or initialized after 15 minutes, or its pool's claims keep failing to register.",
	Karpenter: "It counts on the node for the pods that wait, and launches no other. It deletes a claim that does not launch or register and tries again, " +
		"but only expiry and node repair end one that does not initialize.",
	Example: example.Replacing(`{type: Initialized, status: "Unknown"`, `{type: Initialized, status: "True"`, example.Class(), example.Pool(),
		strings.Replace(example.Running("Initialized", "", "True"), `status: "True"`, `status: "Unknown"`, 1)),
	OnWorld: onCluster(func(p *rule.WorldPass, c *disruption.Cluster) {
		var stuck byCause
		for _, n := range c.Nodes {
			if c.IsStuckStarting(n) {
				step := n.Unready()
				stuck.add(n, disruption.Blocker{Cause: fmt.Sprintf("%s (%s)", strings.ToLower(step.Type), disruption.Quote(step)), Remedy: startRemedies[step.Type]})
			}
		}
		stuck.report(p, func(n *disruption.Node, cause string) (string, rule.Consequence) {
			return fmt.Sprintf("after %s this node has not %s", c.Age(n.Claim.Created), cause), rule.Effect(startConsequences[n.Unready().Type])
		})
	}),
}

var (
	startConsequences = map[string]string{
		"Launched":    "Karpenter disrupts and launches nothing else meanwhile",
		"Registered":  "the pods that it is for stay Pending",
		"Initialized": "Karpenter neither drifts nor consolidates it, and launches no other for the pods that it is for",
	}
	startRemedies = map[string]string{
		"Launched":    "Mend what the provider's message names.",
		"Registered":  "Read the instance's console log, and check the class's role, user data and security groups.",
		"Initialized": "Look at the DaemonSet that should remove the startup taint, or register the device.",
	}
)
