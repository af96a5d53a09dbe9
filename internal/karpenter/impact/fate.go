package impact

import (
	"cmp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/drift"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Outcome is what becomes of a stranded workload's running pods. New pods stay Pending in every case.
type Outcome int

// The outcomes.
const (
	// NotRunning: the workload has only Pending pods.
	NotRunning Outcome = iota
	// RunsOn: Karpenter keeps the nodes, drifted or not, until they expire.
	RunsOn
	// Killed: the pods resist eviction, and are deleted when the pool's terminationGracePeriod has passed.
	Killed
	// Replaced: a static pool replaces its drifted nodes without a look at where their pods can go.
	Replaced
	// Evicted: the nodes of a pool that is deleted, or scaled to zero, are drained all at once.
	Evicted
	// EvictedInPart: that drain stops at the PodDisruptionBudget, since no evicted pod comes back.
	EvictedInPart
	// HoldsNode: the pods resist eviction and nothing forces them, so the nodes hang in deletion.
	HoldsNode
)

// Fate is an Outcome, and how long it takes to come.
type Fate struct {
	Outcome Outcome
	// After is the pool's expireAfter for RunsOn, and its terminationGracePeriod for Killed and EvictedInPart.
	// It is as written, and may be empty.
	After string
}

// fate goes by the earlier pool, since nodes keep the expiry and the grace period with which they were launched.
func (a *analysis) fate(s Stranded) Fate {
	if a.InCluster() && s.Workload.PodsOnPools() == 0 {
		return Fate{Outcome: NotRunning}
	}
	host := a.hostOf(s)
	if host == nil {
		return Fate{Outcome: RunsOn}
	}
	now := a.After().Pool(host.Name)
	if now == nil && a.Orphans {
		return Fate{Outcome: RunsOn, After: host.Node.ExpireAfter}
	}
	grace := cmp.Or(host.Node.TerminationGracePeriod, host.Provider.Traits().DefaultGracePeriod)
	if now == nil || now.Pool.KeepsNoNodes() {
		return a.fateInDrain(s.Workload, grace)
	}
	resists := disruption.Protection(a.Workloads(), s.Workload) != ""
	isStatic := host.Pool.Replicas != nil
	overlooksThem := isStatic || disruption.IsOverlooked(a.Workloads(), s.Workload) && a.After().Release(host.Provider).Has(release.DriftSkipsBlockedPods)
	drifts := a.drifts(host, now)
	switch {
	case drifts && resists && grace != "" && overlooksThem:
		return Fate{Outcome: Killed, After: grace}
	case drifts && isStatic && !resists:
		return Fate{Outcome: Replaced}
	}
	return Fate{Outcome: RunsOn, After: host.Node.ExpireAfter}
}

// hostOf returns the pool that the pods run on, which need not be the one that fitted them: in a migration, they are
// still on a pool that has been tainted. It returns nil where that pool is gone already.
func (a *analysis) hostOf(s Stranded) *model.Object {
	if !a.InCluster() || s.Workload.PodsOn(s.Pool.Name) > 0 {
		return s.Pool
	}
	for _, pool := range a.Before.Pools() {
		if s.Workload.PodsOn(pool.Name) > 0 {
			return pool
		}
	}
	return nil
}

func (a *analysis) fateInDrain(w *model.Workload, grace string) Fate {
	resists := disruption.Protection(a.Workloads(), w) != ""
	limits := func(b *model.DisruptionBudget) bool { return !b.AlwaysAllows() }
	switch {
	case disruption.IsTolerant(w.Pod):
		return Fate{Outcome: Evicted}
	case resists && grace != "":
		return Fate{Outcome: Killed, After: grace}
	case resists:
		return Fate{Outcome: HoldsNode}
	case slices.ContainsFunc(a.Workloads().BudgetsOf(w), limits):
		return Fate{Outcome: EvictedInPart, After: grace}
	default:
		return Fate{Outcome: Evicted}
	}
}

func (a *analysis) drifts(before, after *model.Object) bool {
	if drift.Compare(before, after) != nil {
		return true
	}
	stored := a.Before.ClassOf(before)
	edited := a.After().ClassOf(after)
	if stored == nil || edited == nil || stored == edited {
		return false
	}
	changes := cloud.ClassChanges(stored, edited, a.After().Release(edited.Provider).ID)
	return len(changes) > 0 && changes[0].Effect >= classdrift.MayReplace
}
