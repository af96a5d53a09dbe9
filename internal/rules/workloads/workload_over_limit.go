package workloads

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var overLimit = &rule.Rule{
	Name: "workload-over-limit", Severity: finding.Warning, Harm: finding.PodsPending, Kinds: []string{rule.AnyWorkload, model.NodePool},
	Summary:   "A workload's replicas ask for more cpu or memory than the limits of all the pools that fit it add up to.",
	Karpenter: "It launches nodes up to the limits, and the other pods stay Pending.",
	Example: example.Replacing("cpu: 8}", "cpu: 800}", example.Class(), example.Pool("labels: {team: shop}", "limits: {cpu: 8}"),
		strings.Replace(example.Deployment(30, "nodeSelector: {team: shop}"), "image: shop", "image: shop, resources: {requests: {cpu: 1}}", 1)),
	Stage: rule.Impact, Run: onEdit(hasKnownReplicas, shortfallThrough),
	OnWorkload: onPods(func(c checker, w *model.Workload) bool { return c.shortfallOf(w) != "" }, func(c checker, affected group) rule.Fault {
		w := affected.speaker()
		return rule.Fault{
			On: w.AtPod("spec"), Cause: c.shortfallOf(w), Consequence: rule.Effect("some of its pods stay Pending"),
			Remedy: "Raise the limit, or lower the replicas or their requests.",
		}
	}),
}

// shortfallOf returns a clause, or "" where the limits may suffice.
func (c checker) shortfallOf(w *model.Workload) string {
	if !w.StatesReplicas || w.Replicas < 2 || w.PendingPods() > 0 || !c.dependsOnPools(w) {
		return ""
	}
	return shortfall(c.Scheduler, w)
}

func hasKnownReplicas(w *model.Workload) bool {
	return w.Replicas > 1 && (w.StatesReplicas || !w.IsDeclared()) && (w.Live == nil || w.Live.Elsewhere == 0)
}

// shortfallThrough returns one in which the pool's limits have a part. A nil pool stands for any.
func shortfallThrough(s *scheduling.Scheduler, w *model.Workload, pool *model.Object) rule.Fault {
	if pool != nil && (pool.Pool.Limits == nil || s.Gives(w, pool) == scheduling.No) {
		return rule.Fault{}
	}
	return rule.Fault{
		Field: "spec.limits", Cause: shortfall(s, w), Consequence: rule.Effect("some new pods stay Pending unless other nodes take them"),
		Remedy: "Raise the limit, or lower the replicas or their requests.",
	}
}

func shortfall(s *scheduling.Scheduler, w *model.Workload) string {
	for _, resource := range []string{"cpu", "memory"} {
		needed := w.Pod.Requests[resource] * int64(w.Replicas)
		if room := limitsFor(s, w, resource, needed); room > 0 && room < needed {
			return fmt.Sprintf("its %d replicas ask for %s, and the limits of the pools that fit it add up to %s",
				w.Replicas, scheduling.Describe(resource, needed), scheduling.WriteAmount(resource, room))
		}
	}
	return ""
}

// limitsFor stops counting once there is enough.
func limitsFor(s *scheduling.Scheduler, w *model.Workload, resource string, enough int64) (room int64) {
	for _, pool := range s.Pools() {
		if room >= enough || s.Gives(w, pool) == scheduling.No {
			continue
		}
		limit, isSet := pool.Pool.Limits[resource].Thousandths()
		if !isSet {
			return enough
		}
		room += limit
	}
	return room
}
