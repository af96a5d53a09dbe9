package scheduling

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// daemon is a DaemonSet for which Karpenter keeps room on a pool's nodes.
type daemon struct {
	*model.Workload
	requests model.Resources
	// types are those on which it counts. They are not set without a catalog.
	types catalog.Types
	// unresolved is true where a placeholder hides whether it counts.
	unresolved bool
}

func (p *stock) placeDaemons(daemonSets []*model.Workload) {
	resources := map[string]bool{}
	for _, set := range daemonSets {
		placed, counts := p.placeDaemon(set)
		if !counts {
			continue
		}
		p.daemons = append(p.daemons, placed)
		for name := range placed.requests {
			resources[name] = true
		}
	}
	p.daemonResources = slices.Sorted(maps.Keys(resources))
}

// placeDaemon counts a DaemonSet that tolerates the pool and could match one of its nodes, whatever the pod selects.
func (p *stock) placeDaemon(set *model.Workload) (placed daemon, counts bool) {
	pod := set.Pod
	if pod.UnreadableField != "" || pod.ClaimsDevices && p.reader.release.Has(release.IgnoresDeviceClaims) {
		return daemon{}, false
	}
	placed = daemon{Workload: set, requests: model.Resources{allocatable.Pods: allocatable.One}}
	maps.Copy(placed.requests, pod.Requests)
	for _, taint := range p.pool.Node.Taints {
		if isSoft(taint) || p.reader.tolerates(pod.Tolerations, taint) {
			continue
		}
		if !pod.UnresolvedTolerations {
			return daemon{}, false
		}
		placed.unresolved = true
	}
	terms := pod.Required
	if len(terms) == 0 {
		terms = []model.NodeTerm{{}}
	}
	for _, term := range terms {
		entries := slices.Concat(pod.Selector, term.Entries)
		wants := requirement.Merge(entries, p.reader.provider.Canonical)
		if slices.ContainsFunc(wants, p.keepsDaemonOff) {
			continue
		}
		placed.unresolved = placed.unresolved || slices.ContainsFunc(entries, func(e requirement.Entry) bool { return e.Unresolved })
		if p.reader.catalog != nil {
			types := p.daemonTypes(wants)
			if counts {
				types = types.Union(placed.types)
			}
			placed.types = types
		}
		counts = true
	}
	return placed, counts
}

func (p *stock) keepsDaemonOff(want requirement.Constraint) bool {
	has := p.labelOf(want.Key, p.reader.release.Has(release.CountsStateLabels))
	offered, restricted := p.offers[want.Key]
	switch {
	case has != nil && !meets(has.Set, want.Set):
		return true
	case has == nil && !p.reader.knowsLabel(want.Key):
		return !want.Set.MatchesAbsent()
	default:
		return p.reader.release.Has(release.CountsDaemonsPerType) && restricted && !meets(want.Set, offered.Sure)
	}
}

func (p *stock) daemonTypes(wants requirement.List) catalog.Types {
	if p.reader.release.Has(release.CountsDaemonsPerType) {
		return p.reader.typesFor(wants)
	}
	return p.reader.catalog.All()
}

// checkHostPorts rules out the types on which a DaemonSet holds one of the pod's ports.
func (t *trial) checkHostPorts() {
	if !t.reader.release.Has(release.CountsDaemonPorts) {
		return
	}
	for _, port := range t.need.pod.HostPorts {
		for _, holder := range t.daemons {
			if !slices.ContainsFunc(holder.Pod.HostPorts, func(held model.HostPort) bool { return clash(port, held) }) {
				continue
			}
			switch {
			case holder.unresolved:
				t.add(doubt("%s may hold the pod's host port %s", holder.String(), strconv.Itoa(port.Port)))
			case t.machines == nil || t.possible.Without(holder.types).Empty():
				t.add(portTaken(port, holder))
			default:
				t.possible = t.possible.Without(holder.types)
			}
		}
	}
}

func clash(a, b model.HostPort) bool {
	return a.Port == b.Port && a.Protocol == b.Protocol && (a.IP == b.IP || a.IP == "" || b.IP == "")
}

func portTaken(port model.HostPort, holder daemon) Reason {
	return Reason{Kind: HostPort, Subject: strconv.Itoa(port.Port), PodField: "spec.containers", tell: func() wording {
		return wording{
			cause:  fmt.Sprintf("the pod needs host port %d/%s, which %s holds on every node that would suit it", port.Port, port.Protocol, holder),
			remedy: fmt.Sprintf("Use another host port, or keep %s off these nodes.", holder),
		}
	}}
}

// Runs says whether a DaemonSet gets a pod on the pool's nodes. For Fits, the types are those on which it does.
func (s *Scheduler) Runs(daemonSet *model.Workload, pool *model.Object) Fit {
	offered := s.stockOf(pool)
	need := s.demandOf(daemonSet, offered.reader)
	fit := Fit{Pool: pool, stock: offered}
	if field := need.pod.UnreadableField; field != "" {
		return fit.decide([]Reason{unreadable(field)})
	}
	best := s.best(need, offered, slices.Concat(need.terms...), (*trial).checkDaemon)
	fit.types = best.types
	return fit.decide(best.reasons)
}

func (t *trial) checkDaemon() {
	t.nodeExists = true
	t.checkLabels()
	t.checkTaints()
	if t.machines == nil {
		t.doubtHardwareLabels()
		return
	}
	if t.selectTypes() && len(t.reasons) == 0 {
		t.checkDaemonsHaveRoom()
	}
}

// checkDaemonsHaveRoom keeps the types that hold all of their DaemonSets, since Karpenter launches no other.
func (t *trial) checkDaemonsHaveRoom() {
	among := t.possible
	for _, name := range t.need.resources {
		roomy := among.Intersect(t.room(name).most.atLeast(0))
		if roomy.Empty() {
			t.add(t.tooSmall(among, name))
			return
		}
		among = roomy
	}
	t.sure = t.sure.Intersect(among)
}
