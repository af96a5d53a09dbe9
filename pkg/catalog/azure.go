package catalog

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

const (
	azureGroup  = "karpenter.azure.com"
	azurePrefix = azureGroup + "/sku-"
	aksPrefix   = "kubernetes.azure.com/sku-"
)

//go:embed azure.txt
var azureTable string

// Azure returns the built-in catalog of Azure's sizes. It has the memory of most of them, rounded down to whole GiB.
func Azure() *Catalog { return builtInAzure() }

var builtInAzure = sync.OnceValue(func() *Catalog {
	b := newBuilder(azureGroup)
	for _, size := range azureTableSizes() {
		t := size.instanceType()
		if t.exclusion == 0 && size.isSized {
			t.setAzureSize(size.cpus, cmp.Or(size.gib, size.gibPerCPU*size.cpus)*1024)
			t.setAzureGPUs(size.gpuMaker, size.gpus)
		}
		b.add(t)
	}
	b.column(azurePrefix + "memory").isRounded = true
	b.column(aksPrefix + "memory").isRounded = true
	return b.finish()
})

// azureSize is what the table says of a size.
type azureSize struct {
	name, gpuMaker             string
	exclusion                  Exclusion
	isSized                    bool
	cpus, gib, gibPerCPU, gpus int64
}

func azureTableSizes() []azureSize {
	var sizes []azureSize
	for line := range tableLines(azureTable) {
		for _, pattern := range line.names {
			for _, number := range line.sizes {
				size := azureSize{name: "Standard_" + strings.Replace(pattern, "#", number.name, 1), cpus: parseFigure(number.name)}
				for _, trait := range slices.Concat(line.traits, number.traits) {
					size.apply(trait)
				}
				sizes = append(sizes, size)
			}
		}
	}
	return sizes
}

func (s *azureSize) apply(trait string) {
	name, value, _ := strings.Cut(trait, "=")
	switch name {
	case "gpu":
		s.gpuMaker = value
	case "gib/cpu":
		s.isSized, s.gibPerCPU = true, parseFigure(value)
	case "unsized":
		s.isSized = false
	case "cpu":
		s.cpus = parseFigure(value)
	case "gib":
		s.gib = parseFigure(value)
	case "n":
		s.gpus = parseFigure(value)
	case "restricted":
		s.exclusion = Restricted
	case "small":
		s.exclusion = TooSmall
	case "unparsed":
		s.exclusion = UnreadableName
	}
}

// azureName holds the parts of a name such as Standard_NC24ads_A100_v4 or Standard_E8-2s_v6.
type azureName struct {
	family, subfamily, features, accelerator, version string
	constrained                                       bool
}

var (
	azureNameStart   = regexp.MustCompile(`^(?:Standard|Basic)_([A-Z])([A-Z]*)\d+(-\d+)?([a-z]*)`)
	azureVersion     = regexp.MustCompile(`_v(\d+)`)
	azureAccelerator = regexp.MustCompile(`_([A-Z]\w*\d\w*?)_v\d`)
)

func parseAzureName(name string) (azureName, bool) {
	parts := azureNameStart.FindStringSubmatch(name)
	if parts == nil {
		return azureName{}, false
	}
	parsed := azureName{family: parts[1], subfamily: parts[2], constrained: parts[3] != "", features: parts[4]}
	rest := name[len(parts[0]):]
	if version := azureVersion.FindStringSubmatch(rest); version != nil {
		parsed.version = version[1]
	}
	accelerator := azureAccelerator.FindStringSubmatch(rest)
	// The provider's parser passes over the names of AMD's Instinct models.
	if accelerator != nil && !strings.HasPrefix(accelerator[1], "MI") {
		parsed.accelerator = accelerator[1]
	}
	return parsed, true
}

func (n azureName) series() string {
	series := n.family + n.subfamily + n.features
	if n.version == "" {
		return series
	}
	return series + "_v" + n.version
}

func (n azureName) architecture() string {
	// NVIDIA's GB200 and GB300 come with its own Arm processor, which the feature letters do not show.
	if strings.Contains(n.features, "p") || strings.HasPrefix(n.accelerator, "GB") {
		return "arm64"
	}
	return "amd64"
}

func (n azureName) exclusion() Exclusion {
	switch {
	case n.constrained:
		return ConstrainedCPUs
	case (n.family == "D" || n.family == "E") && strings.HasPrefix(n.subfamily, "C"):
		return Confidential
	default:
		return 0
	}
}

func (s azureSize) instanceType() instanceType {
	t := instanceType{name: s.name, labels: map[string]string{azurePrefix + "name": s.name}, hardware: unknownHardware(), exclusion: s.exclusion}
	name, parsed := parseAzureName(s.name)
	if !parsed || s.exclusion == UnreadableName {
		t.exclusion = UnreadableName
		return t
	}
	t.exclusion = cmp.Or(s.exclusion, name.exclusion())
	t.labels[provider.Arch] = name.architecture()
	t.labels[azurePrefix+"family"] = name.family
	t.labels[azurePrefix+"series"] = name.series()
	t.labels[azurePrefix+"version"] = cmp.Or(name.version, "1")
	t.setOptional(azurePrefix+"accelerator", name.accelerator)
	t.setOptional(azurePrefix+"gpu-manufacturer", s.gpuMaker)
	t.hardware.setGPUs(s.gpuMaker, Unknown)
	if s.gpuMaker == "" {
		t.absent = append(t.absent, azurePrefix+"gpu-name")
		t.labels[azurePrefix+"gpu-count"] = "0"
	} else {
		t.setOptional(azurePrefix+"gpu-name", name.accelerator)
	}
	return t
}

func (t *instanceType) setAzureSize(cpus, memoryMiB int64) {
	t.hardware.CPUs, t.hardware.MemoryMiB = cpus, memoryMiB
	for _, prefix := range []string{azurePrefix, aksPrefix} {
		t.labels[prefix+"cpu"] = decimal(cpus)
		t.labels[prefix+"memory"] = decimal(memoryMiB)
	}
}

func (t *instanceType) setAzureGPUs(maker string, count int64) {
	if maker != "" && count > 0 {
		t.labels[azurePrefix+"gpu-count"] = decimal(count)
		t.hardware.setGPUs(maker, count)
	}
}
