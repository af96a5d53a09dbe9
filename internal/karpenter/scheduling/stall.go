package scheduling

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Stall is a hard spread over zones that leaves some of a workload's replicas without a node.
type Stall struct {
	Spread model.Spread
	// Placed is how many replicas get a node, in the Reached zones.
	Placed, Replicas int
	Reached          []string
	// Empty holds the zones that Karpenter counts although no pool there fits the pod. Without any, minDomains is the cause.
	Empty []string
	// Others are the pools that bring the Empty zones in, and Fitting those that the pod may use.
	Others, Fitting []*model.Object
	// Tainted is true if the pod tolerates none of the Others, so that nodeTaintsPolicy: Honor leaves them out.
	Tainted bool
}

// String gives the cause and its effect as a clause.
func (s Stall) String() string {
	effect := fmt.Sprintf("only %d of %d replicas get a node", s.Placed, s.Replicas)
	if len(s.Empty) == 0 {
		return fmt.Sprintf("%s, since the spread has minDomains %d and the pools have only %s", effect, s.Spread.MinDomains, text.And(s.Reached))
	}
	return fmt.Sprintf("%s, since the spread over zones also counts %s (from %s), where no pool fits the pod",
		effect, text.And(s.Empty), text.And(namesOf(s.Others)))
}

// Remedy is a sentence that says what to change.
func (s Stall) Remedy() string {
	switch pool := nameOf(s.Fitting[0]); {
	case len(s.Empty) == 0:
		return fmt.Sprintf("Lower minDomains to %d, or add a zone to %s.", len(s.Reached), pool)
	case s.Tainted && !s.Spread.HonorsTaints:
		return fmt.Sprintf("Set nodeTaintsPolicy: Honor in the constraint, or add %s to %s.", text.And(s.Empty), pool)
	default:
		return fmt.Sprintf("Require %s In [%s] in the pod's node affinity, or add %s to %s.", provider.Zone, text.Some(s.Reached), text.And(s.Empty), pool)
	}
}

func namesOf(pools []*model.Object) []string {
	names := make([]string, len(pools))
	for i, pool := range pools {
		names[i] = nameOf(pool)
	}
	return names
}

// Stalls returns the workload's spreads that stall. Karpenter takes the zones of all pools, not of those that fit the
// pod, and a zone that stays empty holds the others at maxSkew.
func (s *Scheduler) Stalls(w *model.Workload) []Stall {
	var stalls []Stall
	for _, spread := range w.Pod.Spreads {
		if spread.Preferred || !spread.SelectsItself || spread.Key != provider.Zone {
			continue
		}
		if stall, found := s.stallOf(w, spread); found {
			stalls = append(stalls, stall)
		}
	}
	return stalls
}

func (s *Scheduler) stallOf(w *model.Workload, spread model.Spread) (stall Stall, found bool) {
	stall = Stall{Spread: spread, Replicas: w.Replicas, Tainted: true}
	var others []*stock
	for _, pool := range s.pools {
		offered := s.stockOf(pool)
		if pool.Pool.Replicas != nil || offered.isBroken() {
			continue
		}
		if !s.wouldServe(w, pool) {
			others = append(others, offered)
			continue
		}
		zones, listed := s.zonesFor(w, offered)
		if !listed {
			return Stall{}, false // the pool may reach any zone
		}
		stall.Fitting = append(stall.Fitting, pool)
		stall.Reached = append(stall.Reached, zones...)
	}
	for _, other := range others {
		isTainted := !other.toleratedBy(s.demandOf(w, other.reader))
		zones, _ := s.zonesFor(w, other)
		zones = slices.DeleteFunc(zones, func(zone string) bool { return slices.Contains(stall.Reached, zone) })
		if len(zones) == 0 || isTainted && spread.HonorsTaints {
			continue
		}
		stall.Empty = append(stall.Empty, zones...)
		stall.Others = append(stall.Others, other.pool)
		stall.Tainted = stall.Tainted && isTainted
	}
	stall.Reached = slices.Compact(slices.Sorted(slices.Values(stall.Reached)))
	stall.Empty = slices.Compact(slices.Sorted(slices.Values(stall.Empty)))
	stall.Placed = len(stall.Reached) * spread.MaxSkew
	isHeld := len(stall.Empty) > 0 || len(stall.Reached) < spread.MinDomains
	return stall, isHeld && stall.Placed > 0 && stall.Placed < w.Replicas
}

// wouldServe reports whether the pool may hold the pod, now or once its limit has room again.
func (s *Scheduler) wouldServe(w *model.Workload, pool *model.Object) bool {
	fit := s.Fit(w, pool)
	return fit.Verdict != No || !slices.ContainsFunc(fit.Reasons, func(r Reason) bool { return r.Kind != LimitReached })
}

func (p *stock) toleratedBy(need *demand) bool {
	return !slices.ContainsFunc(p.pool.Node.Taints, func(taint model.Taint) bool { return !p.reader.tolerates(need.tolerations, taint) })
}

// zonesFor lists the pool's zones that the pod's own entries allow, if they are known.
func (s *Scheduler) zonesFor(w *model.Workload, p *stock) (zones []string, listed bool) {
	need := s.demandOf(w, p.reader)
	has := p.defined.Set(provider.Zone).Intersect(p.offers[provider.Zone].Possible)
	if len(need.terms) > 1 || isUnresolved(p.defined.Get(provider.Zone)) {
		return nil, false // each term has zones of its own
	}
	ids := p.defined.Get(provider.ZoneID)
	if ids != nil && (p.class == nil || len(p.class.Class.Zones) == 0) {
		return nil, false
	}
	own := requirement.Merge(slices.Concat(need.selector, firstEntries(w.Pod.Required)), p.reader.provider.Canonical)
	all, listed := has.Intersect(own.Set(provider.Zone)).Values()
	for _, zone := range all {
		if p.hasSubnet(requirement.OneOf(zone), p.defined.Set(provider.ZoneID)) {
			zones = append(zones, zone)
		}
	}
	return zones, listed
}

func firstEntries(terms []model.NodeTerm) []requirement.Entry {
	if len(terms) == 0 {
		return nil
	}
	return terms[0].Entries
}
