package aws

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

type edit struct{ *classdrift.Edit }

// Drift judges an edit of an EC2NodeClass.
func Drift(written *classdrift.Edit) []classdrift.Change {
	e := edit{written}
	for _, spec := range []classdrift.Object{e.Before, e.After} {
		classdrift.Fill(spec, classdrift.Object{"metadataOptions": classdrift.Object{}})
	}
	e.KeepFormerDefault(classdrift.Child(e.Before, "metadataOptions"), classdrift.Child(e.After, "metadataOptions"), "httpPutResponseHopLimit", 2.0)
	e.resolveFamilies()
	for _, spec := range []classdrift.Object{e.Before, e.After} {
		normalizeEC2(spec)
		e.normalizeKubelet(spec)
	}
	return e.Changes(e.judgeEC2)
}

// resolveFamilies drops an amiFamily that only repeats the alias, since the provider hashes the family that results.
func (e edit) resolveFamilies() {
	before := e.Stored.Class.ImageFamily
	if before != "" && before == e.Edited.Class.ImageFamily {
		delete(e.Before, "amiFamily")
		delete(e.After, "amiFamily")
	}
}

func normalizeEC2(spec classdrift.Object) {
	classdrift.Fill(classdrift.Child(spec, "metadataOptions"), classdrift.Object{
		"httpEndpoint":            "enabled",
		"httpProtocolIPv6":        "disabled",
		"httpPutResponseHopLimit": 1.0,
		"httpTokens":              "required",
	})
	for _, mapping := range classdrift.Children(spec, "blockDeviceMappings") {
		classdrift.Fill(mapping, classdrift.Object{"rootVolume": false})
		canonicalQuantity(classdrift.Child(mapping, "ebs"), "volumeSize")
	}
}

// canonicalQuantity makes 1024Gi and 1Ti alike, as the provider hashes them.
func canonicalQuantity(fields classdrift.Object, key string) {
	written := classdrift.TextAt(fields, key)
	// Value refuses the exponents that would keep the parser busy.
	size, isQuantity := model.Quantity(written).Value()
	if !isQuantity || size < 1 || size > 1<<60 {
		return
	}
	parsed, err := resource.ParseQuantity(written)
	if err == nil {
		fields[key] = parsed.String()
	}
}

func (e edit) normalizeKubelet(spec classdrift.Object) {
	kubelet := classdrift.Child(spec, "kubelet")
	hashedAsJSON := e.Release.Has(release.ChecksKubelet)
	if e.Release.Has(release.HashesKubeletApart) && kubelet != nil && len(kubelet) == 0 {
		delete(spec, "kubelet")
	}
	if !hashedAsJSON {
		periods := classdrift.Child(kubelet, "evictionSoftGracePeriod")
		for signal := range periods {
			classdrift.CanonicalDuration(periods, signal)
		}
		return
	}
	// In JSON text the order of a list counts.
	for key, value := range kubelet {
		if items, isList := value.([]any); isList {
			kubelet[key] = fmt.Sprintf("%q", items)
		}
	}
}

func (e edit) judgeEC2(field string) classdrift.Change {
	switch field {
	case "subnetSelectorTerms":
		return e.selection(field).subnets()
	case "securityGroupSelectorTerms":
		return e.selection(field).securityGroups()
	case "amiSelectorTerms":
		return e.images(e.selection(field))
	case "capacityReservationSelectorTerms":
		return e.selection(field).reservations()
	case "ipPrefixCount":
		return classdrift.Change{Effect: classdrift.Keeps}
	default:
		return classdrift.Hashed(field, []string{
			"amiFamily", "associatePublicIPAddress", "blockDeviceMappings", "connectionTracking", "context", "cpuOptions",
			"detailedMonitoring", "enclaveOptions", "instanceProfile", "instanceStorePolicy", "kubelet", "metadataOptions",
			"networkInterfaces", "placementGroupSelector", "role", "tags", "userData",
		})
	}
}
