package moves

import (
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// CRDsOutOfStep is reported by plumbline preflight.
var CRDsOutOfStep = &rule.Rule{
	Name: "crds-out-of-step", Severity: finding.Warning,
	Summary:   "The installed CRDs are not those of the running controller.",
	Karpenter: "Helm does not upgrade the CRDs of the karpenter chart. A controller that is newer than its CRDs writes claims that they refuse, and launches nothing.",
	Example: example.Replacing("1.2.1", "1.0.8", example.Controller("1.2.1", "SpotToSpotConsolidation=false"), example.Pool()).
		Under("preflight --crds-of aws/1.0.8 --to aws/1.2.3"),
}
