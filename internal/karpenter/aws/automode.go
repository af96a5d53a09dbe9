package aws

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// autoMode gives ranges, since AWS does not publish its arithmetic. The most is the hardware. The least is what the open
// provider would leave on the same hardware with the larger of its two reservations.
type autoMode struct {
	allocatable.Input
	disk allocatable.Amount
}

// AutoModeSizer returns the arithmetic of a NodeClass of EKS Auto Mode.
func AutoModeSizer(in allocatable.Input) allocatable.Sizer {
	if in.Class == nil || in.Class.Storage.Hidden {
		return autoMode{in, allocatable.AnyAmount()}
	}
	return autoMode{in, allocatable.SettingOf(in.Class.Storage.DiskSize).Or(allocatable.Exactly(80 * allocatable.Gi))}
}

func (a autoMode) Size(index int) allocatable.Node {
	hardware := a.Catalog.Hardware(index)
	addresses := addressedPods(hardware, 0)
	limit := allocatable.Exactly(kubeletMaxPods)
	memory := ec2Memory(a.Catalog, index, model.Share{}).Either(allocatable.Figure(hardware.MemoryMiB, allocatable.Mi))
	disk := a.disk
	// Local disks take the volume's place where they are larger.
	disk.Most = max(disk.Most, allocatable.Figure(hardware.LocalDiskGB, allocatable.GB).Most)
	return allocatable.Node{
		CPU:     allocatable.Reserving(allocatable.Figure(hardware.CPUs, allocatable.One), upTo(ec2ReservedCPU(hardware.CPUs))),
		Memory:  allocatable.Reserving(memory, upTo(ec2ReservedMemory(addresses.AtLeast(limit)).Plus(allocatable.Exactly(100*allocatable.Mi)))),
		Storage: allocatable.Reserving(disk, upTo(allocatable.Exactly(disk.Least).Percent(10).Plus(allocatable.Exactly(allocatable.Gi)))),
		Pods:    allocatable.Whole(addresses.AtMost(limit).Either(limit)),
	}
}

func upTo(a allocatable.Amount) allocatable.Amount { return allocatable.Amount{Least: 0, Most: a.Most} }

func (autoMode) Extended(name string) func(catalog.Hardware) allocatable.Amount {
	count := ec2Devices(name)
	if count == nil || allocatable.GPUs(name) != nil {
		return count
	}
	return func(h catalog.Hardware) allocatable.Amount { return upTo(count(h)) }
}

func (a autoMode) Lacks(name string) string {
	if name == allocatable.Storage && a.Class == nil {
		return allocatable.ClassMissing
	}
	return "EKS Auto Mode does not publish how much it leaves for pods"
}

func (a autoMode) Exclusions() []allocatable.Exclusion {
	const prefix = "eks.amazonaws.com/instance-"
	small := labelled(a.Catalog, prefix+"size", "nano", "micro", "small").Union(labelled(a.Catalog, prefix+"cpu", "1"))
	return []allocatable.Exclusion{{Types: small, Why: "EKS Auto Mode launches no type that has one vCPU or is nano, micro or small"}}
}
