package provider

import "regexp"

// Traits are the ways in which providers differ, so that other code need not name one. Their slices and maps are shared
// and must not be changed.
type Traits struct {
	// HasReleases is true where the provider numbers its own releases, and ships CRDs with them.
	HasReleases bool
	// Managed is true where the cloud runs the controller, whose release and settings cannot be seen or chosen.
	Managed bool
	// LinuxOnly is true where no class gives Windows nodes.
	LinuxOnly bool
	// LaunchReadsPool is true where, with overlays on, a claim cannot launch without the pool that it names.
	LaunchReadsPool bool
	// BuiltInClass names a NodeClass that the cloud's own service supplies, and that is therefore in no repository.
	BuiltInClass string
	// BuiltInPools names the pools that the service supplies.
	BuiltInPools []string
	// GatesVariable is the controller's variable for the provider's own feature gates, if it has any.
	GatesVariable string
	// DefaultGracePeriod is the terminationGracePeriod of the nodes of a pool that sets none.
	DefaultGracePeriod string
	// ReservedResources are the extended resources that an overlay may not set.
	ReservedResources []string
	// WindowsBuilds gives the value of the WindowsBuild label for each image family, in lower case.
	WindowsBuilds map[string]string
	// RetiredNames are families and devices that are no longer sold, and that lists of what to avoid still name.
	RetiredNames []string
	// OlderHardware are types, families and devices that the provider may still launch, and that no catalog of ours describes.
	OlderHardware []string
	// FIPSKey is the label of the nodes whose class asks for FIPS.
	FIPSKey string

	Images       ImageLabel
	Priorities   Priorities
	Hardware     HardwareKeys
	Reservations ReservationKeys
	Places       Places
}

// HardwareKeys are a provider's labels for facts of an instance type. A key is empty where there is no such label.
type HardwareKeys struct {
	// Name repeats InstanceType.
	Name                              string
	Family, CPU, Memory               string
	GPUCount, GPUMaker                string
	AcceleratorCount, AcceleratorName string
	// Successors gives, for a key that later releases lack, the one that took over its values.
	Successors map[string]string
}

// ImageLabel is a label that repeats the class's image family in other words.
type ImageLabel struct {
	Key string
	// Values gives its value for each image family, in lower case.
	Values map[string]string
}

// Priorities are labels that repeat the capacity type in other words.
type Priorities struct {
	Keys []string
	// CapacityTypes gives the capacity type for each of their values.
	CapacityTypes map[string]string
}

// ReservationKeys are the labels of a node in a capacity reservation. They are empty for a provider without those.
type ReservationKeys struct{ ID, Type string }

// Places says how a provider names zones and regions.
type Places struct {
	// Zone, ZoneID and Region match the usual names. They are nil where the form says nothing.
	Zone, ZoneID, Region *regexp.Regexp
	// Example is the name of one zone.
	Example string
	// NoZone is the zone label of a node that is in none.
	NoZone string
}

// Traits returns what sets the provider apart.
func (id ID) Traits() Traits { return id.facts().traits }

// IsKnown reports whether the provider is one of Known, whose labels are all described.
func (id ID) IsKnown() bool { return id.facts() != core }
