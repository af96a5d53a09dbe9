package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// The Azure provider launches no size below these.
const (
	leastAzureCPUs      = 2
	leastAzureMemoryMiB = 3584
)

// listedSKU is an entry in the output of `az vm list-skus`, which lists disks and hosts too.
type listedSKU struct {
	Name, ResourceType string
	Capabilities       []struct{ Name, Value string }
}

func fromListedSKUs(data []byte) (*Catalog, error) {
	var listed []listedSKU
	if err := json.Unmarshal(data, &listed); err != nil {
		return nil, fmt.Errorf("it is not JSON as `az vm list-skus --output json` writes it: %w", err)
	}
	builtIn := map[string]azureSize{}
	for _, size := range azureTableSizes() {
		builtIn[size.name] = size
	}
	b := newBuilder(azureGroup)
	for _, sku := range listed {
		// A size is listed once for each region.
		if cmp.Or(sku.ResourceType, "virtualMachines") != "virtualMachines" || b.holds(sku.Name) {
			continue
		}
		if sku.cpus() == Unknown || sku.memoryMiB() == Unknown {
			return nil, fmt.Errorf("%q lacks the capability vCPUs or MemoryGB: run `az vm list-skus` without --query", sku.Name)
		}
		size := builtIn[sku.Name]
		size.name = sku.Name
		b.add(sku.instanceType(size))
	}
	if b.Len() == 0 {
		return nil, errNoTypes
	}
	return b.finish(), nil
}

func (s *listedSKU) capability(name string) string {
	for _, capability := range s.Capabilities {
		if capability.Name == name {
			return capability.Value
		}
	}
	return ""
}

func (s *listedSKU) supports(name string) string {
	return strconv.FormatBool(strings.EqualFold(s.capability(name), "true"))
}

func (s *listedSKU) cpus() int64 { return parseFigure(s.capability("vCPUs")) }

// memoryMiB reads MemoryGB, which is in GiB despite its name.
func (s *listedSKU) memoryMiB() int64 {
	gib, err := strconv.ParseFloat(s.capability("MemoryGB"), 64)
	if err != nil {
		return Unknown
	}
	return parseFigure(decimal(int64(gib * 1024)))
}

func (s *listedSKU) instanceType(size azureSize) instanceType {
	t := size.instanceType()
	t.setAzureSize(s.cpus(), s.memoryMiB())
	if t.hardware.CPUs < leastAzureCPUs || t.hardware.MemoryMiB < leastAzureMemoryMiB {
		t.exclusion = cmp.Or(t.exclusion, TooSmall)
	}

	t.labels[azurePrefix+"storage-premium-capable"] = s.supports("PremiumIO")
	t.labels[azurePrefix+"networking-accelerated"] = s.supports("AcceleratedNetworkingEnabled")
	switch s.capability("CpuArchitectureType") {
	case "x64":
		t.labels[provider.Arch] = "amd64"
	case "Arm64":
		t.labels[provider.Arch] = "arm64"
	}
	s.describeGPUs(&t, size.gpuMaker)
	return t
}

func (s *listedSKU) describeGPUs(t *instanceType, maker string) {
	count := parseFigure(s.capability("GPUs"))
	switch {
	case count <= 0:
	case maker != "":
		t.setAzureGPUs(maker, count)
	default:
		// The list does not say who made a GPU, and a newer provider may support this one.
		delete(t.labels, azurePrefix+"gpu-count")
		t.absent = slices.DeleteFunc(t.absent, func(key string) bool { return strings.HasPrefix(key, azurePrefix+"gpu-") })
		t.hardware.NVIDIAGPUs = Unknown
		t.hardware.AMDGPUs = Unknown
	}
}
