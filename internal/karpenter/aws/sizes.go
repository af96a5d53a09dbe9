// Package aws models the AWS provider, and EKS Auto Mode: what nodes leave for pods, and what drifts them.
package aws

import (
	"math"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

const (
	ec2Prefix = "karpenter.k8s.aws/instance-"
	// kubeletMaxPods is the kubelet's own default.
	kubeletMaxPods = 110 * allocatable.One
)

// Sizer returns the arithmetic of an EC2NodeClass.
func Sizer(in allocatable.Input) allocatable.Sizer { return newEC2(in) }

// ec2 mirrors the AWS provider's instancetype package.
type ec2 struct {
	allocatable.Input
	class *model.Class
	// candidates holds the class's family, or every family if that is not known.
	candidates []ec2Setup
}

// ec2Setup is a class's settings as one family reads them.
type ec2Setup struct {
	Family
	maxPods, podsPerCore allocatable.Setting
	cpu, memory, storage reservation
	disk                 allocatable.Amount
	raid0                bool
	efaInterfaces        int64
}

func newEC2(in allocatable.Input) *ec2 {
	e := &ec2{Input: in, class: in.Class}
	if e.class == nil {
		e.class = &model.Class{Kubelet: model.Kubelet{Hidden: true}, Storage: model.Storage{Hidden: true}}
	}
	if family, found := FamilyOf(e.class); found {
		e.candidates = []ec2Setup{e.setup(family)}
		return e
	}
	for _, family := range families() {
		e.candidates = append(e.candidates, e.setup(family))
	}
	return e
}

func (e *ec2) has(feature release.Feature) bool { return e.Release.Of(provider.AWS).Has(feature) }

func (e *ec2) setup(family Family) ec2Setup {
	kubelet := e.class.Kubelet
	soft := kubelet.EvictionSoft
	if family.ignoresSoftEviction || !e.has(release.ReservesSoftEviction) {
		soft = nil
	}
	s := ec2Setup{
		Family:        family,
		maxPods:       allocatable.SettingOf(kubelet.MaxPods),
		podsPerCore:   allocatable.SettingOf(kubelet.PodsPerCore),
		cpu:           reservationOf(kubelet, allocatable.CPU),
		memory:        reservationOf(kubelet, allocatable.Memory, kubelet.EvictionHard[MemorySignal], soft[MemorySignal]),
		storage:       reservationOf(kubelet, allocatable.Storage, kubelet.EvictionHard[StorageSignal], soft[StorageSignal]),
		disk:          family.Disk(e.class.Storage),
		raid0:         e.class.Storage.RAID0,
		efaInterfaces: e.class.Network.EFAsOnFirstCard,
	}
	if kubelet.Hidden {
		s.maxPods = allocatable.Setting{Amount: allocatable.AnyAmount(), Given: true}
	}
	return s
}

func (e *ec2) Size(index int) allocatable.Node {
	hardware := e.Catalog.Hardware(index)
	memory := ec2Memory(e.Catalog, index, e.MemoryOverhead)
	sized := e.candidates[0].size(hardware, memory)
	for i := 1; i < len(e.candidates); i++ {
		sized = sized.Either(e.candidates[i].size(hardware, memory))
	}
	return sized
}

func (s *ec2Setup) size(hardware catalog.Hardware, memory allocatable.Amount) allocatable.Node {
	addresses := addressedPods(hardware, s.efaInterfaces)
	pods := s.pods(hardware, addresses)
	reservedFor := pods
	if s.reservesByAddresses {
		reservedFor = addresses
	}
	disk := s.podDisk(hardware)
	return allocatable.Node{
		CPU:     s.cpu.takeFrom(allocatable.Figure(hardware.CPUs, allocatable.One), ec2ReservedCPU(hardware.CPUs), allocatable.Amount{}),
		Memory:  s.memory.takeFrom(memory, ec2ReservedMemory(reservedFor), allocatable.Exactly(100*allocatable.Mi)),
		Storage: s.storage.takeFrom(disk, allocatable.Exactly(allocatable.Gi), disk.Percent(10)),
		Pods:    allocatable.Whole(pods),
	}
}

func (s *ec2Setup) pods(hardware catalog.Hardware, addresses allocatable.Amount) allocatable.Amount {
	pods := s.maxPods.Or(addresses)
	if s.Windows {
		pods = s.maxPods.Or(allocatable.Exactly(kubeletMaxPods))
	}
	perCore := s.podsPerCore.Amount
	switch {
	case s.IgnoresPodsPerCore || perCore.Most == 0:
		return pods
	case !allocatable.Known(hardware.CPUs):
		return pods.AtMost(allocatable.Amount{Least: perCore.Least, Most: allocatable.Unbounded})
	default:
		return pods.AtMost(perCore.Scale(func(each float64) float64 { return each * float64(hardware.CPUs) }))
	}
}

func (s *ec2Setup) podDisk(hardware catalog.Hardware) allocatable.Amount {
	if s.raid0 && hardware.LocalDiskGB != 0 {
		return allocatable.Figure(hardware.LocalDiskGB, allocatable.GB)
	}
	return s.disk
}

// AddressedPods counts the pods that a type can give an address without prefix delegation.
func AddressedPods(hardware catalog.Hardware, class *model.Class) allocatable.Amount {
	return addressedPods(hardware, class.Network.EFAsOnFirstCard)
}

func addressedPods(hardware catalog.Hardware, efaInterfaces int64) allocatable.Amount {
	if !allocatable.Known(hardware.Interfaces, hardware.AddressesPerInterface) {
		return allocatable.AnyAmount()
	}
	usable := hardware.Interfaces - efaInterfaces
	if usable <= 0 {
		return allocatable.Amount{}
	}
	// Each interface keeps one address, and two pods use the host's network.
	return allocatable.Figure(usable*(hardware.AddressesPerInterface-1)+2, allocatable.One)
}

func ec2Memory(types *catalog.Catalog, index int, overhead model.Share) allocatable.Amount {
	mib := types.Hardware(index).MemoryMiB
	if !allocatable.Known(mib) {
		return allocatable.AnyAmount()
	}
	arch, _ := types.Label(index, provider.Arch)
	if arch == "arm64" {
		mib -= 64 // Graviton's contiguous memory allocator keeps it
	}
	left := func(share float64) allocatable.Amount {
		return allocatable.Figure(mib-int64(math.Ceil(float64(mib)*share)), allocatable.Mi)
	}
	return left(overhead.Least()).Either(left(overhead.Most()))
}

func ec2ReservedMemory(pods allocatable.Amount) allocatable.Amount {
	return pods.Scale(func(count float64) float64 { return (255 + 11*count) * (1 << 20) })
}

func ec2ReservedCPU(cpus int64) allocatable.Amount {
	if !allocatable.Known(cpus) {
		return allocatable.AnyAmount()
	}
	var reserved int64
	var lower float64
	for _, b := range []allocatable.Bracket{{UpTo: 1000, Rate: 0.06}, {UpTo: 2000, Rate: 0.01}, {UpTo: 4000, Rate: 0.005}, {UpTo: math.MaxFloat64, Rate: 0.0025}} {
		// The provider rounds each bracket down.
		reserved += int64(max(0, min(float64(cpus*allocatable.One), b.UpTo)-lower) * b.Rate)
		lower = b.UpTo
	}
	return allocatable.Exactly(reserved)
}

func (e *ec2) Extended(name string) func(catalog.Hardware) allocatable.Amount {
	switch name {
	case "aws.amazon.com/neuroncore":
		if !e.has(release.CountsNeuronCores) {
			return nil
		}
	case "vpc.amazonaws.com/efa":
		if e.class.Network.ListsInterfaces {
			return func(catalog.Hardware) allocatable.Amount {
				return allocatable.Figure(e.class.Network.EFAs, allocatable.One)
			}
		}
	case "vpc.amazonaws.com/pod-eni":
		if !e.has(release.KnowsNewerBranchInterfaces) {
			return olderBranchInterfaces
		}
	case "vpc.amazonaws.com/PrivateIPv4Address":
		return e.windowsAddresses()
	}
	return ec2Devices(name)
}

func olderBranchInterfaces(h catalog.Hardware) allocatable.Amount {
	if h.BranchInterfacesAreNew {
		return allocatable.Amount{}
	}
	return allocatable.Figure(h.BranchInterfaces, allocatable.One)
}

func (e *ec2) windowsAddresses() func(catalog.Hardware) allocatable.Amount {
	if !slices.ContainsFunc(e.candidates, func(s ec2Setup) bool { return s.Windows }) {
		return nil
	}
	return func(h catalog.Hardware) allocatable.Amount {
		addresses := allocatable.Figure(h.AddressesPerInterface-1, allocatable.One)
		if len(e.candidates) > 1 {
			addresses.Least = 0
		}
		return addresses
	}
}

func ec2Devices(name string) func(catalog.Hardware) allocatable.Amount {
	switch name {
	case "habana.ai/gaudi":
		return func(h catalog.Hardware) allocatable.Amount { return allocatable.Figure(h.Gaudis, allocatable.One) }
	case "aws.amazon.com/neuron":
		return func(h catalog.Hardware) allocatable.Amount {
			return allocatable.Figure(h.NeuronDevices, allocatable.One)
		}
	case "aws.amazon.com/neuroncore":
		return func(h catalog.Hardware) allocatable.Amount { return allocatable.Figure(h.NeuronCores, allocatable.One) }
	case "vpc.amazonaws.com/efa":
		return func(h catalog.Hardware) allocatable.Amount { return allocatable.Figure(h.EFAs, allocatable.One) }
	case "vpc.amazonaws.com/pod-eni":
		return func(h catalog.Hardware) allocatable.Amount {
			return allocatable.Figure(h.BranchInterfaces, allocatable.One)
		}
	default:
		return allocatable.GPUs(name)
	}
}

func (e *ec2) Lacks(name string) string {
	s := &e.candidates[0]
	podsKnown := s.maxPods.Amount.Known() && s.podsPerCore.Amount.Known()
	var classKnown bool
	switch name {
	case allocatable.CPU:
		classKnown = s.cpu.isKnown()
	case allocatable.Memory:
		classKnown = s.memory.isKnown() && podsKnown
	case allocatable.Storage:
		classKnown = s.storage.isKnown() && s.disk.Known()
	case allocatable.Pods:
		classKnown = podsKnown
	default:
		if ec2Devices(name) != nil {
			return ""
		}
		classKnown = true
	}
	switch {
	case e.Class == nil:
		return allocatable.ClassMissing
	case !classKnown || len(e.candidates) > 1:
		return allocatable.ClassHidden
	default:
		return ""
	}
}

func (e *ec2) Exclusions() []allocatable.Exclusion {
	all := e.Catalog.All()
	other := func(key, value string) catalog.Types {
		return all.Without(e.Catalog.Select(key, requirement.OneOf(value)))
	}
	exclusions := e.imageExclusions()
	if len(e.candidates) == 1 && e.candidates[0].Windows {
		exclusions = append(exclusions, allocatable.Exclusion{Types: other(provider.Arch, "amd64"), Why: "Windows does not run on Arm"})
	}
	if e.class.ImageFamily == "al2023" && e.has(release.ExcludesA1OnAL2023) {
		exclusions = append(exclusions, allocatable.Exclusion{Types: labelled(e.Catalog, ec2Prefix+"family", "a1"), Why: "AL2023 does not run on a1"})
	}
	if e.class.Network.TracksConnections {
		exclusions = append(exclusions, allocatable.Exclusion{Types: other(ec2Prefix+"hypervisor", "nitro"), Why: "connectionTracking needs the Nitro hypervisor"})
	}
	if wanted := e.class.Network.EFAs; wanted > 0 {
		tooFew := all.Filter(func(index int) bool {
			return allocatable.Figure(e.Catalog.Hardware(index).EFAs, allocatable.One).Most < wanted*allocatable.One
		})
		exclusions = append(exclusions, allocatable.Exclusion{Types: tooFew, Why: "networkInterfaces asks for more EFAs than they have"})
	}
	return exclusions
}

// labelled returns the types that are known to have one of the values.
func labelled(types *catalog.Catalog, key string, values ...string) catalog.Types {
	return types.Select(key, requirement.OneOf(values...)).Stating(key)
}
