package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

const described = `{"InstanceTypes": [
{"InstanceType": "g6.12xlarge", "Hypervisor": "nitro", "ProcessorInfo": {"SupportedArchitectures": ["x86_64"], "Manufacturer": "AMD"}, "VCpuInfo": {"DefaultVCpus": 48},
 "MemoryInfo": {"SizeInMiB": 196608}, "InstanceStorageInfo": {"TotalSizeInGB": 3760, "NvmeSupport": "required"},
 "GpuInfo": {"Gpus": [{"Name": "L4", "Manufacturer": "NVIDIA", "Count": 4, "MemoryInfo": {"SizeInMiB": 22888}}]}},
{"InstanceType": "inf2.xlarge", "Hypervisor": "nitro", "ProcessorInfo": {"SupportedArchitectures": ["x86_64"], "Manufacturer": "AMD"}, "VCpuInfo": {"DefaultVCpus": 4},
 "MemoryInfo": {"SizeInMiB": 16384}, "NeuronInfo": {"NeuronDevices": [{"Name": "Inferentia2", "Count": 1}]}},
{"InstanceType": "m7g.metal", "ProcessorInfo": {"SupportedArchitectures": ["arm64"], "Manufacturer": "AWS"}, "VCpuInfo": {"DefaultVCpus": 64}, "MemoryInfo": {"SizeInMiB": 262144}},
{"InstanceType": "mac1.metal", "ProcessorInfo": {"SupportedArchitectures": ["x86_64_mac"]}, "VCpuInfo": {"DefaultVCpus": 12}}]}`

func TestDescribeInstanceTypesAgreesWithTheTable(t *testing.T) {
	parsed, err := catalog.Parse([]byte(described))
	if err != nil || parsed.All().Len() != 3 {
		t.Fatal(err)
	}
	for _, name := range parsed.Values(provider.InstanceType) {
		for _, key := range provider.AWS.Keys() {
			of := func(c *catalog.Catalog) []string {
				return c.Select(provider.InstanceType, requirement.OneOf(name)).Values(key)
			}
			if !slices.Equal(of(parsed), of(catalog.EC2())) {
				t.Errorf("%s has %s %q, and in the table %q", name, key, of(parsed), of(catalog.EC2()))
			}
		}
	}
}

func TestWhatIsNotStatedRulesNothingOut(t *testing.T) {
	parsed, err := catalog.Parse([]byte(`nodeClassGroup: karpenter.azure.com
types:
- {name: has, labels: {gpu: 2}}
- {name: lacks, absent: [gpu]}
- {name: unknown}`))
	if err != nil {
		t.Fatal(err)
	}
	for operator, want := range map[requirement.Operator]string{requirement.Exists: "[has unknown]", requirement.DoesNotExist: "[lacks unknown]"} {
		if got := fmt.Sprint(parsed.Select("gpu", requirement.Entry{Operator: operator}.Set()).Values(provider.InstanceType)); got != want {
			t.Errorf("%s: got %s, want %s", operator, got, want)
		}
	}
	if !parsed.Describes(provider.Azure, "") || parsed.Describes(provider.AWS, "") || parsed.Select("other", requirement.OneOf("a")).Len() != 3 {
		t.Error("the catalog speaks of what it does not hold")
	}
}

func TestBadFiles(t *testing.T) {
	for file, want := range map[string]string{
		"":                   "neither",
		"type: []":           "field type not found",
		"types: [{name: a}]": "nodeClassGroup is missing",
		"version: 2":         "version 2",
		"nodeClassGroup: a\ntypes: [{name: a}, {name: a}]": "types[1]",
		`{"InstanceTypes": [{"InstanceType": "a.b"}]}`:     "without --query",
	} {
		if _, err := catalog.Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}
