package conformance

import (
	"cmp"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

func TestAllocatableAgreesWithTheProvidersReference(t *testing.T) {
	headings := map[string]string{
		allocatable.CPU:     "allocatable-cpu",
		allocatable.Memory:  "allocatable-memory",
		allocatable.Storage: "allocatable-ephemeral-storage",
	}
	resources := []string{
		allocatable.CPU, allocatable.Memory, allocatable.Storage, allocatable.Pods, "vpc.amazonaws.com/pod-eni",
		"amd.com/gpu", "nvidia.com/gpu", "aws.amazon.com/neuron", "aws.amazon.com/neuroncore", "vpc.amazonaws.com/efa",
	}
	table := allocatable.New(catalog.EC2(), cloud.Of(provider.AWS).Sizer(allocatable.Input{
		Catalog: catalog.EC2(),
		Class:   &model.Class{ImageFamily: "al2023"},
		Release: must(release.Parse("aws/1.14.1")),
	}))
	indexes := indexesByName(catalog.EC2())
	rows := referenceRows(besideLabels(t, "ec2-resources.csv"))
	if len(rows) != len(indexes) {
		t.Fatalf("the catalog has %d types, want %d", len(indexes), len(rows))
	}
	for _, row := range rows {
		for _, name := range resources {
			want := resource.MustParse(cmp.Or(row[cmp.Or(headings[name], name)], "0"))
			got := table.Resource(name).Allocatable(indexes[row["instance-type"]])
			if !got.Known() || got.Least != want.MilliValue() {
				t.Errorf("%s leaves %v thousandths of %s, want %d", row["instance-type"], got, name, want.MilliValue())
			}
		}
	}
}
