package moves

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/wording"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// ClaimsStuck runs on a move.
var ClaimsStuck = &rule.Rule{
	Name: "claims-stuck", Severity: finding.Warning, Kinds: rule.Claims,
	Summary:   "A NodeClaim is refused by the release in use as well as by the target.",
	Karpenter: "The move does not cause this and does not cure it. Before Kubernetes 1.33 such a claim cannot finish terminating.",
	Example: example.Rerunning("preflight --from aws/1.0.8 --to aws/1.0.7", "preflight --from aws/1.0.8 --to aws/1.0.9",
		example.Claim("web", example.Entry("karpenter.k8s.aws/ec2nodeclass", "In", "main"))),
	Stage: rule.Move,
	Run: onMove(func(p *rule.Pass, m *objectMove) {
		for _, v := range m.after {
			if m.isOld(v) && v.Code != release.UnknownField {
				p.Report(rule.Fault{
					Field: v.Field, Cause: fmt.Sprintf("%s in %s, nor in %s", wording.Problem(p.Object, v), m.To.Name, m.From.Name),
					Consequence: rule.Effect(consequenceForClaim(p.Facts.Kubernetes)), Remedy: claimRemedy,
				})
			}
		}
	}),
}

const claimRemedy = "A claim cannot be edited: have it replaced before the move, or run plumbline rescue after it."

// The Kubernetes versions from which an invalid field that a write leaves alone is let through.
const (
	ratchetsUpdates = 30
	ratchetsStatus  = 33
)

func consequenceForClaim(kubernetes int) string {
	switch {
	case kubernetes == 0:
		return fmt.Sprintf("before Kubernetes 1.%d the claim gets stuck, unable to finish terminating", ratchetsStatus)
	case kubernetes < ratchetsUpdates:
		return fmt.Sprintf("on Kubernetes 1.%d the claim gets stuck: every write is refused, even the removal of its finalizer", kubernetes)
	case kubernetes < ratchetsStatus:
		return fmt.Sprintf("on Kubernetes 1.%d the claim gets stuck: status updates are refused, and termination needs one", kubernetes)
	}
	return fmt.Sprintf("on Kubernetes 1.%d the claim stays stored and can terminate, but could not be created again, as from a backup", kubernetes)
}
