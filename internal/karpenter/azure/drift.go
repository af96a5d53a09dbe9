package azure

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Drift judges an edit of an AKSNodeClass.
func Drift(e *classdrift.Edit) []classdrift.Change {
	imageFamily := "Ubuntu2204"
	if e.Release.Has(release.DefaultsToUbuntu) {
		e.KeepFormerDefault(e.Before, e.After, "imageFamily", imageFamily)
		imageFamily = "Ubuntu"
	}
	normalizeAKS(e.Before, imageFamily)
	normalizeAKS(e.After, imageFamily)
	hash := e.Release.Behaviour().ClassHash
	return e.Changes(func(field string) classdrift.Change {
		switch {
		case field == "kubelet" && hash == "v1":
			return classdrift.Change{Effect: classdrift.Keeps}
		case field == "tags" && hash != "v1" && hash != "v2":
			return classdrift.Change{Effect: classdrift.Keeps}
		default:
			return classdrift.Hashed(field, []string{
				"artifactStreaming", "fipsMode", "gpu", "imageFamily", "kubelet", "linuxOSConfig", "localDNS", "maxPods",
				"osDiskSizeGB", "security", "tags", "vnetSubnetID",
			})
		}
	})
}

func normalizeAKS(spec classdrift.Object, imageFamily string) {
	classdrift.Fill(spec, classdrift.Object{"imageFamily": imageFamily, "osDiskSizeGB": 128.0})
	classdrift.Fill(classdrift.Child(spec, "gpu"), classdrift.Object{"mode": "Driver"})
	kubelet := classdrift.Child(spec, "kubelet")
	classdrift.Fill(kubelet, classdrift.Object{
		"containerLogMaxFiles":  5.0,
		"containerLogMaxSize":   "50Mi",
		"cpuCFSQuota":           true,
		"cpuCFSQuotaPeriod":     "100ms",
		"cpuManagerPolicy":      "none",
		"topologyManagerPolicy": "none",
	})
	classdrift.CanonicalDuration(kubelet, "cpuCFSQuotaPeriod")
	dns := classdrift.Child(spec, "localDNS")
	for _, override := range slices.Concat(classdrift.Children(dns, "vnetDNSOverrides"), classdrift.Children(dns, "kubeDNSOverrides")) {
		classdrift.CanonicalDuration(override, "cacheDuration")
		classdrift.CanonicalDuration(override, "serveStaleDuration")
	}
}
