// Package reach works out which pools and instance types an overlay applies to, and where two overlays meet.
package reach

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/runtimecheck"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Matcher mirrors Karpenter's nodeoverlay controller.
type Matcher struct {
	World *model.World
	// Catalog may be nil.
	Catalog *catalog.Catalog
	// ReadsRequirements is for builds that match overlays against a pool's custom requirements too.
	ReadsRequirements bool
	// Release is the controller's.
	Release release.Release
}

// Reason is why an overlay misses a pool. A greater Reason is a more basic obstacle.
type Reason int

// The reasons.
const (
	Reached Reason = iota
	// Undecided: a placeholder hides one of the overlay's keys, or of the pool's labels.
	Undecided
	// RequirementOnly: compatible as written, but the pool has the key as a requirement and not as a template label.
	RequirementOnly
	NoSharedType
	OtherSystem
	LabelAbsent
	Contradiction
	OtherPool
)

// Miss is the most basic obstacle between an overlay and a pool.
type Miss struct {
	Reason Reason
	// Wanted is the overlay's constraint, and Has the pool's on the same key, if any.
	Wanted, Has *requirement.Constraint
}

// Why gives the Miss as a clause about the pool.
func (m Miss) Why() string {
	switch m.Reason {
	case Undecided:
		return "may or may not have the label " + m.Wanted.Key + ", which a placeholder hides"
	case RequirementOnly:
		return fmt.Sprintf("has %s only as a requirement, and overlays see template labels only", m.Wanted.Key)
	case NoSharedType:
		return "allows none of the instance types that the overlay selects"
	case OtherSystem:
		return "has a NodeClass for another operating system"
	case LabelAbsent:
		return "has no template label " + m.Wanted.Key
	case Contradiction:
		return fmt.Sprintf("has %s %s where the overlay wants %s", m.Wanted.Key, m.Has.Set, m.Wanted.Set)
	case OtherPool:
		return fmt.Sprintf("is left out by %s %s", m.Wanted.Key, m.Wanted.Set)
	default:
		return "is reached"
	}
}

// obstacle judges one constraint as Karpenter does: against the pool's name and template labels.
func (m Matcher) obstacle(wanted, has *requirement.Constraint, pool *model.Object) Reason {
	label := has.Label()
	switch {
	case wanted.Key == provider.NodePool:
		if !wanted.Set.Has(pool.Name) && !pool.IsPlaceholder(pool.Name) {
			return OtherPool
		}
	case label != nil:
		if !label.Unresolved && !wanted.Set.Has(label.Values[0]) {
			return Contradiction
		}
	case wanted.Key == provider.OS:
		if system := m.system(pool); system != "" && !wanted.Set.Has(system) {
			return OtherSystem
		}
	case !pool.Provider.IsCustom(wanted.Key):
	case hidesLabels(pool) || pool.IsPlaceholder(wanted.Key):
		return Undecided
	case has != nil && m.ReadsRequirements:
		if !has.Set.Overlaps(wanted.Set) {
			return Contradiction
		}
	case wanted.Set.MatchesAbsent():
	case has == nil:
		return LabelAbsent
	case has.Set.Overlaps(wanted.Set):
		return RequirementOnly
	default:
		return Contradiction
	}
	return Reached
}

func hidesLabels(pool *model.Object) bool {
	return pool.Unresolved && slices.ContainsFunc(pool.Entries, func(e requirement.Entry) bool { return e.IsLabel && pool.IsPlaceholder(e.Key) })
}

func (m Matcher) system(pool *model.Object) string {
	return supply.System(pool.Provider, m.World.ClassOf(pool))
}

// Applies reports whether Karpenter applies the overlay within the pool, even if only to types that the pool never launches.
func (m Matcher) Applies(overlay, pool *model.Object) bool {
	for i := range overlay.Requirements {
		wanted := &overlay.Requirements[i]
		if m.obstacle(wanted, pool.Requirements.Get(wanted.Key), pool) != Reached {
			return false
		}
	}
	return true
}

// Miss says what keeps the overlay from every node that the pool can launch.
func (m Matcher) Miss(overlay, pool *model.Object) Miss {
	var worst Miss
	for i := range overlay.Requirements {
		wanted := &overlay.Requirements[i]
		has := pool.Requirements.Get(wanted.Key)
		reason := m.obstacle(wanted, has, pool)
		if reason == Reached && has != nil && !pool.Provider.IsCustom(wanted.Key) && !has.Set.Overlaps(wanted.Set) {
			reason = Contradiction
		}
		if reason > worst.Reason {
			worst = Miss{reason, wanted, has}
		}
	}
	if worst.Reason < NoSharedType && m.sharesNoType(overlay, pool) {
		return Miss{Reason: NoSharedType}
	}
	return worst
}

// IsSound reports whether Karpenter's validation passes the overlay, and all of it is known. Rules of its own report one that is not.
func (m Matcher) IsSound(overlay *model.Object) bool {
	id := m.World.ProviderOf(overlay)
	isImpossible := func(c requirement.Constraint) bool { return Impossible(id, &c) }
	if overlay.Unresolved || slices.ContainsFunc(overlay.Requirements, isImpossible) {
		return false
	}
	return len(runtimecheck.Refusals(overlay, id, m.Release)) == 0
}

// sharesNoType is false for a pool that allows no type at all, which is the pool's own fault.
func (m Matcher) sharesNoType(overlay, pool *model.Object) bool {
	shared, isCertain := m.Types(overlay, pool)
	if !isCertain || shared.Len() > 0 {
		return false
	}
	allowed, _ := m.PoolTypes(pool)
	return allowed.Len() > 0
}
