package validate

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Rule is one kind of finding, with its documentation.
type Rule struct {
	// Name is permanent.
	Name string
	// Severity is the gravest that the rule reports.
	Severity finding.Severity
	// Kinds is nil for a rule that is not about particular kinds.
	Kinds   []string
	Summary string
	// Karpenter says what happens without Plumbline.
	Karpenter string
	Example   Example

	// run is nil for a rule that a front end reports.
	run func(*pass)
}

var (
	allKinds         = []string{model.NodePool, model.NodeClaim, model.NodeOverlay}
	pools            = []string{model.NodePool}
	claims           = []string{model.NodeClaim}
	overlays         = []string{model.NodeOverlay}
	poolsAndClaims   = []string{model.NodePool, model.NodeClaim}
	poolsAndOverlays = []string{model.NodePool, model.NodeOverlay}
)

// Rules lists every rule in the order in which they run. Causes come before their effects.
func Rules() []Rule {
	return []Rule{
		fileUnreadable, noObjects, notChecked,
		apiNotServed, duplicateField, unknownField, keyNotAllowed, schemaViolation, annotationInvalid,

		invalidValue, runtimeInvalid, boundCrashes, requirementConflict, lookalikeKey, unknownValue, wrongUnit,
		zoneOutsideRegion, noInstanceType, minValues, excludedInstanceType, randomLabel,

		nodeClassKind, nodeClassMissing, nodeClassMismatch, nodeClaimUnbuildable, duration,
		budgetInvalid, budgetNeverLifts, budgetNoEffect, budgetOverrun, budgetGap,
		limit, staticLimit, startupTaint, loadBalancerLabel, featureGateOff,

		overlayCapacity, overlayPrice, overlayNoEffect, overlayContradictsPool, overlayNeedsLabel, overlayUnintendedMatch,
		overlayNoMatch, overlayCutOff, overlayTie,
		nodeClaimPoolMissing, nodeClaimPoolConflict, nodesReplaced,

		stripped, targetRefuses, targetPrunes, targetLacksKind, targetControllerRefuses,
		claimsNotChecked, claimsStuck, upgradePath, kubernetesVersion, releaseDrift, releaseAvoid, crdsOutOfStep,
	}
}

// Lookup returns the rule of that name.
func Lookup(name string) (Rule, error) {
	names := ruleNames()
	if at := slices.Index(names, name); at >= 0 {
		return Rules()[at], nil
	}
	return Rule{}, fmt.Errorf("there is no rule %s (see plumbline rules).%s", text.Quote(name), text.DidYouMean(name, names))
}

func ruleNames() (names []string) {
	for _, rule := range Rules() {
		names = append(names, rule.Name)
	}
	return names
}
