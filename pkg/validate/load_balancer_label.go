package validate

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

const excludeFromLoadBalancers = "node.kubernetes.io/exclude-from-external-load-balancers"

var loadBalancerLabel = Rule{
	Name: "load-balancer-label", Severity: finding.Warning, Kinds: pools,
	Summary:   `The template label ` + excludeFromLoadBalancers + ` has a value other than "true".`,
	Karpenter: `Karpenter copies it to every node. Most load balancer controllers read its presence alone, while Calico wants exactly "true", so they disagree about any other value.`,
	Example:   example(`"false"`, `"true"`, examplePool("labels: {"+excludeFromLoadBalancers+`: "false"}`)),
	run: func(p *pass) {
		label := p.Object.Requirements.Get(excludeFromLoadBalancers).Label()
		if label != nil && !label.Unresolved && label.Values[0] != "true" {
			p.report(fault{
				severity: finding.Warning, field: label.Field, subject: label.Key,
				message: fmt.Sprintf("most load balancers leave out a node that has this label at all, even as %s, while some want exactly \"true\".", text.Quote(label.Values[0])),
				remedy:  `To keep the nodes in load balancers, remove the label; to keep them out, write "true".`,
			})
		}
	},
}
