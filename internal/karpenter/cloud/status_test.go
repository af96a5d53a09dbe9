package cloud_test

import (
	"fmt"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
)

func TestForeseenStatus(t *testing.T) {
	const (
		byTag  = "subnetSelectorTerms: [{tags: {cluster: prod}}]"
		byID   = "subnetSelectorTerms: [{id: subnet-a}, {id: subnet-b}]"
		spare  = ", capacityReservationSelectorTerms: [{tags: {use: spare}}]"
		status = "subnets: [{id: subnet-a, zone: a, zoneID: az1}, {id: subnet-b, zone: b, zoneID: az2}], " +
			"capacityReservations: [{id: cr-1}], conditions: [{type: Ready, status: 'False', reason: NoImage}]"
	)
	for name, c := range map[string]struct{ before, after, want string }{
		"nothing changes":             {byTag + spare, byTag + spare, "[a b] [az1 az2] [cr-1] NoImage"},
		"another field may repair it": {byTag + spare, byTag + spare + ", role: other", "[a b] [az1 az2] [cr-1] "},
		"other reservations":          {byTag + spare, byTag + ", capacityReservationSelectorTerms: [{id: cr-2}]", "[a b] [az1 az2] [] "},
		"a subnet is taken out":       {byID + spare, "subnetSelectorTerms: [{id: subnet-a}]", "[a] [az1] [] "},
		"a known subnet is named":     {byTag + spare, "subnetSelectorTerms: [{id: subnet-b}]", "[b] [az2] [] "},
		"a new subnet is named":       {byID + spare, "subnetSelectorTerms: [{id: subnet-a}, {id: subnet-c}]", "[] [] [] "},
		"other tags":                  {byTag + spare, "subnetSelectorTerms: [{tags: {cluster: next}}]", "[] [] [] "},
		"a placeholder":               {byID + spare, "subnetSelectorTerms: [{id: subnet-a}, {id: '${SUBNET}'}]", "[] [] [] "},
	} {
		// A manifest has no status, and a write has the old one.
		for form, editedStatus := range map[string]string{"manifest": "", "write": status} {
			t.Run(name+"/"+form, func(t *testing.T) {
				edited := class(t, "karpenter.k8s.aws/v1", c.after, editedStatus)
				cloud.ForeseeStatus(class(t, "karpenter.k8s.aws/v1", c.before, status), edited)
				got := fmt.Sprintf("%v %v %v %s", edited.Class.Zones, edited.Class.ZoneIDs, edited.Class.Reservations, edited.Class.NotReady)
				if got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
			})
		}
	}
}
