package workloads

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var noPool = &rule.Rule{
	Name: "workload-no-pool", Severity: finding.Warning, Harm: finding.PodsPending, Kinds: []string{rule.AnyWorkload},
	Summary: "No pool can launch a node for a workload that selects the pools' labels, is Pending, or runs on a pool's nodes.",
	Karpenter: "Its pods stay Pending, with an event that lists each pool's first objection, or with none. " +
		"Pods that run already stay where they are, and block their node's drift and consolidation.",
	Example: example.Replacing("team: ads", "team: shop",
		example.Class(), example.Pool("labels: {team: shop}"), example.Deployment(1, "nodeSelector: {team: ads}")),
	OnWorkload: onPods(checker.hasNoPool, checker.describeNoPool),
}

func (c checker) hasNoPool(w *model.Workload) bool {
	isOnItsWayOut := w.Successor != nil && c.Scheduler.Verdict(w.Successor) != scheduling.No
	if !c.dependsOnPools(w) || c.Scheduler.Verdict(w) != scheduling.No || isOnItsWayOut {
		return false
	}
	_, isAtLimit := c.onlyLimited(w)
	return !isAtLimit
}

// dependsOnPools reports whether nothing but a launch is likely to give the workload a node.
func (c checker) dependsOnPools(w *model.Workload) bool {
	if w.PendingPods() > 0 {
		return true
	}
	// Whoever lifts a gate may add to the pod, and the controller may be set to allocate devices.
	isBeyondUs := w.Pod.Gated || w.Pod.ClaimsDevices || w.Pod.NamesNode
	isServedElsewhere := w.Live != nil && w.Live.Elsewhere > 0
	isMeantForPools := w.PodsOnPools() > 0 || !isServedElsewhere && c.Scheduler.Aims(w) && !c.mayUseBuiltInPool(w)
	return isMeantForPools && !isBeyondUs && c.Scheduler.StaticHome(w) == nil
}

func (c checker) describeNoPool(affected group) rule.Fault {
	w := affected.speaker()
	nearest := scheduling.Nearest(w, c.Scheduler.Fits(w))
	first := nearest.FirstObstacle()

	message := "no pool fits this workload, so Karpenter launches no node for it"
	if running := affected.count((*model.Workload).PodsOnPools); running > 0 {
		message = fmt.Sprintf("no pool fits this workload, so Karpenter cannot replace the %s of its %s",
			text.Plural(running, "node", "nodes"), text.Count(running, "running pod"))
	}
	if arePending := affected.arePending(); arePending != "" {
		message = arePending + ", and no pool fits this workload"
	}
	f := rule.Fault{On: w.AtPod(cmp.Or(first.PodField, "spec")), Cause: message, Remedy: first.Remedy()}
	if first.Everywhere {
		everywhere := slices.DeleteFunc(slices.Clone(nearest.Reasons), func(r scheduling.Reason) bool { return !r.Everywhere })
		f.Cause += ". " + text.Capital(writeReasons(everywhere))
		return f
	}
	f.Cause += fmt.Sprintf(". The nearest is %s: %s", nearest.Pool.At("").Object(), writeReasons(nearest.Reasons))
	f.Related = []finding.Location{nearest.Pool.At(first.PoolField())}
	if len(c.World.Pools()) > 1 || len(nearest.Reasons) > 1 {
		f.Remedy += " " + seeExplain(w)
	}
	return f
}

// onlyLimited returns a pool that would fit the workload but for the nodes that it has already.
func (c checker) onlyLimited(w *model.Workload) (scheduling.Fit, bool) {
	isOther := func(reason scheduling.Reason) bool { return reason.Kind != scheduling.LimitReached }
	for _, pool := range c.Scheduler.Pools() {
		if c.World.UsedBy(pool) == nil {
			continue
		}
		if fit := c.Scheduler.Fit(w, pool); fit.Verdict == scheduling.No && !slices.ContainsFunc(fit.Reasons, isOther) {
			return fit, true
		}
	}
	return scheduling.Fit{}, false
}
