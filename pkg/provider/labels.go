package provider

// The well-known keys that rules refer to by name.
const (
	Arch         = "kubernetes.io/arch"
	OS           = "kubernetes.io/os"
	InstanceType = "node.kubernetes.io/instance-type"
	WindowsBuild = "node.kubernetes.io/windows-build"
	Zone         = "topology.kubernetes.io/zone"
	Region       = "topology.kubernetes.io/region"
	ZoneID       = "topology.k8s.aws/zone-id"
	CapacityType = "karpenter.sh/capacity-type"
	NodePool     = "karpenter.sh/nodepool"

	ebsZone = "topology.ebs.csi.aws.com/zone"
)

// Source is what decides a label's value.
type Source int

// The sources of a label's value.
const (
	// Hardware labels follow from the instance type.
	Hardware Source = iota + 1
	// Offering labels say where and how a node is bought: zone, capacity type, tenancy, reservation, placement.
	Offering
	// Setup labels follow from the pool, the NodeClass or the cluster.
	Setup
	// ClassName is the label that repeats nodeClassRef.name.
	ClassName
)

// Label describes a well-known label. Its slices are shared and must not be changed.
type Label struct {
	Key    string
	Source Source
	// Optional labels are absent on some nodes.
	Optional bool
	// Numeric labels are always whole numbers, in Unit. Words labels never are.
	Numeric, Words bool
	Unit           string
	// Least is below every real value, so a smaller bound was meant in another unit.
	Least int64
	// Values are those that are known to exist. If Closed, there are no others.
	Values []string
	Closed bool
}

func closed(key string, source Source, values ...string) Label {
	return Label{Key: key, Source: source, Words: true, Values: values, Closed: true}
}

func words(key string, source Source, values ...string) Label {
	return Label{Key: key, Source: source, Words: true, Values: values}
}

func number(key, unit string, least int64) Label {
	return Label{Key: key, Source: Hardware, Numeric: true, Unit: unit, Least: least}
}

func optional(label Label) Label {
	label.Optional = true
	return label
}

func coreLabels() []Label {
	return []Label{
		closed(Arch, Hardware, "amd64", "arm64"),
		closed(OS, Setup, "linux", "windows"),
		closed(CapacityType, Offering, "on-demand", "spot", "reserved"),
		optional(words(WindowsBuild, Setup)),
		{Key: InstanceType, Source: Hardware},
		{Key: Zone, Source: Offering},
		{Key: Region, Source: Setup},
		{Key: NodePool, Source: Setup},
	}
}

// anyArchitecture lists all that a kubelet can report, for providers that we do not know.
func anyArchitecture() Label {
	return closed(Arch, Hardware, "amd64", "arm64", "arm", "386", "ppc64le", "s390x", "riscv64", "loong64")
}

func ec2Labels(domain string) []Label {
	instance := domain + "/instance-"
	return []Label{
		words(InstanceType, Hardware),
		words(Zone, Offering),
		words(ZoneID, Offering),
		words(Region, Setup),
		optional(words(WindowsBuild, Setup, "10.0.17763", "10.0.20348", "10.0.26100")),
		words(instance+"category", Hardware),
		words(instance+"family", Hardware),
		words(instance+"size", Hardware),
		words(instance+"hypervisor", Hardware),
		words(instance+"cpu-manufacturer", Hardware),
		words(instance+"capability-flex", Hardware, "true", "false"),
		words(instance+"encryption-in-transit-supported", Hardware, "true", "false"),
		number(instance+"generation", "", 0),
		number(instance+"cpu", "vCPUs", 0),
		number(instance+"memory", "MiB", 400),
		number(instance+"cpu-sustained-clock-speed-mhz", "MHz", 100),
		optional(number(instance+"ebs-bandwidth", "Mbit/s", 100)),
		optional(number(instance+"network-bandwidth", "Mbit/s", 32)),
		optional(number(instance+"local-nvme", "GB", 0)),
		optional(words(instance+"gpu-name", Hardware)),
		optional(words(instance+"gpu-manufacturer", Hardware)),
		optional(number(instance+"gpu-count", "", 0)),
		optional(number(instance+"gpu-memory", "MiB", 400)),
		optional(words(instance+"accelerator-name", Hardware)),
		optional(words(instance+"accelerator-manufacturer", Hardware)),
		optional(number(instance+"accelerator-count", "", 0)),
	}
}

func awsLabels() []Label {
	const domain = "karpenter.k8s.aws/"
	return []Label{
		{Key: domain + "ec2nodeclass", Source: ClassName},
		closed(domain+"instance-tenancy", Offering, "default", "dedicated"),
		optional(words(domain+"capacity-reservation-id", Offering)),
		optional(words(domain+"capacity-reservation-type", Offering, "default", "capacity-block")),
		optional(words(domain+"capacity-reservation-interruptible", Offering, "true", "false")),
		optional(words(domain+"placement-group-id", Offering)),
		{Key: domain + "placement-group-partition", Source: Offering, Optional: true, Numeric: true},
	}
}

func autoModeLabels() []Label {
	return []Label{
		{Key: "eks.amazonaws.com/nodeclass", Source: Setup},
		words("eks.amazonaws.com/compute-type", Setup),
	}
}

func azureLabels() []Label {
	const sku, aks = "karpenter.azure.com/sku-", "kubernetes.azure.com/"
	return []Label{
		closed(CapacityType, Offering, "on-demand", "spot"),
		words(InstanceType, Hardware),
		{Key: "karpenter.azure.com/aksnodeclass", Source: ClassName},
		closed("karpenter.azure.com/placement-scope", Offering, "zonal", "regional"),
		words(sku+"name", Hardware),
		words(sku+"family", Hardware),
		words(sku+"series", Hardware),
		number(sku+"version", "", 0),
		number(sku+"cpu", "vCPUs", 0),
		number(sku+"memory", "MiB", 400),
		optional(closed(sku+"networking-accelerated", Hardware, "true", "false")),
		optional(closed(sku+"storage-premium-capable", Hardware, "true", "false")),
		optional(closed(sku+"storage-ultra-ssd", Offering, "true", "false")),
		optional(words(sku+"encryptionathost-capable", Hardware, "true", "false")),
		optional(words(sku+"accelerator", Hardware)),
		{Key: sku + "storage-ephemeralos-maxsize", Source: Hardware, Optional: true},
		optional(words(sku+"gpu-name", Hardware)),
		optional(closed(sku+"gpu-manufacturer", Hardware, "nvidia", "amd")),
		optional(number(sku+"gpu-count", "", 0)),
		number(aks+"sku-cpu", "vCPUs", 0),
		number(aks+"sku-memory", "MiB", 400),
		{Key: aks + "cluster", Source: Setup},
		closed(aks+"mode", Setup, "system", "user"),
		optional(closed(aks+"scalesetpriority", Offering, "regular", "spot")),
		optional(closed(aks+"priority", Offering, "regular", "spot")),
		closed(aks+"os-sku", Setup, "Ubuntu", "AzureLinux", "Windows2022", "Windows2025"),
		optional(closed(aks+"fips_enabled", Setup, "true")),
	}
}
