package catalog

// Unknown stands for a figure that the catalog lacks.
const Unknown = -1

// Hardware holds the figures from which a node's resources are worked out. Any of them may be Unknown.
type Hardware struct {
	CPUs, MemoryMiB int64
	// LocalDiskGB is the total of the instance's own disks.
	LocalDiskGB int64
	// Interfaces counts those of the default network card, and BranchInterfaces those that pods can have to themselves.
	Interfaces, AddressesPerInterface, BranchInterfaces int64
	// BranchInterfacesAreNew is true where the AWS provider counts none before its release 1.15.
	BranchInterfacesAreNew      bool
	EFAs                        int64
	NVIDIAGPUs, AMDGPUs, Gaudis int64
	NeuronDevices, NeuronCores  int64
	// Stated is nil unless a user's file gives the type's resources.
	Stated *Stated
}

// Stated holds resources by name, in thousandths. A device that Capacity lacks is one that the type does not have.
type Stated struct{ Capacity, Allocatable map[string]int64 }

func unknownHardware() Hardware {
	return Hardware{
		CPUs: Unknown, MemoryMiB: Unknown, LocalDiskGB: Unknown,
		Interfaces: Unknown, AddressesPerInterface: Unknown, BranchInterfaces: Unknown, EFAs: Unknown,
		NVIDIAGPUs: Unknown, AMDGPUs: Unknown, Gaudis: Unknown, NeuronDevices: Unknown, NeuronCores: Unknown,
	}
}

// setGPUs gives the count to the maker, and none to the others.
func (h *Hardware) setGPUs(maker string, count int64) {
	of := func(wanted string) int64 {
		if maker == wanted {
			return count
		}
		return 0
	}
	h.NVIDIAGPUs = of("nvidia")
	h.AMDGPUs = of("amd")
	h.Gaudis = of("habana")
}

// Exclusion is a reason for which a provider never launches an instance type.
type Exclusion int

// The reasons of the Azure provider.
const (
	Restricted Exclusion = iota + 1
	TooSmall
	ConstrainedCPUs
	Confidential
	UnreadableName
)
