package moves

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// KubernetesVersion runs on a move.
var KubernetesVersion = &rule.Rule{
	Name: "kubernetes-version", Severity: finding.Warning,
	Summary:   "Upstream does not support the target release on this version of Kubernetes.",
	Karpenter: "The controller starts, but the combination is untested. Only the AWS provider's matrix is known.",
	Example:   example.Rerunning("preflight --kubernetes 1.34 --from aws/1.6.8 --to aws/1.5.4", "preflight --kubernetes 1.34 --from aws/1.6.8 --to aws/1.6.6", example.Pool()),
	Stage:     rule.Move, OnWorld: onWholeMove(checkKubernetes),
}

func checkKubernetes(p *rule.WorldPass, move Move) {
	to := move.To
	minor := p.World.Facts().Kubernetes
	supports := func(candidate release.Release) bool {
		return candidate.Behaviour.OldestKubernetes <= minor && minor <= candidate.Behaviour.NewestKubernetes
	}
	switch {
	case !to.IsKnown():
		p.Skip(onlyCRDsKnown(to))
	case minor == 0:
		p.Skip("the Kubernetes version is not known: name it with --kubernetes")
	case to.Behaviour.NewestKubernetes == 0:
		p.CannotTell("the provider's supported versions are not known")
	case !supports(to.Release):
		remedy := fmt.Sprintf("Choose a release that supports Kubernetes 1.%d; this Plumbline knows none.", minor)
		if fitting := release.Spans(to.ID.Provider, supports); fitting != "" {
			remedy = fmt.Sprintf("Choose a release that supports Kubernetes 1.%d: %s.", minor, fitting)
		}
		cause := fmt.Sprintf("%s does not support Kubernetes 1.%d, only 1.%d to 1.%d", to.Name, minor, to.Behaviour.OldestKubernetes, to.Behaviour.NewestKubernetes)
		p.Report(rule.Fault{Cause: cause, Remedy: remedy})
	}
}
