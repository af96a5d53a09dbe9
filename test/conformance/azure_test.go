package conformance

import (
	"math"
	"strconv"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

type azureFigures struct {
	arch            string
	cpus, gib, gpus int64
}

// sizedOnAzure returns the published figures of the sizes that the provider launches, by their index in the catalog.
func sizedOnAzure(t *testing.T) map[int]azureFigures {
	t.Helper()
	indexes, sized := indexesByName(catalog.Azure()), map[int]azureFigures{}
	for _, row := range referenceRows(besideLabels(t, "azure-sizes.csv")) {
		number := func(heading string) int64 { return must(strconv.ParseInt(row[heading], 10, 64)) }
		index, isListed := indexes[row["name"]]
		if exclusion, _ := catalog.Azure().Excludes(provider.InstanceType, row["name"]); isListed && exclusion == 0 {
			sized[index] = azureFigures{row["arch"], number("vcpus"), number("memory-gib-rounded-down"), number("gpus")}
		}
	}
	if len(sized) < 900 {
		t.Fatalf("only %d of the published sizes are in the catalog", len(sized))
	}
	return sized
}

func TestAzureCatalogAgreesWithThePublishedSizes(t *testing.T) {
	const prefix = "karpenter.azure.com/sku-"
	sizes, sized := catalog.Azure(), sizedOnAzure(t)
	for index := range sizes.Len() {
		name, hardware := sizes.Name(index), sizes.Hardware(index)
		want, isSized := sized[index]
		if !isSized {
			if hardware.CPUs != catalog.Unknown || hardware.MemoryMiB != catalog.Unknown {
				t.Errorf("%s has figures that nothing supports: %+v", name, hardware)
			}
			continue
		}
		// The provider counts only the GPUs that it supports.
		switch maker, _ := sizes.Label(index, prefix+"gpu-manufacturer"); {
		case maker == "":
			want.gpus = 0
		case want.gpus == 0: // the list has no count for some sizes that have a GPU
			want.gpus = catalog.Unknown
		}
		if hardware.CPUs != want.cpus || hardware.MemoryMiB != want.gib<<10 || hardware.NVIDIAGPUs+hardware.AMDGPUs != want.gpus {
			t.Errorf("%s has %+v, want %+v", name, hardware, want)
		}
		gpuCount := ""
		if want.gpus != catalog.Unknown {
			gpuCount = strconv.FormatInt(want.gpus, 10)
		}
		for key, value := range map[string]string{
			provider.Arch: want.arch, prefix + "cpu": strconv.FormatInt(want.cpus, 10), prefix + "memory": strconv.FormatInt(want.gib<<10, 10),
			prefix + "gpu-count": gpuCount,
		} {
			if got, _ := sizes.Label(index, key); got != value {
				t.Errorf("%s has %s %q, want %q", name, key, got, value)
			}
		}
	}
}

// reservedOnAKS adds up a rate in hundredths for each whole unit. The last rate holds above the last bound.
func reservedOnAKS(units int64, bounds, rates []int64) (hundredths int64) {
	for unit, step := int64(1), 0; unit <= units; unit++ {
		if step < len(bounds) && unit > bounds[step] {
			step++
		}
		hundredths += rates[step]
	}
	return hundredths
}

func TestAzureAllocatableAgreesWithTheProvidersFormula(t *testing.T) {
	table := allocatable.New(catalog.Azure(), cloud.Of(provider.Azure).Sizer(allocatable.Input{Catalog: catalog.Azure(), Class: &model.Class{}}))
	for index, size := range sizedOnAzure(t) {
		millicores := size.cpus*1000 - 10*reservedOnAKS(size.cpus, []int64{1, 2, 4}, []int64{6, 4, 2, 1})
		reservedMiB := 750 + 1024*reservedOnAKS(size.gib, []int64{4, 8, 16, 128}, []int64{25, 20, 10, 6, 2})/100
		bytes := size.gib<<30 - int64(math.Ceil(float64(size.gib<<30)*0.075)) - reservedMiB<<20
		// The provider truncates a sum of floats, which can reserve one millicore or one MiB less.
		for name, want := range map[string]struct{ exact, slack int64 }{allocatable.CPU: {millicores, 1}, allocatable.Memory: {bytes * 1000, 1000 << 20}} {
			got := table.Resource(name).Allocatable(index)
			if !got.Known() || got.Least != want.exact && got.Least != want.exact+want.slack {
				t.Errorf("%s leaves %v thousandths of %s, want %d", catalog.Azure().Name(index), got, name, want.exact)
			}
		}
	}
}
