package scheduling

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var anything = requirement.Entry{Operator: requirement.NotIn}.Set()

// allowed returns what both the pool and the attempt allow for a label.
func (t *trial) allowed(key string) requirement.Set {
	return t.defined.Set(key).Intersect(t.wants.Set(key))
}

func (t *trial) judgeOffer(want *requirement.Constraint) (reason Reason, found bool) {
	offered, restricted := t.offers[want.Key]
	if !restricted {
		return Reason{}, false
	}
	allowed := t.allowed(want.Key)
	switch {
	case meets(allowed, offered.Sure):
		return Reason{}, false
	case meets(allowed, offered.Possible):
		return Reason{Kind: Doubt, tell: func() wording {
			return wording{cause: fmt.Sprintf("the pod needs %s, and %s", t.needs(want), t.why(offered))}
		}}, true
	}
	return Reason{Kind: LabelConflict, tell: func() wording {
		told := wording{
			cause:     fmt.Sprintf("the pod needs %s, and %s", t.needs(want), t.why(offered)),
			remedy:    t.remedyFor(offered),
			poolField: t.pool.NodeField(classRefField),
		}
		if has := t.defined.Get(want.Key); has != nil && meets(want.Set, offered.Possible) {
			told.cause = fmt.Sprintf("the pod needs %s, the pool has %s, and %s", t.needs(want), writeEntries(has), t.why(offered))
			told.poolField = lastEntry(has).Field
		}
		return told
	}}, true
}

// hasSubnet reports whether one subnet of the class may be in one of the zones and have one of the zone IDs.
func (p *stock) hasSubnet(zones, ids requirement.Set) bool {
	if p.class == nil || len(p.class.Class.Zones) == 0 {
		return true
	}
	for i, zone := range p.class.Class.Zones {
		id := p.class.Class.ZoneIDs[i]
		if (zone == "" || zones.Has(zone)) && (id == "" || ids.Has(id)) {
			return true
		}
	}
	return false
}

// checkSubnets catches a zone and a zone ID that are each offered, but not together.
func (t *trial) checkSubnets() {
	want := t.wants.Get(provider.Zone)
	if want == nil {
		want = t.wants.Get(provider.ZoneID)
	}
	if want == nil || t.hasSubnet(t.allowed(provider.Zone), t.allowed(provider.ZoneID)) {
		return
	}
	t.add(Reason{Kind: LabelConflict, Subject: want.Key, PodField: lastEntry(want).Field, tell: func() wording {
		return wording{
			cause: fmt.Sprintf("the pod and the pool leave %s %s and %s %s, and no subnet of %s has both",
				provider.Zone, t.allowed(provider.Zone), provider.ZoneID, t.allowed(provider.ZoneID), nameOf(t.class)),
			remedy:    "Name zones in one way only, by name or by ID.",
			poolField: t.pool.NodeField(requirementsField),
		}
	}})
}

func (p *stock) why(offered supply.Offer) string {
	if offered.Field == "" {
		return offered.Because
	}
	return offered.Why(nameOf(p.class))
}

func (p *stock) remedyFor(offered supply.Offer) string {
	if offered.Remedy == "" {
		return "Correct the pod's entry."
	}
	return offered.Remedy + ", or change what the pod selects."
}
