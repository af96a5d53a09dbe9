package nodes

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var daemonSetPending = &rule.Rule{
	Name: "daemonset-pending", Severity: finding.Warning, Harm: finding.PodsPending,
	Summary:   "A DaemonSet's pod has been Pending as unschedulable for over 15 minutes.",
	Karpenter: "It leaves room for DaemonSets when it launches a node, but launches and resizes none for them later.",
	Example: example.Replacing("reason: Unschedulable", "reason: Scheduled", example.Class(), example.Pool(), example.Running("Ready", "", "True"),
		example.WaitingDaemonPod()),
	OnWorld: onCluster(func(p *rule.WorldPass, c *disruption.Cluster) {
		isTold := map[model.WorkloadRef]bool{}
		for _, pod := range c.Waiting() {
			owner := pod.Workload.WorkloadRef
			if owner.Kind != model.DaemonSetKind || isTold[owner] || !c.IsLongAgo(pod.Created) {
				continue
			}
			isTold[owner] = true
			p.Report(rule.Fault{
				Severity: finding.Warning, On: pod.At(), Subject: rule.OnField(owner.String()),
				Cause:       fmt.Sprintf("this pod of %s has been Pending for %s (%s)", owner, c.Age(pod.Created), disruption.Quote(pod.Conditions.Get("PodScheduled"))),
				Consequence: rule.Effect("its node runs without it: Karpenter launches nothing for a DaemonSet"),
				Remedy:      "If the node is full, give the DaemonSet a higher priority.",
			})
		}
	}),
}
