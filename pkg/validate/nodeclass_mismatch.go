package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

var nodeClassMismatch = Rule{
	Name: "nodeclass-mismatch", Severity: finding.Warning, Kinds: poolsAndClaims,
	Summary:   "The requirements ask for an operating system, a reservation or a zone that the NodeClass does not offer.",
	Karpenter: "The class's AMI family decides the operating system (Custom counts as linux), its selectors the reservations, and its subnets the zones. The pool stays Ready and is passed over.",
	Example:   example("al2023", "windows2022", exampleClass(), examplePool(entry(provider.OS, "In", "windows"))),
	run: func(p *pass) {
		if p.Object.PoolOwned || p.provider == provider.Core {
			return
		}
		kind := p.Object.Node.ClassRef.GroupKind()
		class := p.World.Get(kind, p.Object.Node.ClassRef.Name)
		if class == nil {
			p.skip("the NodeClass is not in the input")
			return
		}
		for _, offer := range offersOf(class) {
			c := p.Object.Requirements.Get(offer.key)
			// A class with reservations launches nodes outside them too, which lack the label.
			lacking := offer.values == nil || offer.key == reservationID
			if c == nil || slices.ContainsFunc(offer.values, c.Set.Has) || lacking && c.Set.MayBeAbsent() {
				continue
			}
			p.report(fault{
				severity: finding.Warning, field: last(c).Field, subject: c.Key, other: &kind, related: []finding.Location{class.At(offer.field)},
				message: fmt.Sprintf("%s %s cannot be met, since %s %s, so %s.", c.Key, conditions(c), class.At("").Object(), offer.because, p.neverWorks()),
				remedy:  offer.remedy,
			})
			return
		}
	},
}

const reservationID = "karpenter.k8s.aws/capacity-reservation-id"

// offer is all the values of a label that a class can give its nodes. Without values, they lack the label.
type offer struct {
	key                    string
	values                 []string
	field, because, remedy string
}

func offersOf(o *model.Object) (offers []offer) {
	class := o.Class
	const otherImage = "Use a class with another image family, or change the requirement."
	family := "has the image family " + class.ImageFamily
	switch year, windows := strings.CutPrefix(class.ImageFamily, "windows"); {
	case windows:
		offers = append(offers,
			offer{provider.OS, []string{"windows"}, "spec", family, otherImage},
			offer{provider.Arch, []string{"amd64"}, "spec", family + ", which runs on amd64 only", otherImage})
		if build := map[string]string{"2019": "10.0.17763", "2022": "10.0.20348", "2025": "10.0.26100"}[year]; build != "" && o.Provider == provider.AWS {
			offers = append(offers, offer{provider.WindowsBuild, []string{build}, "spec", family + ", which is build " + build, otherImage})
		}
	case o.Provider == provider.AutoMode:
		offers = append(offers, offer{provider.OS, []string{"linux"}, "spec", "is for EKS Auto Mode, which runs linux only", "Remove the requirement."})
	case class.ImageFamily != "":
		offers = append(offers,
			offer{provider.OS, []string{"linux"}, "spec", family + ", which counts as linux", otherImage},
			offer{provider.WindowsBuild, nil, "spec", family + ", which counts as linux", otherImage})
	}
	if o.Provider == provider.AWS && !class.SelectsReservations {
		because, remedy := "selects no capacity reservation", "Add capacityReservationSelectorTerms to the class, or allow other capacity."
		offers = append(offers,
			offer{provider.CapacityType, []string{"on-demand", "spot"}, "spec", because, remedy},
			offer{reservationID, nil, "spec", because, remedy},
			offer{"karpenter.k8s.aws/capacity-reservation-type", nil, "spec", because, remedy})
	}
	listed := func(key, field, what string, values []string, remedy string) {
		if values = slices.Compact(slices.Sorted(slices.Values(values))); len(values) > 0 && values[0] != "" {
			offers = append(offers, offer{key, values, field, "has " + what + " " + text.And(values) + " only", remedy})
		}
	}
	const addSubnet = "Select a subnet there in the class, or allow one of those zones."
	listed(provider.Zone, "status.subnets", "subnets in", class.Zones, addSubnet)
	listed(provider.ZoneID, "status.subnets", "subnets in", class.ZoneIDs, addSubnet)
	listed(reservationID, "status.capacityReservations", "the reservations", class.Reservations, "Select the reservation in the class, or correct the id.")
	return offers
}
