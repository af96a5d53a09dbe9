package provider

import "regexp"

const (
	azureGroup = "karpenter.azure.com"
	sku        = azureGroup + "/sku-"
	aks        = "kubernetes.azure.com/"
)

var azure = newFacts(facts{
	title:   "Azure",
	group:   azureGroup,
	kind:    "AKSNodeClass",
	domains: []string{azureGroup, "kubernetes.azure.com", "topology.disk.csi.azure.com"},
	aliases: map[string]string{"topology.disk.csi.azure.com/zone": Zone},
	traits: Traits{
		HasReleases:  true,
		LinuxOnly:    true,
		BuiltInClass: "default",
		BuiltInPools: []string{"default", "system-surge"},
		Hardware:     azureHardware,
		Priorities:   Priorities{Keys: []string{aks + "scalesetpriority", aks + "priority"}, CapacityTypes: map[string]string{"regular": "on-demand", "spot": "spot"}},
		Places:       azurePlaces,
		FIPSKey:      aks + "fips_enabled",
		Images: ImageLabel{
			Key:    aks + "os-sku",
			Values: map[string]string{"ubuntu": "Ubuntu", "ubuntu2204": "Ubuntu", "ubuntu2404": "Ubuntu", "azurelinux": "AzureLinux"},
		},
	},
}, coreLabels(), azureLabels())

var azureHardware = HardwareKeys{
	Name:       sku + "name",
	Family:     sku + "family",
	CPU:        sku + "cpu",
	Memory:     sku + "memory",
	GPUCount:   sku + "gpu-count",
	GPUMaker:   sku + "gpu-manufacturer",
	Successors: map[string]string{sku + "accelerator": sku + "gpu-name"},
}

var azurePlaces = Places{
	Zone:    regexp.MustCompile(`^[a-z][a-z\d]+-\d$`),
	Region:  regexp.MustCompile(`^[a-z][a-z\d]+$`),
	Example: "westeurope-1",
	NoZone:  "0",
}

func azureLabels() []Label {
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
		closed(sku+"networking-accelerated", Hardware, "true", "false"),
		closed(sku+"storage-premium-capable", Hardware, "true", "false"),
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
		closed(aks+"scalesetpriority", Offering, "regular", "spot"),
		closed(aks+"priority", Offering, "regular", "spot"),
		closed(aks+"os-sku", Setup, "Ubuntu", "AzureLinux", "Windows2022", "Windows2025"),
		optional(closed(aks+"fips_enabled", Setup, "true")),
	}
}
