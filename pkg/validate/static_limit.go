package validate

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var staticLimit = Rule{
	Name: "static-limit", Severity: finding.Warning, Kinds: pools,
	Summary:   "A static pool's limits.nodes is not above its replicas.",
	Karpenter: "The pool stops at the limit. Drift starts the replacement before it removes a node, so with no room to spare drifted nodes stay.",
	Example:   example("nodes: 3", "nodes: 4", examplePool("replicas: 3", "limits: {nodes: 3}")),
	run: func(p *pass) {
		replicas := p.Object.Pool.Replicas
		if replicas == nil || *replicas == 0 {
			return
		}
		nodes, limited := p.Object.Pool.Limits["nodes"].Value()
		if !limited || nodes > float64(*replicas) {
			return
		}
		message := fmt.Sprintf("limits.nodes equals replicas (%d), which leaves no room for a replacement, so drifted nodes are never replaced.", *replicas)
		if nodes < float64(*replicas) {
			message = fmt.Sprintf("limits.nodes is %g and replicas is %d, so the pool stops short of its replicas.", nodes, *replicas)
		}
		p.report(fault{
			severity: finding.Warning, field: "spec.limits[nodes]", related: []finding.Location{p.Object.At("spec.replicas")},
			message: message, remedy: fmt.Sprintf("Raise limits.nodes to at least %d.", *replicas+1),
		})
	},
}
