// Package azure models the Azure provider: what nodes leave for pods, and what drifts them.
package azure

import (
	"cmp"
	"math"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Sizer returns the arithmetic of an AKSNodeClass.
func Sizer(in allocatable.Input) allocatable.Sizer { return azure{in} }

// azure mirrors the Azure provider's instancetype package. Its class cannot change what is reserved.
type azure struct{ allocatable.Input }

func (a azure) Size(index int) allocatable.Node {
	hardware := a.Catalog.Hardware(index)
	return allocatable.Node{CPU: azureCPU(hardware.CPUs), Memory: azureMemory(hardware.MemoryMiB, a.MemoryOverhead), Storage: allocatable.Whole(a.disk()), Pods: allocatable.Whole(a.pods())}
}

func azureCPU(cpus int64) allocatable.Supply {
	if !allocatable.Known(cpus) {
		return allocatable.Supply{Capacity: allocatable.Amount{Least: 2 * allocatable.One, Most: allocatable.Unbounded}, Allocatable: allocatable.AnyAmount()}
	}
	reserved := tax(float64(cpus), allocatable.Bracket{UpTo: 1, Rate: 0.06}, allocatable.Bracket{UpTo: 2, Rate: 0.04}, allocatable.Bracket{UpTo: 4, Rate: 0.02}, allocatable.Bracket{UpTo: math.MaxFloat64, Rate: 0.01})
	return allocatable.Reserving(allocatable.Figure(cpus, allocatable.One), allocatable.Exactly(int64(1000*reserved)))
}

func azureMemory(mib int64, overhead model.Share) allocatable.Supply {
	if !allocatable.Known(mib) {
		return allocatable.Whole(allocatable.AnyAmount())
	}
	// The provider drops a fraction of a GiB from the capacity, but not from what it reserves.
	left := func(share float64) allocatable.Amount {
		return allocatable.Figure(mib/1024, allocatable.Gi).Scale(func(bytes float64) float64 { return bytes - math.Ceil(bytes*share) })
	}
	capacity := left(overhead.Least()).Either(left(overhead.Most()))
	reserved := tax(float64(mib)/1024, allocatable.Bracket{UpTo: 4, Rate: 0.25}, allocatable.Bracket{UpTo: 8, Rate: 0.20}, allocatable.Bracket{UpTo: 16, Rate: 0.10}, allocatable.Bracket{UpTo: 128, Rate: 0.06}, allocatable.Bracket{UpTo: math.MaxFloat64, Rate: 0.02})
	const evictionMiB = 750
	return allocatable.Reserving(capacity, allocatable.Figure(int64(1024*reserved)+evictionMiB, allocatable.Mi))
}

func tax(amount float64, brackets ...allocatable.Bracket) float64 {
	var total, lower float64
	for _, b := range brackets {
		total += max(0, min(amount, b.UpTo)-lower) * b.Rate
		lower = b.UpTo
	}
	return total
}

func (a azure) disk() allocatable.Amount {
	if a.Class == nil || a.Class.Storage.Hidden {
		return allocatable.Amount{Least: 30 * allocatable.GB, Most: allocatable.Unbounded} // the CRD's minimum
	}
	return allocatable.SettingOf(a.Class.Storage.DiskSize).Or(allocatable.Exactly(128 * allocatable.GB))
}

func (a azure) pods() allocatable.Amount {
	allowed := allocatable.Amount{Least: 10 * allocatable.One, Most: 250 * allocatable.One}
	if a.Class == nil || a.Class.Kubelet.Hidden {
		return allowed
	}
	byNetworkPlugin := allocatable.Amount{Least: 30 * allocatable.One, Most: 250 * allocatable.One}
	pods := allocatable.SettingOf(a.Class.Kubelet.MaxPods).Or(byNetworkPlugin)
	if pods == allocatable.AnyAmount() {
		return allowed
	}
	return pods
}

func (azure) Extended(name string) func(catalog.Hardware) allocatable.Amount {
	return allocatable.GPUs(name)
}

func (a azure) Lacks(name string) string {
	switch {
	case name != allocatable.Pods && name != allocatable.Storage:
		return "the catalog does not give the " + name + " of some of these sizes (the output of `az vm list-skus` does)"
	case a.Class == nil:
		return allocatable.ClassMissing
	case name == allocatable.Pods && a.Class.Kubelet.MaxPods == "":
		return "its NodeClass sets no maxPods, so the cluster's network plugin decides"
	default:
		return allocatable.ClassHidden
	}
}

// Exclusions has what the class rules out. The catalog leaves out the sizes that the provider never launches.
func (a azure) Exclusions() []allocatable.Exclusion {
	var exclusions []allocatable.Exclusion
	if a.Class != nil && a.Class.AKS.StreamsArtifacts {
		exclusions = append(exclusions, allocatable.Exclusion{Types: a.Catalog.Select(provider.Arch, requirement.OneOf("arm64")), Why: "artifactStreaming does not run on arm64"})
	}
	if a.Class != nil && !a.Class.Kubelet.Hidden && cmp.Or(a.Class.AKS.GPUMode, "Driver") == "Driver" {
		amd := a.Catalog.Select(provider.Azure.Traits().Hardware.GPUMaker, requirement.OneOf("amd")).Stating(provider.Azure.Traits().Hardware.GPUMaker)
		exclusions = append(exclusions, allocatable.Exclusion{Types: amd, Why: "AMD's GPUs need gpu.mode: None"})
	}
	if a.Class != nil && a.Class.AKS.RequiresLocalDNS {
		small := a.Catalog.All().Filter(func(index int) bool {
			return allocatable.Figure(a.Catalog.Hardware(index).CPUs, allocatable.One).Most < 4*allocatable.One
		})
		exclusions = append(exclusions, allocatable.Exclusion{Types: small, Why: "localDNS needs 4 vCPUs"})
	}
	return exclusions
}
