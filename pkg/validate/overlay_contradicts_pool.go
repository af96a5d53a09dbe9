package validate

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var overlayContradictsPool = Rule{
	Name: "overlay-contradicts-pool", Severity: finding.Error, Kinds: poolsAndOverlays,
	Summary:   "An overlay contradicts every pool that it names.",
	Karpenter: "The overlay is Ready, and never describes a node that those pools can launch.",
	Example: example("spot", "on-demand", examplePool(entry(provider.CapacityType, "In", "on-demand")),
		exampleOverlay("deal", "priceAdjustment: -10%", entry(provider.NodePool, "In", "web"), entry(provider.CapacityType, "In", "spot"))),
	run: func(p *pass) {
		candidates := []*model.Object{p.Object}
		if p.Object.Pool != nil {
			candidates = p.World.OverlaysNaming(p.Object.Name)
		}
		for _, overlay := range candidates {
			if overlay == p.Object || !p.AlsoChecked(overlay) {
				p.checkNamedPools(overlay)
			}
		}
	},
}

func (p *pass) checkNamedPools(overlay *model.Object) {
	names, _ := overlay.Requirements.Set(provider.NodePool).Values()
	var f fault
	for _, name := range names {
		pool := p.pool(name)
		if pool == nil {
			return
		}
		wanted, has := contradiction(overlay.Requirements, pool.Requirements)
		if wanted == nil || impossible(pool.Provider, has) {
			return
		}
		if f.message == "" || pool == p.Object {
			others := ""
			if len(names) > 1 {
				others = ", and it contradicts the other pools that it names too"
			}
			f = p.pairFault(finding.Error, overlay, pool, wanted, has)
			f.message = fmt.Sprintf("%s wants %s %s, but %s, which it names, has %s%s, so it can never describe a node.", p.name(overlay), wanted.Key, conditions(wanted), p.name(pool), conditions(has), others)
			f.remedy = "Select a value that the pool allows, or name another pool."
			f.follows = []string{wanted.Key}
		}
	}
	if f.message != "" {
		if p.Object == overlay {
			f.subject = "reach"
		}
		p.report(f)
	}
}

// contradiction returns the first constraints on one key that no node can satisfy together, while each alone can be.
func contradiction(ours, theirs requirement.List) (our, their *requirement.Constraint) {
	for i := range ours {
		our, their = &ours[i], theirs.Get(ours[i].Key)
		if their != nil && !our.Set.Overlaps(their.Set) && !our.Set.IsEmpty() && !their.Set.IsEmpty() {
			return our, their
		}
	}
	return nil, nil
}
