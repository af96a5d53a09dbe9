package workloads

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var pending = &rule.Rule{
	Name: "workload-pending", Severity: finding.Note, Kinds: []string{rule.AnyWorkload},
	Summary:    "A workload has Pending pods although a pool fits it, or may.",
	Karpenter:  "It may be launching a node. Otherwise the cause is one that objects do not show, such as a quota, a lack of capacity in the cloud, or other pods.",
	Example:    example.Replacing(example.Unschedulable, "{phase: Running}", example.Class(), example.Pool(), example.Pod(example.Unschedulable)),
	OnWorkload: onPods(func(_ checker, w *model.Workload) bool { return w.PendingPods() > 0 }, checker.describePending),
}

func (c checker) describePending(affected group) rule.Fault {
	w := affected.speaker()
	fits := c.Scheduler.Fits(w)
	const remedy = "If it lasts, read the events of the pods and of the pool's NodeClaims."
	if chosen, found := scheduling.Chosen(fits); found {
		message := fmt.Sprintf("%s, although %s fits this workload, so a node may be on its way", affected.arePending(), chosen.Pool.At("").Object())
		return rule.Fault{On: w.AtPod("spec"), Cause: message, Remedy: remedy}
	}
	open := fits[slices.IndexFunc(fits, func(fit scheduling.Fit) bool { return fit.Verdict == scheduling.Unknown })]
	message := fmt.Sprintf("%s. %s may fit this workload: %s", affected.arePending(), open.Pool.At("").Object(), writeReasons(open.Reasons))
	return rule.Fault{On: w.AtPod("spec"), Cause: message, Remedy: remedy}
}
