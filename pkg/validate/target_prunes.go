package validate

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var targetPrunes = Rule{
	Name: "target-prunes", Severity: finding.Error,
	Summary:   "The target release's CRD lacks a field. It is an error in preflight where the field can never be put back, and otherwise a warning.",
	Karpenter: "The first write after the move, even to the status, drops the field without a word. A pool that has lost its replicas cannot be made static again.",
	Example:   example("  replicas: 3\n", "", examplePool("replicas: 3")).under("preflight --from aws/1.8.6 --to aws/1.7.4"),
	run: func(p *pass) {
		for _, v := range p.targetViolations() {
			if v.Code == release.UnknownField {
				p.report(fault{
					severity: finding.Warning, field: v.Field, subject: "target " + v.Field, remedy: "Do without it until the move is done.",
					message: fmt.Sprintf("the target release %s has no field %s, so it would be dropped after a move there.", p.Target.ID, v.Value),
				})
			}
		}
	},
}
