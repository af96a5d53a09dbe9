package workloads

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

var spreadStalls = &rule.Rule{
	Name: "spread-stalls", Severity: finding.Warning, Harm: finding.PodsPending, Kinds: []string{rule.AnyWorkload, model.NodePool},
	Summary:   "A hard spread over zones counts a zone in which no pool fits the workload, or demands more zones than there are.",
	Karpenter: "It takes the zones of all pools, not of those that fit the pod. The empty zone holds the others at maxSkew, and further replicas stay Pending.",
	Example: example.Replacing("whenUnsatisfiable: DoNotSchedule", "whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor", example.Class(),
		example.Pool(example.Entry(provider.Zone, "In", "us-east-1a, us-east-1b")),
		example.PoolWith("name: batch", "taints: [{key: batch, effect: NoSchedule}]", example.Entry(provider.Zone, "In", "us-east-1c")),
		example.Deployment(6, "topologySpreadConstraints:",
			"- {topologyKey: "+provider.Zone+", maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: shop}}}")),
	OnWorkload: onPods(checker.stalls, checker.describeStall),
	Stage:      rule.Impact, Run: onEdit(func(w *model.Workload) bool { return w.Pod.Spreads != nil && w.Replicas > 1 }, stallThrough),
}

// stalls leaves out a workload whose pods all run: other nodes must have filled the zone.
func (c checker) stalls(w *model.Workload) bool {
	allRun := w.Live != nil && w.PendingPods() == 0 && w.PodsOnPools()+w.Live.Elsewhere >= w.Replicas
	return !allRun && len(c.Scheduler.Stalls(w)) > 0
}

func (c checker) describeStall(affected group) rule.Fault {
	w := affected.speaker()
	stall := c.Scheduler.Stalls(w)[0]
	message := stall.String()
	if arePending := affected.arePending(); arePending != "" {
		message = fmt.Sprintf("%s: %s", arePending, stall)
	}
	f := rule.Fault{On: w.AtPod(stall.Spread.Field), Cause: message, Remedy: stall.Remedy()}
	for _, other := range stall.Others {
		f.Related = append(f.Related, other.At(other.NodeField("requirements")))
	}
	return f
}

// stallThrough returns a stall in which the pool has a part. A nil pool stands for any.
func stallThrough(s *scheduling.Scheduler, w *model.Workload, pool *model.Object) rule.Fault {
	for _, stall := range s.Stalls(w) {
		if pool == nil || slices.Contains(stall.Fitting, pool) || slices.Contains(stall.Others, pool) {
			return rule.Fault{Field: "spec.template.spec.requirements", Subject: rule.OnField("spreads"), Cause: stall.String(), Remedy: stall.Remedy()}
		}
	}
	return rule.Fault{}
}
