package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var startupTaint = Rule{
	Name: "startup-taint", Severity: finding.Warning, Kinds: poolsAndClaims,
	Summary:   "A startup taint that nothing removes, or an agent's startup taint among the permanent ones.",
	Karpenter: "Karpenter schedules as if startup taints were gone, and waits for that to call a node initialized. If one stays, the pods stay pending and the node is never consolidated.",
	Example:   example("startupTaints", "taints", examplePool("startupTaints: [{key: nvidia.com/gpu, effect: NoSchedule}]")),
	run: func(p *pass) {
		permanent := []string{"nvidia.com/gpu", "amd.com/gpu", "aws.amazon.com/neuron", "CriticalAddonsOnly", "dedicated", "kubernetes.azure.com/scalesetpriority"}
		for field, taint := range p.taints {
			startup := strings.Contains(field, "startupTaints")
			f := fault{
				severity: finding.Warning, field: field, subject: "taint " + taint.Key,
				message: fmt.Sprintf("nothing is known to remove the startup taint %s:%s, so nodes never initialize.", taint.Key, taint.Effect),
			}
			switch {
			case startup && taint.Key == "karpenter.sh/unregistered" && taint.Effect != "NoExecute":
				f.remedy = "Remove it: Karpenter adds and removes the NoExecute form itself."
			case startup && taint.Key == "karpenter.sh/disrupted":
				f.remedy = "Remove it: Karpenter sets this taint on the nodes that it is about to drain."
			case startup && slices.Contains(permanent, taint.Key):
				f.remedy = "Move it to taints, where Karpenter expects pods to tolerate it."
			case !startup && strings.HasSuffix(taint.Key, "/agent-not-ready"):
				f.message = fmt.Sprintf("an agent removes %s, but under taints Karpenter takes it for permanent, so it launches nodes only for pods that tolerate it.", taint.Key)
				f.remedy = "Move it to startupTaints."
			default:
				continue
			}
			p.report(f)
		}
	},
}
