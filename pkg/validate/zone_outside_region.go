package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

var zoneOutsideRegion = Rule{
	Name: "zone-outside-region", Severity: finding.Warning, Kinds: allKinds,
	Summary:   "None of the listed zones is in a listed region. On AWS and Azure, a zone's name starts with its region's.",
	Karpenter: "No offering has both labels. The pool stays Ready and is passed over.",
	Example:   example("eu-west-2a", "eu-west-1a", examplePool(entry(provider.Region, "In", "eu-west-1"), entry(provider.Zone, "In", "eu-west-2a"))),
	run: func(p *pass) {
		regions, _ := p.Object.Requirements.Set(provider.Region).Values()
		zones, _ := p.Object.Requirements.Set(provider.Zone).Values()
		if p.provider == provider.Core || len(regions) == 0 || len(zones) == 0 {
			return
		}
		inRegion := func(zone string) bool {
			const azureWithoutZone = "0"
			return zone == azureWithoutZone || slices.ContainsFunc(regions, func(region string) bool { return strings.HasPrefix(zone, region) })
		}
		if slices.ContainsFunc(zones, inRegion) {
			return
		}
		zone, region := last(p.Object.Requirements.Get(provider.Zone)), last(p.Object.Requirements.Get(provider.Region))
		p.report(fault{
			severity: finding.Warning, field: zone.Field, subject: provider.Zone, follows: []string{provider.Region}, related: []finding.Location{p.Object.At(region.Field)},
			message: fmt.Sprintf("%s names no zone of the region %s at %s, so %s.", zone, text.Or(regions), short(region.Field), p.neverWorks()),
			remedy:  "List zones of the cluster's region, or correct the region.",
		})
	},
}
