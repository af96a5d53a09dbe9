package model

import (
	"cmp"
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Class is what is read from a NodeClass. It holds nothing of the userData, which may hold secrets.
type Class struct {
	// ImageFamily is in lower case: al2023, windows2022, custom. It is empty where it is not known.
	ImageFamily         string
	SelectsReservations bool
	// Zones, ZoneIDs and Reservations come from the status. They are empty before there is one, and while it is that of an earlier spec.
	Zones, ZoneIDs []string
	Reservations   []string
	// NotReady gives the reason if the Ready condition is False.
	NotReady string

	// Images are an EC2NodeClass's amiSelectorTerms.
	Images  []ImageTerm
	Kubelet Kubelet
	Storage Storage
	Network Network
	AKS     AKS
}

// ImageTerm selects AMIs.
type ImageTerm struct {
	Alias        string            `json:"alias"`
	Name         string            `json:"name"`
	Owner        string            `json:"owner"`
	Tags         map[string]string `json:"tags"`
	SSMParameter string            `json:"ssmParameter"`
}

type wireClass struct {
	AMIFamily                        string      `json:"amiFamily"`
	ImageFamily                      string      `json:"imageFamily"`
	AMISelectorTerms                 []ImageTerm `json:"amiSelectorTerms"`
	CapacityReservationSelectorTerms []struct{}  `json:"capacityReservationSelectorTerms"`
}

type wireClassStatus struct {
	Subnets []struct {
		Zone   string `json:"zone"`
		ZoneID string `json:"zoneID"`
	} `json:"subnets"`
	CapacityReservations []struct {
		ID string `json:"id"`
	} `json:"capacityReservations"`
	Conditions []struct {
		Type    string `json:"type"`
		Status  string `json:"status"`
		Reason  string `json:"reason"`
		Message string `json:"message"`
		// ObservedGeneration is zero in older releases.
		ObservedGeneration int64 `json:"observedGeneration"`
	} `json:"conditions"`
}

func (o *Object) readClass(spec *wireClass, status *wireClassStatus) {
	o.Provider = provider.ForGroup(o.Group())
	o.Class = &Class{
		ImageFamily:         o.imageFamily(spec),
		SelectsReservations: len(spec.CapacityReservationSelectorTerms) > 0,
		Images:              spec.AMISelectorTerms,
	}
	if !status.lagsBehind(o.Generation) {
		o.Class.readStatus(status)
	}
	o.readClassSettings()
}

// lagsBehind reports whether the provider has yet to see the latest edit, as when a sync writes a class and then its pool.
func (s *wireClassStatus) lagsBehind(generation int64) bool {
	for _, condition := range s.Conditions {
		if condition.Type == "Ready" {
			return condition.ObservedGeneration > 0 && condition.ObservedGeneration < generation
		}
	}
	return false
}

func (o *Object) imageFamily(spec *wireClass) string {
	family := cmp.Or(spec.AMIFamily, spec.ImageFamily)
	for _, term := range spec.AMISelectorTerms {
		alias, _, _ := strings.Cut(term.Alias, "@")
		family = cmp.Or(family, alias)
	}
	if o.IsPlaceholder(family) {
		return ""
	}
	return strings.ToLower(family)
}

func (c *Class) readStatus(status *wireClassStatus) {
	for _, subnet := range status.Subnets {
		c.Zones = append(c.Zones, subnet.Zone)
		c.ZoneIDs = append(c.ZoneIDs, subnet.ZoneID)
	}
	for _, reservation := range status.CapacityReservations {
		c.Reservations = append(c.Reservations, reservation.ID)
	}
	for _, condition := range status.Conditions {
		if condition.Type == "Ready" && condition.Status == "False" {
			c.NotReady = cmp.Or(condition.Message, condition.Reason, "no reason given")
		}
	}
}

// FromManifest reports whether the object was read from a file, and so has passed no API server.
func (o *Object) FromManifest() bool { return o.fromManifest }
