package aws

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
)

// ForeseeStatus gives an edited class the zones and reservations that follow from the stored one's status.
func ForeseeStatus(written *classdrift.Edit) {
	e := edit{written}
	class := e.Edited.Class
	class.Zones, class.ZoneIDs = e.foreseeZones()
	class.Reservations = nil
	if e.selection("capacityReservationSelectorTerms").isUnchanged() {
		class.Reservations = e.Stored.Class.Reservations
	}
}

// foreseeZones returns nothing where the edit selects a subnet whose zone is not known.
func (e edit) foreseeZones() (zones, zoneIDs []string) {
	selected := e.selection("subnetSelectorTerms")
	if selected.isUnchanged() {
		return e.Stored.Class.Zones, e.Stored.Class.ZoneIDs
	}
	known := e.listedFor("subnetSelectorTerms")
	for _, id := range sets.List(selected.is) {
		at := slices.IndexFunc(known, func(subnet listedItem) bool { return subnet.ID == id })
		if at < 0 {
			return nil, nil
		}
		zones = append(zones, known[at].Zone)
		zoneIDs = append(zoneIDs, known[at].ZoneID)
	}
	return zones, zoneIDs
}

// listedItem is something that a selector found. Only a subnet has a zone.
type listedItem struct {
	ID     string `json:"id"`
	Zone   string `json:"zone"`
	ZoneID string `json:"zoneID"`
}

// listedFor returns what the stored class's status says that a selector found.
func (e edit) listedFor(field string) []listedItem {
	var wire struct {
		Status struct {
			Subnets        []listedItem `json:"subnets"`
			SecurityGroups []listedItem `json:"securityGroups"`
			AMIs           []listedItem `json:"amis"`
		} `json:"status"`
	}
	if json.Unmarshal(e.Stored.JSON, &wire) != nil {
		return nil
	}
	return map[string][]listedItem{
		"subnetSelectorTerms":        wire.Status.Subnets,
		"securityGroupSelectorTerms": wire.Status.SecurityGroups,
		"amiSelectorTerms":           wire.Status.AMIs,
	}[field]
}
