// Package moves holds the rules on a move to another release.
package moves

import "github.com/plumbline-k8s/plumbline/internal/rules/rule"

// Rules lists the rules of this package.
func Rules() []*rule.Rule {
	return []*rule.Rule{
		TargetRefuses, TargetPrunes, TargetLacksKind, ClaimsStuck, Stripped, UpgradePath, CRDsOutOfStep,
		ReleaseAvoid, KubernetesVersion, ClaimsNotChecked, ReleaseDrift, TargetControllerRefuses,
	}
}
