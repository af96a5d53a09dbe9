package workloads

import (
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var podRequestsUnseen = &rule.Rule{
	Name: "pod-requests-unseen", Severity: finding.Warning, Harm: finding.PodsPending, Kinds: []string{rule.AnyWorkload},
	Summary:   "A pod states its requests in spec.resources, and the release is before 1.8.",
	Karpenter: "It adds up only the containers, and launches nodes that kube-scheduler finds too small.",
	Example: example.Rerunning("check --release 1.7.4", "check --release 1.8.6", example.Class(), example.Pool("labels: {team: shop}"),
		example.Deployment(1, "nodeSelector: {team: shop}", "resources: {requests: {cpu: 2}}")),
	OnWorkload: onPods(checker.hidesRequests, func(_ checker, affected group) rule.Fault {
		return rule.Fault{
			On: affected.speaker().AtPod("spec.resources"), Cause: "before 1.8 Karpenter does not see the pod's spec.resources, only its containers' requests",
			Consequence: rule.Effect("it can launch nodes that are too small, and the pods stay Pending"), Remedy: "Put the requests on the containers, or upgrade Karpenter.",
		}
	}),
}

func (c checker) hidesRequests(w *model.Workload) bool {
	if maps.Equal(w.Pod.Requests, w.Pod.ContainerRequests) || !c.dependsOnPools(w) {
		return false
	}
	return slices.ContainsFunc(c.Scheduler.Pools(), func(pool *model.Object) bool {
		return !c.World.Release(pool.Provider).Has(release.ReadsPodResources) && c.Scheduler.Fit(w, pool).Verdict != scheduling.No
	})
}
