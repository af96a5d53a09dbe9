package workloads

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var pending = &rule.Rule{
	Name: "workload-pending", Severity: finding.Warning, Kinds: []string{rule.AnyWorkload},
	Summary:    "A workload has Pending pods although a pool fits it, or may. It is a note for the first 15 minutes, and where their age is not known.",
	Karpenter:  "It may be launching a node. Otherwise the cause is one that objects do not show, such as a quota, a lack of capacity in the cloud, or other pods.",
	Example:    example.Replacing(example.Unschedulable, "{phase: Running}", example.Class(), example.Pool(), example.Pod(example.Unschedulable)),
	OnWorkload: onPods(func(_ checker, w *model.Workload) bool { return w.PendingPods() > 0 }, checker.describePending),
}

func (c checker) describePending(affected group) rule.Fault {
	w := affected.speaker()
	fits := c.Scheduler.Fits(w)
	const remedy = "If it lasts, read the events of the pods and of the pool's NodeClaims."
	if stuck := c.describeLongWait(affected, fits); stuck != nil {
		return *stuck
	}
	if chosen, found := scheduling.Chosen(fits); found {
		message := fmt.Sprintf("%s, although %s fits this workload, so a node may be on its way", affected.arePending(), chosen.Pool.At("").Object())
		return rule.Fault{Severity: finding.Note, On: w.AtPod("spec"), Cause: message, Remedy: remedy}
	}
	open := fits[slices.IndexFunc(fits, func(fit scheduling.Fit) bool { return fit.Verdict == scheduling.Unknown })]
	message := fmt.Sprintf("%s. %s may fit this workload: %s", affected.arePending(), open.Pool.At("").Object(), writeReasons(open.Reasons))
	return rule.Fault{Severity: finding.Note, On: w.AtPod("spec"), Cause: message, Remedy: remedy}
}

// describeLongWait returns nil unless the cluster's state shows that no node is on its way.
func (c checker) describeLongWait(affected group, fits []scheduling.Fit) *rule.Fault {
	w := affected.speaker()
	if chosen, found := scheduling.Chosen(fits); found {
		f := &rule.Fault{Severity: finding.Warning, On: w.AtPod("spec"), Consequence: rule.Effect("no node is on its way")}
		switch ready := chosen.Pool.Conditions().Get("Ready"); {
		case c.World.FactsFor(chosen.Pool.Provider).IsStopped:
			f.Cause, f.Remedy = affected.arePending()+", and Karpenter's Deployment has no replicas", "Scale it up."
			return f
		case ready.Status == "False" && !slices.ContainsFunc(fits, mayLaunch):
			f.Cause = fmt.Sprintf("%s, and %s, which fits them, is not Ready (%s)", affected.arePending(), chosen.Pool.At("").Object(), disruption.Quote(ready))
			f.Consequence, f.Remedy = rule.Effect("it launches no node for them"), "Mend what that condition names, in the pool or in its class."
			return f
		}
	}
	cluster := c.Cluster
	if cluster == nil {
		return nil
	}
	for _, n := range cluster.Nodes {
		if cluster.IsStuckStarting(n) && n.Pool != nil && c.Scheduler.Gives(w, n.Pool) != scheduling.No {
			cause := fmt.Sprintf("%s, and Karpenter may be counting on %s, which does not start", affected.arePending(), n.Claim.WorkloadRef)
			return &rule.Fault{Severity: finding.Note, On: w.AtPod("spec"), Cause: cause, Remedy: "See what claim-stuck says of that."}
		}
	}
	for _, pod := range cluster.Waiting() {
		isOwn := pod.Workload.Kind == w.Kind && pod.Workload.Name == w.Name && w.InNamespace(pod.Namespace)
		if isOwn && cluster.IsLongAgo(pod.Created) {
			cause := fmt.Sprintf("%s, for up to %s, although nothing known keeps a pool from fitting; kube-scheduler says: %s",
				affected.arePending(), cluster.Age(pod.Created), disruption.Quote(pod.Conditions.Get("PodScheduled")))
			return &rule.Fault{Severity: finding.Warning, On: w.AtPod("spec"), Cause: cause, Remedy: "Mend what that names, or else read Karpenter's log."}
		}
	}
	return nil
}

func mayLaunch(fit scheduling.Fit) bool {
	return fit.Verdict != scheduling.No && fit.Pool.Conditions().Get("Ready").Status != "False"
}
