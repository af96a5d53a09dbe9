package validate

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

var featureGateOff = Rule{
	Name: "feature-gate-off", Severity: finding.Warning, Kinds: poolsAndOverlays,
	Summary:   "The object needs a feature gate that the controller has off. The controller's Deployment must be in the cluster or the input.",
	Karpenter: "NodeOverlay and StaticCapacity are off by default. The objects are accepted, and do nothing.",
	Example:   example("NodeOverlay=false", "NodeOverlay=true", exampleController("1.14.1", "NodeOverlay=false"), exampleOverlay("deal", "priceAdjustment: -10%")),
	run: func(p *pass) {
		gate, field, consequence := "NodeOverlay", "spec", "this overlay is never applied"
		if p.Object.Pool != nil {
			if p.Object.Pool.Replicas == nil || p.provider == provider.AutoMode {
				return
			}
			gate, field, consequence = "StaticCapacity", "spec.replicas", "no nodes are launched for these replicas"
		}
		gates := p.World.Facts().FeatureGates
		if gates == nil {
			p.skip("the Karpenter controller cannot be seen")
			return
		}
		if on, known := gates[gate]; known && !on {
			p.report(fault{
				severity: finding.Warning, field: field, subject: "feature gate",
				message: fmt.Sprintf("the controller's %s feature gate is off, so %s.", gate, consequence),
				remedy:  fmt.Sprintf("Add %s=true to its FEATURE_GATES (settings.featureGates in the Helm chart).", gate),
			})
		}
	},
}
