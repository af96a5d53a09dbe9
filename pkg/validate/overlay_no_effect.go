package validate

import (
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var overlayNoEffect = Rule{
	Name: "overlay-no-effect", Severity: finding.Warning, Kinds: overlays,
	Summary:   "The overlay changes neither price nor capacity.",
	Karpenter: "The overlay is Ready and does nothing. An adjustment of zero with a weight is taken as meant: it shields offerings from lighter overlays.",
	Example:   example("weight: 10", "priceAdjustment: -10%", exampleOverlay("deal", "weight: 10")),
	run: func(p *pass) {
		o := p.Object.Overlay
		idle := !o.SetsPrice() || o.Price == "" && p.Object.Weight == 0 && strings.Trim(o.PriceAdjustment, "+-0.%") == ""
		if idle && len(o.Capacity) == 0 && len(p.Violations) == 0 && !p.Object.Unresolved {
			p.report(fault{
				severity: finding.Warning, field: "spec",
				message: "this overlay changes neither price nor capacity, so it has no effect.", remedy: "Set price, priceAdjustment or capacity.",
			})
		}
	},
}
