package disruption

import (
	"cmp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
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

// Edit is what a change does to the pool on whose nodes some pods run.
type Edit struct {
	// After is nil where the pool is deleted.
	Before, After *model.Object
	// Orphans is true where a deleted pool leaves its nodes behind.
	Drifts, Orphans bool
	Release         release.Release
}

// GracePeriod returns the terminationGracePeriod with which a pool launches nodes, or "".
func GracePeriod(pool *model.Object) string {
	return cmp.Or(pool.Node.TerminationGracePeriod, pool.Provider.Traits().DefaultGracePeriod)
}

// FateOf is for a workload that no pool fits afterwards. It goes by the earlier pool, since nodes keep the expiry and the
// grace period with which they were launched.
func (e Edit) FateOf(workloads *model.Workloads, w *model.Workload) Fate {
	runsOn := Fate{Outcome: RunsOn, After: e.Before.Node.ExpireAfter}
	grace := GracePeriod(e.Before)
	switch {
	case e.After == nil && e.Orphans:
		return runsOn
	case e.After == nil || e.After.Pool.KeepsNoNodes():
		return fateInDrain(workloads, w, grace)
	}
	resists := Protection(workloads, w) != ""
	isStatic := e.Before.Pool.Replicas != nil
	overlooksThem := isStatic || isOverlooked(workloads, w) && e.Release.Has(release.DriftSkipsBlockedPods)
	switch {
	case e.Drifts && resists && grace != "" && overlooksThem:
		return Fate{Outcome: Killed, After: grace}
	case e.Drifts && isStatic && !resists:
		return Fate{Outcome: Replaced}
	}
	return runsOn
}

func fateInDrain(workloads *model.Workloads, w *model.Workload, grace string) Fate {
	resists := Protection(workloads, w) != ""
	limits := func(b *model.DisruptionBudget) bool { return !b.AlwaysAllows() }
	switch {
	case isTolerant(w.Pod):
		return Fate{Outcome: Evicted}
	case resists && grace != "":
		return Fate{Outcome: Killed, After: grace}
	case resists:
		return Fate{Outcome: HoldsNode}
	case slices.ContainsFunc(workloads.BudgetsOf(w), limits):
		return Fate{Outcome: EvictedInPart, After: grace}
	}
	return Fate{Outcome: Evicted}
}

// HoldsRoll returns what in a pool's own spec lets none of its drifted nodes go, or nil.
func HoldsRoll(pool *model.Object, facts model.Facts) *Blocker {
	name := pool.At("").Object()
	limit, hasLimit := pool.Pool.Limits["nodes"].Value()
	isFull := pool.Pool.Replicas != nil && hasLimit && limit <= float64(*pool.Pool.Replicas)
	// A budget that cannot be read may be a placeholder.
	if budgets := budget.Of(pool.Pool); !budgets.Broken() && budgets.NeverAllow(budget.Drifted) {
		return &Blocker{Cause: "the budgets of " + name + " allow no node to go as Drifted", Remedy: "Raise that budget when the roll should start."}
	}
	if isFull && !controller.IsOn(facts, controller.TerminateFirstDrift) {
		return &Blocker{Cause: "limits.nodes of " + name + " leaves no room for a replacement", Remedy: "Raise limits.nodes above replicas."}
	}
	return nil
}
