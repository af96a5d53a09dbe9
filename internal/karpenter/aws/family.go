package aws

import (
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Family is what the AWS provider assumes of an AMI family.
type Family struct {
	// PodDevice is the device whose volume pods use. It is empty for Custom, where the last mapping counts.
	PodDevice string
	// SystemDevice is set where the system has a volume apart, which pods never use.
	SystemDevice string
	DefaultDisk  int64
	// IgnoresPodsPerCore is true where the kubelet is not given that setting.
	IgnoresPodsPerCore bool
	Windows            bool

	// reservesByAddresses: memory is reserved for as many pods as there are addresses, whatever maxPods says.
	reservesByAddresses bool
	ignoresSoftEviction bool
}

// FamilyOf describes the image family of an EC2NodeClass, or returns false if it is not known.
func FamilyOf(class *model.Class) (Family, bool) {
	family, found := families()[familyName(class.ImageFamily)]
	return family, found
}

func familyName(imageFamily string) string { return strings.TrimRight(imageFamily, "0123456789") }

func families() map[string]Family {
	return map[string]Family{
		"al":           {PodDevice: "/dev/xvda", DefaultDisk: 20 * allocatable.Gi, reservesByAddresses: true},
		"custom":       {DefaultDisk: 20 * allocatable.Gi, reservesByAddresses: true},
		"bottlerocket": {PodDevice: "/dev/xvdb", SystemDevice: "/dev/xvda", DefaultDisk: 20 * allocatable.Gi, IgnoresPodsPerCore: true, ignoresSoftEviction: true},
		"windows":      {PodDevice: "/dev/sda1", DefaultDisk: 50 * allocatable.Gi, Windows: true},
	}
}

// PodVolume returns the index of the volume whose size Karpenter counts as a node's storage, or false if it takes the
// family's default.
func (f Family) PodVolume(volumes []model.BlockDevice) (int, bool) {
	for i, volume := range volumes {
		if volume.Root && volume.EBS.Size != "" {
			return i, true
		}
	}
	if f.PodDevice == "" && len(volumes) > 0 {
		last := len(volumes) - 1
		return last, volumes[last].EBS.Size != ""
	}
	for i, volume := range volumes {
		if volume.Device == f.PodDevice {
			return i, volume.EBS.Size != ""
		}
	}
	return 0, false
}

// Disk returns the size of the volume that Karpenter counts as a node's storage.
func (f Family) Disk(storage model.Storage) allocatable.Amount {
	if storage.Hidden {
		return allocatable.AnyAmount()
	}
	at, found := f.PodVolume(storage.Volumes)
	if !found {
		return allocatable.Exactly(f.DefaultDisk)
	}
	return Size(storage.Volumes[at])
}

// DeviceSize returns the size of the volume on the PodDevice.
func (f Family) DeviceSize(volumes []model.BlockDevice) allocatable.Amount {
	for _, volume := range volumes {
		if volume.Device == f.PodDevice {
			return Size(volume)
		}
	}
	return allocatable.Exactly(f.DefaultDisk)
}

// Size returns a volume's size, which is not known where a snapshot decides it.
func Size(volume model.BlockDevice) allocatable.Amount {
	size := allocatable.Quantity(volume.EBS.Size)
	// The CRD refuses a size of zero, so no node has it. In a chart's values, it stands for one that is set later.
	if size.Most == 0 {
		return allocatable.AnyAmount()
	}
	return size
}
