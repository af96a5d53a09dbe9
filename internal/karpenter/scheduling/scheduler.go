// Package scheduling predicts whether Karpenter's scheduler can launch a node in a pool for a workload, and if not, why.
//
// A pool's supply is turned into a stock, and a workload into a demand, each once. A trial then holds one of the demand's
// attempts against one stock.
package scheduling

import (
	"cmp"
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Input is what a Scheduler knows. Only World is required.
type Input struct {
	World *model.World
	// Catalog may be nil.
	Catalog *catalog.Catalog
	// Obstacle returns what the rules find that keeps a pool from launching, or nil. It may be nil.
	Obstacle func(pool *model.Object) *supply.Obstacle
	// OverlaysReadRequirements is for builds of Karpenter that match overlays against a pool's custom requirements.
	OverlaysReadRequirements bool
	// IgnoreUsage judges each pool as if it had no nodes yet, so that a limit counts in full.
	IgnoreUsage bool
}

// Scheduler answers for the pools of one world. It remembers its work, and is not safe for concurrent use.
type Scheduler struct {
	in       Input
	pools    []*model.Object
	stocks   map[*model.Object]*stock
	demands  map[demandKey]*demand
	readers  map[string]*podReader
	machines map[machinesKey]*machines
	domains  map[string][]string
	drops    map[*model.Object]*Drop
	verdicts map[verdictKey]Verdict
	// definedKeys is nil until Aims is called.
	definedKeys map[string]bool
}

// New returns a Scheduler. It does no work for a pool or a workload until it is asked about it.
func New(in Input) *Scheduler {
	return &Scheduler{
		in:       in,
		pools:    ByPrecedence(in.World.Pools()),
		stocks:   map[*model.Object]*stock{},
		demands:  map[demandKey]*demand{},
		readers:  map[string]*podReader{},
		machines: map[machinesKey]*machines{},
		domains:  map[string][]string{},
		drops:    map[*model.Object]*Drop{},
		verdicts: map[verdictKey]Verdict{},
	}
}

// ByPrecedence is Karpenter's order for pools and for overlays: heaviest first, then the name that is last in the alphabet.
func ByPrecedence(objects []*model.Object) []*model.Object {
	return slices.SortedFunc(slices.Values(objects), func(a, b *model.Object) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(b.Name, a.Name))
	})
}

// Pools returns the world's pools in the order in which Karpenter tries them. The slice is shared.
func (s *Scheduler) Pools() []*model.Object { return s.pools }

// Verdict says whether a pool can launch a node for a workload. A greater Verdict is a better one.
type Verdict int

// The verdicts.
const (
	// No: something that is known rules a launch out.
	No Verdict = iota
	// Unknown: the answer turns on a fact that we lack.
	Unknown
	// Fits: nothing that is known rules a launch out.
	Fits
)

func (v Verdict) String() string { return [...]string{No: "no", Unknown: "unknown", Fits: "fits"}[v] }

// Fit is the answer for one workload and one pool.
type Fit struct {
	Pool    *model.Object
	Verdict Verdict
	// Reasons holds every obstacle if the Verdict is No, and every doubt if it is Unknown.
	Reasons []Reason
	// Relaxations counts the terms and preferences that Karpenter drops before it gets to this pool.
	Relaxations int

	stock *stock
	types catalog.Types
}

// Has reports whether one of the reasons is of the kind.
func (f Fit) Has(kind Kind) bool {
	return slices.ContainsFunc(f.Reasons, func(r Reason) bool { return r.Kind == kind })
}

// Types names the instance types that are known to hold the pod, smallest first. It is empty unless the Verdict is Fits
// and there is a catalog.
func (f Fit) Types() []string {
	if f.Verdict != Fits || f.stock.machines == nil {
		return nil
	}
	return f.stock.machines.bySize(f.types)
}

// Needs describes a workload's pod as the controller reads it.
type Needs struct {
	// Requests includes the pod's overhead.
	Requests model.Resources
	// Selects holds what the pod requires of labels, apart from terms that have alternatives.
	Selects []requirement.Entry
}

// Needs returns what the workload asks of a node of the pool.
func (s *Scheduler) Needs(w *model.Workload, pool *model.Object) Needs {
	need := s.demandOf(w, s.readerOf(pool))
	needs := Needs{Requests: maps.Clone(need.requests), Selects: need.selector}
	delete(needs.Requests, allocatable.Pods)
	if len(w.Pod.Required) == 1 {
		needs.Selects = slices.Concat(need.selector, w.Pod.Required[0].Entries)
	}
	return needs
}

// Fit says whether the pool would launch a node for a pending pod of the workload. The pool need not be in the World.
func (s *Scheduler) Fit(w *model.Workload, pool *model.Object) Fit {
	offered := s.stockOf(pool)
	if pool.Pool.Replicas != nil {
		onItsNodes := s.FitExisting(w, pool)
		static := staticPool()
		static.avoidable = onItsNodes.Verdict == No
		return onItsNodes.decide(append([]Reason{static}, onItsNodes.Reasons...))
	}
	return s.judge(s.demandOf(w, offered.reader), offered)
}

// FitExisting says whether the pod can run on a node that the pool has launched of its own accord, as a static pool does.
// There kube-scheduler decides, so what only Karpenter does is left out, and so are the pool's limits.
func (s *Scheduler) FitExisting(w *model.Workload, pool *model.Object) Fit {
	offered := s.stockOf(pool)
	return s.judgeExisting(s.demandOf(w, offered.reader), offered)
}

// Fits returns the workload's Fit for every pool, in the order of Pools.
func (s *Scheduler) Fits(w *model.Workload) []Fit {
	fits := make([]Fit, len(s.pools))
	for i, pool := range s.pools {
		fits[i] = s.Fit(w, pool)
	}
	return fits
}

// Verdict returns the best of the pools' verdicts on the workload. It is No where there is no pool.
func (s *Scheduler) Verdict(w *model.Workload) Verdict {
	best := No
	for _, pool := range s.pools {
		if pool.Pool.Replicas == nil {
			best = max(best, s.Gives(w, pool))
		}
		if best == Fits {
			break
		}
	}
	return best
}

// Serves says whether the pool gives the workload nodes. A static pool does so by those that it keeps, since it launches
// none for a pod.
func (s *Scheduler) Serves(w *model.Workload, pool *model.Object) Fit {
	if pool.Pool.Replicas != nil && !pool.Pool.KeepsNoNodes() {
		return s.FitExisting(w, pool)
	}
	return s.Fit(w, pool)
}

// StaticHome returns a static pool on whose nodes the pod may run, or nil.
func (s *Scheduler) StaticHome(w *model.Workload) *model.Object {
	for _, pool := range s.pools {
		if pool.Pool.Replicas != nil && s.Gives(w, pool) != No {
			return pool
		}
	}
	return nil
}

// Chosen returns the Fit of the pool that Karpenter would use, or false if none fits. The order of a pod's terms and
// preferences outranks that of the pools.
func Chosen(fits []Fit) (Fit, bool) {
	fitting := slices.DeleteFunc(slices.Clone(fits), func(f Fit) bool { return f.Verdict != Fits })
	if len(fitting) == 0 {
		return Fit{}, false
	}
	return slices.MinFunc(fitting, func(a, b Fit) int { return cmp.Compare(a.Relaxations, b.Relaxations) }), true
}

// Nearest returns the Fit, among some that are not empty, whose obstacles take the least change to remove.
func Nearest(w *model.Workload, fits []Fit) Fit {
	return slices.MinFunc(fits, func(a, b Fit) int {
		return cmp.Or(cmp.Compare(distanceOf(a.Reasons), distanceOf(b.Reasons)), cmp.Compare(w.PodsOn(b.Pool.Name), w.PodsOn(a.Pool.Name)))
	})
}

// WithoutUsage returns a scheduler that counts each pool's limits in full.
func (s *Scheduler) WithoutUsage() *Scheduler {
	if s.in.IgnoreUsage {
		return s
	}
	in := s.in
	in.IgnoreUsage = true
	return New(in)
}
