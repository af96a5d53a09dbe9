package provider

import (
	"regexp"
	"strings"
)

const (
	awsGroup = "karpenter.k8s.aws"
	ebsZone  = "topology.ebs.csi.aws.com/zone"
)

var aws = newFacts(facts{
	title:   "AWS",
	group:   awsGroup,
	kind:    "EC2NodeClass",
	domains: []string{awsGroup, "topology.k8s.aws"},
	aliases: map[string]string{ebsZone: Zone},
	traits: Traits{
		HasReleases:       true,
		LaunchReadsPool:   true,
		GatesVariable:     "AWS_FEATURE_GATES",
		Hardware:          ec2Hardware(awsGroup),
		RetiredNames:      ec2RetiredNames,
		OlderHardware:     ec2OlderHardware,
		Places:            ec2Places,
		Reservations:      ReservationKeys{ID: awsGroup + "/capacity-reservation-id", Type: awsGroup + "/capacity-reservation-type"},
		ReservedResources: append([]string{"habana.ai/gaudi"}, ec2DeviceResources...),
		WindowsBuilds:     map[string]string{"windows2019": "10.0.17763", "windows2022": "10.0.20348", "windows2025": "10.0.26100"},
	},
}, coreLabels(), ec2Labels(awsGroup), awsLabels())

// ec2DeviceResources are reserved by the core too.
var ec2DeviceResources = []string{"vpc.amazonaws.com/pod-eni", "vpc.amazonaws.com/efa", "aws.amazon.com/neuron", "aws.amazon.com/neuroncore"}

var ec2RetiredNames = strings.Fields("cc1 cc2 cg1 cg2 cr1 dl1 dl2q g3s hi1 hs1 mac1 mac2 p3dn k80 k520 m60 v100")

// ec2OlderHardware is in the provider's price list, and not in its reference of instance types.
var ec2OlderHardware = strings.Fields(`
	cc2 cc2.8xlarge cr1 cr1.8xlarge dl1 dl1.24xlarge f1 f1.2xlarge f1.4xlarge f1.16xlarge g2 g2.2xlarge g2.8xlarge
	g3 g3.4xlarge g3.8xlarge g3.16xlarge g3s g3s.xlarge hs1 hs1.8xlarge i3.metal i3p i3p.16xlarge p2 p2.xlarge p2.8xlarge p2.16xlarge
	p3 p3.2xlarge p3.8xlarge p3.16xlarge u-9tb1 u-9tb1.112xlarge u-12tb1 u-12tb1.112xlarge u-18tb1 u-18tb1.112xlarge
	u-24tb1 u-24tb1.112xlarge k80 k520 m60 v100 habana gaudi-hl-205`)

var ec2Places = Places{
	Zone:    regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+[a-z]$`),
	ZoneID:  regexp.MustCompile(`^[a-z]{3,6}\d+(-[a-z]+\d+)*-(az|wlz)\d+$`),
	Region:  regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+$`),
	Example: "eu-west-1a",
}

func ec2Hardware(domain string) HardwareKeys {
	instance := domain + "/instance-"
	return HardwareKeys{
		Family:           instance + "family",
		CPU:              instance + "cpu",
		Memory:           instance + "memory",
		GPUCount:         instance + "gpu-count",
		GPUMaker:         instance + "gpu-manufacturer",
		AcceleratorCount: instance + "accelerator-count",
		AcceleratorName:  instance + "accelerator-name",
	}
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
		revisable(number(instance+"cpu-sustained-clock-speed-mhz", "MHz", 100)),
		optional(revisable(number(instance+"ebs-bandwidth", "Mbit/s", 100))),
		optional(revisable(number(instance+"network-bandwidth", "Mbit/s", 32))),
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
	const domain = awsGroup + "/"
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
