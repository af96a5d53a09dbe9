package classes

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

const nodeClassMismatchName = "nodeclass-mismatch"

var nodeClassMismatch = &rule.Rule{
	Name: nodeClassMismatchName, Severity: finding.Warning, Kinds: poolsClaimsAndClasses,
	Summary: "The requirements ask for an operating system, a reservation, a zone or instance types that the NodeClass does not offer. " +
		"An edit of the class that brings this about is told too.",
	Karpenter: "The class's AMI family decides the operating system (Custom counts as linux), its selectors the reservations, and its subnets the zones. The pool stays Ready and is passed over.",
	Example:   example.Replacing("al2023@v20260101", "windows2022@latest", example.Class(), example.Pool(example.Entry(provider.OS, "In", "windows"))),
	Run: func(p *rule.Pass) {
		checkLinuxOnly(p)
		for _, u := range usesOf(p, nodeClassMismatchName) {
			if !reportUnmetOffer(u) {
				checkClassRunsTypes(u)
			}
		}
	},
}

// checkLinuxOnly needs no class, which on a managed service is seldom in the files.
func checkLinuxOnly(p *rule.Pass) {
	system := p.Object.Requirements.Get(provider.OS)
	if !p.Provider.Traits().LinuxOnly || p.Object.PoolOwned || system == nil || system.Set.Has("linux") {
		return
	}
	p.Report(rule.Fault{
		Severity: finding.Warning, Field: rule.Last(system).Field, Subject: rule.OnLabel(provider.OS),
		Cause:       fmt.Sprintf("%s %s cannot be met, since Karpenter launches only linux nodes on %s", provider.OS, rule.Conditions(system), p.Provider.Title()),
		Consequence: p.NeverWorks(), Remedy: "Allow linux, and run Windows pods on nodes that Karpenter does not manage.",
	})
}

func reportUnmetOffer(u use) bool {
	offers := supply.ClassOffers(u.Provider, u.Release, u.class)
	for i := range u.user.Requirements {
		c := &u.user.Requirements[i]
		offer := offers[c.Key]
		// On a write of the class, its status is still that of the earlier spec.
		if offer.Field == "" || offer.Possible.Overlaps(c.Set) || offer.FollowsStatus() && u.reviewsClass() {
			continue
		}
		u.report(rule.Fault{
			Severity: finding.Warning, Field: rule.Last(c).Field, Subject: rule.OnLabel(c.Key),
			Cause:       fmt.Sprintf("%s %s cannot be met, since %s", c.Key, rule.Conditions(c), offer.Why(u.Name(u.class))),
			Consequence: u.neverWorks(), Remedy: offer.Remedy + ", or change the requirement.",
		}, offer.Field)
		return true
	}
	return false
}

func checkClassRunsTypes(u use) {
	if u.Provider.Traits().Managed || !u.typesAreKnown() {
		return
	}
	types := u.types()
	for _, exclusion := range u.Supply(u.user).Sizer().Exclusions() {
		if types.Empty() || !types.Without(exclusion.Types).Empty() {
			continue
		}
		u.report(rule.Fault{
			Severity: finding.Warning, Field: u.user.NodeField("requirements"), Subject: anyInstanceType,
			Follows:     []rule.Subject{rule.OnLabel(provider.Arch)},
			Cause:       fmt.Sprintf("%s rules out every instance type that %s allows (%s)", u.Name(u.class), u.Name(u.user), exclusion.Why),
			Consequence: u.neverWorks(), Remedy: "Allow other instance types, or use another class.",
		}, "spec")
		return
	}
}
