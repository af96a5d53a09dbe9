package validate

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

var nodeClaimPoolMissing = Rule{
	Name: "nodeclaim-pool-missing", Severity: finding.Error, Kinds: claims,
	Summary:   "A hand-written NodeClaim names a pool that does not exist.",
	Karpenter: "The node is never disrupted. On AWS with overlays on, the launch fails, and while a claim cannot launch Karpenter provisions for no pool.",
	Example:   example("wbe", "web", examplePool(), exampleClaim("wbe")),
	run: func(p *pass) {
		name, labelled := p.Object.Labels[provider.NodePool]
		if !labelled || p.Object.PoolOwned || p.Object.IsPlaceholder(name) || p.World.Pool(name) != nil {
			return
		}
		if !p.World.Knows(poolKind) {
			p.skip("no NodePool is in the input")
			return
		}
		p.report(fault{
			severity: finding.Error, field: "metadata.labels[" + provider.NodePool + "]", other: &poolKind,
			message: fmt.Sprintf("there is no NodePool %s, so this claim may fail to launch, which stops provisioning for every pool.", text.Quote(name)),
			remedy:  "Create the pool first, or correct or remove the label." + text.DidYouMean(name, p.World.Names(poolKind)),
		})
	},
}
