// Package impact works out which workloads a change leaves without a pool, and what then happens to their pods.
package impact

import (
	"cmp"
	"context"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Change compares two states. It works only when it is asked, remembers its work, and is not safe for concurrent use.
type Change struct {
	Before *model.World
	// Written and Removed are the pools, overlays and classes that may differ afterwards.
	Written, Removed []*model.Object
	// Orphans is true where a removed pool leaves its nodes behind.
	Orphans bool
	// World is that after the change. If it is nil, it is made from the others when it is needed.
	World *model.World
	// Scheduler makes one that counts each pool's limits in full.
	Scheduler func(*model.World) *scheduling.Scheduler
	// Context ends the work. The answers are then incomplete.
	Context context.Context

	stranded []Stranded
	analysed bool
}

// After returns the world after the change.
func (c *Change) After() *model.World {
	if c.World == nil {
		c.World = c.Before.Changed(c.Written, c.Removed)
	}
	return c.World
}

// Workloads returns those after the change, or nil if they were not read.
func (c *Change) Workloads() *model.Workloads { return cmp.Or(c.World, c.Before).Workloads() }

// InCluster reports whether the workloads are a cluster's pods, so that it is known where they run.
func (c *Change) InCluster() bool { return c.Workloads().Listed(model.PodKind) }

// Stranded is a workload that some pool fitted before the change, and that none fits after it.
type Stranded struct {
	Workload *model.Workload
	// Pods counts the live ones that are stranded. In a rollout, or with volumes in several zones, the Workload has only some.
	Pods int
	// Pool is one that fitted it, as that was before the change.
	Pool *model.Object
	// Culprit is the written or removed object that does it. It is nil where the workload itself, or a DaemonSet, has changed.
	Culprit *model.Object
	// Obstacle is what now stands between the workload and that pool. It is nil where the pool is gone.
	Obstacle *scheduling.Reason
	Fate     disruption.Fate
}

// StrandedBy returns the workloads that the object strands or, for nil, those that no pool, overlay or class does.
func (c *Change) StrandedBy(culprit *model.Object) []Stranded {
	return slices.DeleteFunc(slices.Clone(c.all()), func(s Stranded) bool { return s.Culprit != culprit })
}

// StrandingOf returns how the change strands a workload, if it does.
func (c *Change) StrandingOf(workload model.WorkloadRef) (Stranded, bool) {
	at, isFound := slices.BinarySearchFunc(c.all(), workload, func(s Stranded, ref model.WorkloadRef) int { return s.Workload.Compare(ref) })
	if !isFound {
		return Stranded{}, false
	}
	return c.all()[at], true
}

// HoldsNodesOf reports whether stranded pods keep Karpenter from replacing some of the pool's drifted nodes.
func (c *Change) HoldsNodesOf(pool string) bool {
	return slices.ContainsFunc(c.all(), func(s Stranded) bool {
		runsThere := s.Workload.PodsOn(pool) > 0 || s.Pool.Name == pool && !c.InCluster()
		return runsThere && s.Fate.Outcome == disruption.RunsOn
	})
}

func (c *Change) all() []Stranded {
	if !c.analysed {
		c.stranded = c.analyse()
		c.analysed = true
	}
	return c.stranded
}

// Alone returns the change in which only one of the objects is written or removed, and the workloads are as they were.
func (c *Change) Alone(o *model.Object) *Change {
	alone := &Change{Before: c.Before, Written: []*model.Object{o}, Scheduler: c.Scheduler, Context: c.Context}
	if slices.Contains(c.Removed, o) {
		alone.Written, alone.Removed = nil, alone.Written
	}
	return alone
}

// Keeps reports whether a workload of that name is there after the change.
func (c *Change) Keeps(workload model.WorkloadRef) bool {
	_, isFound := slices.BinarySearchFunc(c.Workloads().All(), workload, func(w *model.Workload, ref model.WorkloadRef) int { return w.Compare(ref) })
	return isFound
}
