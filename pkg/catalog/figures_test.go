package catalog_test

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

func TestRoundedMemory(t *testing.T) {
	sizes := catalog.Azure()
	of16GiB := sizes.Select(provider.InstanceType, requirement.OneOf("Standard_D4s_v5"))
	for _, key := range []string{"karpenter.azure.com/sku-memory", "kubernetes.azure.com/sku-memory"} {
		for entry, want := range map[string]string{
			"Gt 16383": "yes", "Gt 16384": "maybe", "Gt 17406": "maybe", "Gt 17407": "no",
			"Lt 16384": "no", "Lt 16385": "maybe", "Lt 17407": "maybe", "Lt 17408": "yes",
			"In 16384": "maybe", "In 17407": "maybe", "In 17408": "no", "NotIn 16384": "maybe", "NotIn 8192": "yes",
			"Exists": "yes", "DoesNotExist": "no",
		} {
			words := strings.Fields(entry)
			set := requirement.Entry{Operator: requirement.Operator(words[0]), Values: words[1:]}.Set()
			isSelected, isDecided := !of16GiB.Intersect(sizes.Select(key, set)).Empty(), !of16GiB.Deciding(key, set).Empty()
			if isSelected != (want != "no") || isDecided != (want != "maybe") {
				t.Errorf("%s %s: selected is %t and decided %t, want %s", key, entry, isSelected, isDecided, want)
			}
		}
	}
	if of16GiB.Deciding("karpenter.azure.com/sku-cpu", requirement.OneOf("4")).Empty() {
		t.Error("the vCPUs are not rounded, and must be decided")
	}
}

func TestStatedResources(t *testing.T) {
	file := func(fields string) []byte {
		return []byte("nodeClassGroup: karpenter.example.com\ntypes: [{name: small, " + fields + "}]")
	}
	parsed, err := catalog.Parse(file("capacity: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}, allocatable: {cpu: 3900m}"))
	if err != nil {
		t.Fatal(err)
	}
	if h := parsed.Hardware(0); h.CPUs != 4 || h.MemoryMiB != 16384 || h.NVIDIAGPUs != 1 || h.Stated.Allocatable["cpu"] != 3900 {
		t.Errorf("got %+v with %+v", h, h.Stated)
	}
	for fields, want := range map[string]string{
		"capacity: {memory: 16GB}":                     `types[0]: capacity has "16GB" for "memory"`,
		"capacity: {cpu: -1}":                          `capacity has "-1"`,
		"capacity: {cpu: ''}":                          `capacity has ""`,
		"capacity: {cpu: 4}, allocatable: {cpu: most}": `allocatable has "most"`,
		"capacity: {cpu: 4}, allocatable: {cpu: 4.1}":  "allocatable has more cpu than capacity",
		"allocatable: {cpu: 4}":                        "allocatable has more cpu than capacity",
	} {
		if _, err := catalog.Parse(file(fields)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fields, err, want)
		}
	}
}
