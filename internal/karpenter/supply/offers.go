package supply

import (
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Offer is what a class's nodes can have for a well-known label that does not follow from the instance type.
type Offer struct {
	// Possible is all that the label can be, and Sure what it is known that it can be.
	Possible, Sure requirement.Set
	// Because is a clause that says why no more is possible, or why no more is sure. Where the class decides, Field is
	// where, and the clause lacks its subject, which is the class.
	Because, Field string
	// Remedy is a change to the class, if one helps.
	Remedy string
}

// Why is Because as a whole clause.
func (o Offer) Why(class string) string {
	if o.Field == "" {
		return o.Because
	}
	return class + " " + o.Because
}

// FollowsStatus reports whether the offer rests on the class's status, and not on its spec.
func (o Offer) FollowsStatus() bool { return strings.HasPrefix(o.Field, "status.") }

// Offers holds a class's offers by label key.
type Offers map[string]Offer

var (
	absent   = requirement.Entry{Operator: requirement.DoesNotExist}.Set()
	present  = requirement.Entry{Operator: requirement.Exists}.Set()
	anything = requirement.Entry{Operator: requirement.NotIn}.Set()
)

func only(set requirement.Set, because string) Offer {
	return Offer{Possible: set, Sure: set, Because: because}
}

func byClass(set requirement.Set, field, because, remedy string) Offer {
	return Offer{Possible: set, Sure: set, Field: field, Because: because, Remedy: remedy}
}

// OffersOf returns what the nodes of a class can have. The class may be nil. What nothing restricts, such as the zones of a
// class that has no status, is taken to be offered.
func OffersOf(id provider.ID, running release.Release, class *model.Object) Offers {
	offers := Offers{}
	for _, key := range id.Keys() {
		label, _ := id.Label(key)
		switch {
		case label.Source == provider.Hardware, label.Source == provider.ClassName, running.Behaviour.LacksLabel(key):
		case label.Optional && label.Source == provider.Offering && !label.Closed:
			offers[key] = Offer{Possible: anything, Sure: absent, Because: "it is not known where the cloud offers that"}
		case label.Optional:
		case label.Closed && id.IsKnown():
			offers[key] = only(requirement.OneOf(label.Values...), "that label is always "+text.Or(label.Values))
		default:
			offers[key] = only(present, "every node has that label")
		}
	}
	maps.Copy(offers, ClassOffers(id, running, class))
	return offers
}

// ClassOffers returns those of the offers that turn on the class.
func ClassOffers(id provider.ID, running release.Release, class *model.Object) Offers {
	offers := Offers{}
	if id.IsKnown() {
		offers.addSystem(id, class)
		offers.addReservations(id, class)
	}
	if class != nil {
		offers.addZones(provider.Zone, class.Class.Zones)
		offers.addZones(provider.ZoneID, class.Class.ZoneIDs)
	}
	maps.DeleteFunc(offers, func(key string, _ Offer) bool { return running.Behaviour.LacksLabel(key) })
	return offers
}

// System returns the operating system of a class's nodes, or "" if that is not known. The class may be nil.
func System(id provider.ID, class *model.Object) string {
	switch {
	case id.Traits().LinuxOnly:
		return "linux"
	case class == nil || class.Class.ImageFamily == "" || !id.IsKnown():
		return ""
	case strings.HasPrefix(class.Class.ImageFamily, "windows"):
		return "windows"
	}
	return "linux"
}

func (offers Offers) addSystem(id provider.ID, class *model.Object) {
	const otherImage = "Give these nodes a pool whose class has another image family"
	traits := id.Traits()
	linux := requirement.OneOf("linux")
	family := ""
	if class != nil {
		family = class.Class.ImageFamily
	}
	hasFamily := "has the image family " + family
	switch system := System(id, class); {
	case traits.LinuxOnly:
		offers[provider.OS] = only(linux, "Karpenter launches only linux nodes on "+id.Title())
		if name := traits.Images.Values[family]; name != "" {
			offers[traits.Images.Key] = byClass(requirement.OneOf(name), "spec", hasFamily, otherImage)
		}
		offers.addFIPS(traits.FIPSKey, class)
	case system == "":
		const because = "the image family of the pool's NodeClass is not known"
		offers[provider.OS] = Offer{Possible: requirement.OneOf("linux", "windows"), Sure: linux, Because: because}
		offers[provider.WindowsBuild] = Offer{Possible: anything, Sure: absent, Because: because}
	case system == "windows":
		offers[provider.OS] = byClass(requirement.OneOf(system), "spec", hasFamily, otherImage)
		if build := traits.WindowsBuilds[family]; build != "" {
			offers[provider.WindowsBuild] = byClass(requirement.OneOf(build), "spec", hasFamily+", which is build "+build, otherImage)
		}
	default:
		offers[provider.OS] = byClass(linux, "spec", hasFamily+", which counts as linux", otherImage)
		offers[provider.WindowsBuild] = byClass(absent, "spec", hasFamily+", which counts as linux", otherImage)
	}
}

func (offers Offers) addFIPS(key string, class *model.Object) {
	switch at := (field.Path{"spec", "fipsMode"}); {
	case key == "" || class == nil || class.MayHave(at):
	case class.Class.AKS.FIPSMode == "FIPS":
		offers[key] = byClass(requirement.OneOf("true"), "spec", "has fipsMode: FIPS", "Give these nodes a pool whose class has no fipsMode")
	default:
		offers[key] = byClass(absent, "spec", "does not have fipsMode: FIPS", "Set that in the class")
	}
}

func (offers Offers) addReservations(id provider.ID, class *model.Object) {
	keys := id.Traits().Reservations
	unreserved := requirement.OneOf("on-demand", "spot")
	if keys.ID != "" && class != nil && !class.Class.SelectsReservations {
		const because, remedy = "selects no capacity reservation", "Add capacityReservationSelectorTerms to the class"
		offers[provider.CapacityType] = byClass(unreserved, "spec", because, remedy)
		offers[keys.ID] = byClass(absent, "spec", because, remedy)
		offers[keys.Type] = byClass(absent, "spec", because, remedy)
		return
	}
	if capacity, _ := id.Label(provider.CapacityType); slices.Contains(capacity.Values, "reserved") {
		offers[provider.CapacityType] = Offer{Possible: requirement.OneOf(capacity.Values...), Sure: unreserved, Because: "it is not known which reservations have room"}
	}
	if keys.ID != "" && class != nil && len(class.Class.Reservations) > 0 && !slices.Contains(class.Class.Reservations, "") {
		listed := requirement.OneOf(class.Class.Reservations...)
		ids, _ := listed.Values()
		// A class with reservations launches nodes outside them too.
		offers[keys.ID] = Offer{
			Possible: listed.OrAbsent(), Sure: absent, Field: "status.capacityReservations",
			Because: "has the reservations " + text.And(ids) + " only", Remedy: "Select the reservation in the class",
		}
	}
}

func (offers Offers) addZones(key string, zones []string) {
	if len(zones) == 0 || slices.Contains(zones, "") {
		return
	}
	set := requirement.OneOf(zones...)
	distinct, _ := set.Values()
	offers[key] = byClass(set, "status.subnets", "has subnets in "+text.And(distinct)+" only", "Select a subnet there in the class")
}
