package workloads

import (
	"cmp"
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var atLimit = &rule.Rule{
	Name: "workload-at-limit", Severity: finding.Warning, Harm: finding.PodsPending, Kinds: []string{rule.AnyWorkload},
	Summary:   "A workload needs a new node, and the status of each pool that fits it shows too little left of a limit.",
	Karpenter: "It launches a type only if the whole of its capacity is within what the limit leaves. The pods stay Pending until nodes go away.",
	Example: example.Replacing("cpu: 64", "cpu: 128", example.Class(),
		example.Deployment(1, "nodeSelector: {karpenter.sh/nodepool: web}", "containers: [{name: app, image: shop, resources: {requests: {cpu: 12}}}]"),
		example.Pool("limits: {cpu: 64}")+"status:\n  resources: {cpu: \"60\"}\n"),
	OnWorkload: onPods(checker.waitsForLimit, checker.describeLimit),
}

// waitsForLimit leaves out a workload whose pods all run, since a full pool is no fault.
func (c checker) waitsForLimit(w *model.Workload) bool {
	needsNode := w.PendingPods() > 0 || w.Live == nil && c.dependsOnPools(w)
	return needsNode && c.Scheduler.Verdict(w) == scheduling.No
}

func (c checker) describeLimit(affected group) rule.Fault {
	w := affected.speaker()
	fit, _ := c.onlyLimited(w)
	first := fit.Reasons[0]
	message := fmt.Sprintf("%s. %s would fit, but %s",
		cmp.Or(affected.arePending(), "no node can be launched for this workload now"), fit.Pool.At("").Object(), writeReasons(fit.Reasons))
	f := rule.Fault{On: w.AtPod("spec"), Cause: message, Remedy: first.Remedy()}
	f.Related = []finding.Location{fit.Pool.At(first.PoolField())}
	return f
}
