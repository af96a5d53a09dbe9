package cloud_test

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

const (
	one, mi, gi, gb = allocatable.One, allocatable.Mi, allocatable.Gi, allocatable.GB

	cpu, memory, storage, pods = allocatable.CPU, allocatable.Memory, allocatable.Storage, allocatable.Pods

	missing      = "missing"
	al2023       = "amiFamily: AL2023, "
	bottlerocket = "amiFamily: Bottlerocket, "
	windows      = "amiFamily: Windows2022, "
)

func exactly(n int64) allocatable.Amount { return between(n, n) }

func between(least, most int64) allocatable.Amount {
	return allocatable.Amount{Least: least, Most: most}
}

func input(t testing.TB, id provider.ID, spec, version string) allocatable.Input {
	t.Helper()
	in := allocatable.Input{Catalog: catalog.BuiltIn().For(id, "")}
	in.Release, _ = release.Parse(version)
	in.Release = in.Release.Of(id)
	if spec == missing {
		return in
	}
	group, kind := id.NodeClass()
	data, err := yaml.YAMLToJSON([]byte("{apiVersion: " + group + "/v1, kind: " + kind + ", spec: {" + spec + "}}"))
	if err != nil {
		t.Fatal(err)
	}
	class, err := model.DecodeManifest(data)
	if err != nil {
		t.Fatal(err)
	}
	in.Class = class.Class
	return in
}

func tableOf(id provider.ID, in allocatable.Input) *allocatable.Table {
	return allocatable.New(in.Catalog, cloud.Of(id).Sizer(in))
}

func indexOf(t *testing.T, types *catalog.Catalog, name string) int {
	t.Helper()
	for index := range types.Len() {
		if types.Name(index) == name {
			return index
		}
	}
	t.Fatalf("%s is not in the catalog", name)
	return 0
}

type sizeCase struct {
	spec, release, instanceType, resource string
	want                                  allocatable.Amount
	lacks                                 string
}

func runSizes(t *testing.T, id provider.ID, own *catalog.Catalog, cases map[string]sizeCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			in := input(t, id, c.spec, c.release)
			in.Catalog = own
			resource := tableOf(id, in).Resource(c.resource)
			if got := resource.Allocatable(indexOf(t, own, c.instanceType)); got != c.want {
				t.Errorf("got %v, want %v", got, c.want)
			}
			if lacks := resource.Lacks(); !strings.Contains(lacks, c.lacks) {
				t.Errorf("it lacks %q, want %q", lacks, c.lacks)
			}
		})
	}
}

// An m5.large has 2 vCPUs, 7577Mi by Karpenter's estimate, and addresses for 29 pods.
func TestEC2(t *testing.T) {
	const m5, soft = "m5.large", "kubelet: {evictionHard: {memory.available: 200Mi}, evictionSoft: {memory.available: 500Mi}}"
	volume := func(device, size string) string {
		return "{deviceName: " + device + ", ebs: {volumeSize: " + size + "}}"
	}
	volumes := func(all ...string) string { return "blockDeviceMappings: [" + strings.Join(all, ", ") + "]" }
	runSizes(t, provider.AWS, catalog.EC2(), map[string]sizeCase{
		"default CPU":                       {al2023, "", m5, cpu, exactly(1930), ""},
		"default memory":                    {al2023, "", m5, memory, exactly(6903 * mi), ""},
		"maxPods reserves nothing more":     {al2023 + "kubelet: {maxPods: 110}", "", m5, memory, exactly(6903 * mi), ""},
		"but it does on Bottlerocket":       {bottlerocket + "kubelet: {maxPods: 110}", "", m5, memory, exactly(6012 * mi), ""},
		"kubeReserved replaces the default": {al2023 + "kubelet: {kubeReserved: {cpu: 500m}, systemReserved: {cpu: 0.1}}", "", m5, cpu, exactly(1400), ""},
		"a threshold of 100% is off":        {al2023 + "kubelet: {evictionHard: {nodefs.available: 100%}}", "", m5, storage, exactly(19 * gi), ""},
		"soft eviction counts in 1.8":       {al2023 + soft, "1.8.0", m5, memory, exactly(6503 * mi), ""},
		"and not from 1.9":                  {al2023 + soft, "1.9.0", m5, memory, exactly(6803 * mi), ""},
		"podsPerCore":                       {al2023 + "kubelet: {podsPerCore: 3}", "", m5, pods, exactly(6 * one), ""},
		"podsPerCore on Bottlerocket":       {bottlerocket + "kubelet: {podsPerCore: 3}", "", m5, pods, exactly(29 * one), ""},
		"pods on Windows":                   {windows, "", m5, pods, exactly(110 * one), ""},
		"addresses on Windows":              {windows, "", m5, "vpc.amazonaws.com/PrivateIPv4Address", exactly(9 * one), ""},
		"an EFA takes an interface":         {al2023 + "networkInterfaces: [{networkCardIndex: 0, interfaceType: efa-only}]", "", m5, pods, exactly(20 * one), ""},
		"Bottlerocket's data volume":        {bottlerocket + volumes(volume("/dev/xvda", "4Gi"), volume("/dev/xvdb", "100Gi")), "", m5, storage, exactly(89 * gi), ""},
		"a volume on another device":        {al2023 + volumes(volume("/dev/xvdb", "100Gi")), "", m5, storage, exactly(17 * gi), ""},
		"Custom's last volume":              {"amiFamily: Custom, " + volumes(volume("a", "100Gi"), volume("b", "10Gi")), "", m5, storage, exactly(8 * gi), ""},
		"RAID0":                             {al2023 + "instanceStorePolicy: RAID0", "", "m5d.xlarge", storage, exactly(135*gb - gi), "catalog"},
		"RAID0 without disks":               {al2023 + "instanceStorePolicy: RAID0", "", m5, storage, exactly(17 * gi), ""},
		"more reserved than there is":       {al2023 + "kubelet: {kubeReserved: {cpu: 3}}", "", m5, cpu, exactly(-one), ""},
		"an expression":                     {al2023 + "kubelet: {kubeReserved: {cpu: vcpus * 10}}", "", m5, cpu, between(0, 2*one), "expression"},
		"a placeholder for the kubelet":     {al2023 + "kubelet: '${KUBELET}'", "", m5, memory, between(0, 7577*mi), "placeholder"},
		"a placeholder for the family":      {"amiFamily: '${FAMILY}'", "", m5, pods, between(29*one, 110*one), "placeholder"},
		"a placeholder for a key":           {al2023 + "kubelet: {kubeReserved: {'${x}': '${x}'}}", "", m5, cpu, between(0, 2*one), "placeholder"},
		"a volume of no size":               {al2023 + volumes(volume("/dev/xvda", "0Gi")), "", m5, storage, between(0, allocatable.Unbounded), "placeholder"},
		"a null":                            {al2023 + "kubelet: {maxPods: null}", "", m5, pods, exactly(29 * one), ""},
		"no class":                          {missing, "", m5, cpu, between(0, 2*one), "not in the input"},
		"GPUs need no class":                {missing, "", "g5.12xlarge", "nvidia.com/gpu", exactly(4 * one), ""},
		"Neuron cores before 1.1":           {al2023, "1.0.0", "inf2.xlarge", "aws.amazon.com/neuroncore", exactly(0), ""},
		"pod-eni on a new type":             {al2023, "1.15.0", "c9g.large", "vpc.amazonaws.com/pod-eni", exactly(9 * one), ""},
		"an unheard-of resource":            {al2023, "", m5, "example.com/dongle", exactly(0), ""},
	})
}

func TestAzure(t *testing.T) {
	const d4 = "Standard_D4s_v3"
	listed, err := catalog.Parse([]byte(`[{"name": "Standard_D4s_v3", "capabilities": [{"name": "vCPUs", "value": "4"}, {"name": "MemoryGB", "value": "16"}]}]`))
	if err != nil {
		t.Fatal(err)
	}
	const estimated = 15_891_378_995 * one // 16Gi less 7.5%
	runSizes(t, provider.Azure, listed, map[string]sizeCase{
		"CPU":              {missing, "", d4, cpu, exactly(3860), ""},
		"memory":           {missing, "", d4, memory, exactly(estimated - (2662+750)*mi), ""},
		"the default disk": {"", "", d4, storage, exactly(128 * gb), ""},
		"another disk":     {"osDiskSizeGB: 64", "", d4, storage, exactly(64 * gb), ""},
		"maxPods":          {"maxPods: 50", "", d4, pods, exactly(50 * one), ""},
		"no maxPods":       {"", "", d4, pods, between(30*one, 250*one), "network plugin"},
	})
	runSizes(t, provider.Azure, catalog.Azure(), map[string]sizeCase{
		"built-in memory": {"", "", d4, memory, exactly(12313637683000), "list-skus"},
		"built-in no GPU": {"", "", d4, "nvidia.com/gpu", exactly(0), ""},
	})
}

func TestAutoMode(t *testing.T) {
	runSizes(t, provider.AutoMode, catalog.EC2(), map[string]sizeCase{
		"CPU":      {missing, "", "m5.large", cpu, between(1930, 2000), "does not publish"},
		"pods":     {missing, "", "m5.24xlarge", pods, exactly(110 * one), ""},
		"the disk": {"ephemeralStorage: {size: 100Gi}", "", "m5.large", storage, between(89*gi, 100*gi), ""},
	})
}

func TestLaunchable(t *testing.T) {
	for name, c := range map[string]struct {
		id                          provider.ID
		spec, release, instanceType string
		want                        bool
	}{
		"a1 on AL2023":             {provider.AWS, al2023, "", "a1.large", false},
		"a1 on AL2023 before 1.11": {provider.AWS, al2023, "1.10.0", "a1.large", true},
		"Arm on Windows":           {provider.AWS, windows, "", "m7g.large", false},
		"Xen with tracking":        {provider.AWS, al2023 + "connectionTracking: {}", "", "m4.large", false},
		"small in Auto Mode":       {provider.AutoMode, missing, "", "t3.small", false},
		"medium in Auto Mode":      {provider.AutoMode, missing, "", "t3.medium", true},
	} {
		t.Run(name, func(t *testing.T) {
			launchable := tableOf(c.id, input(t, c.id, c.spec, c.release)).Launchable()
			if got := slices.Contains(launchable.Names(), c.instanceType); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}

func TestRealMemoryLacksTheEstimate(t *testing.T) {
	table := tableOf(provider.AWS, input(t, provider.AWS, al2023, ""))
	if got, want := table.RealMemory(indexOf(t, catalog.EC2(), "m5.large")), (8192-574-100)*mi; got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func BenchmarkNew(b *testing.B) {
	in := input(b, provider.AWS, al2023+"kubelet: {maxPods: 110}", "")
	for b.Loop() {
		tableOf(provider.AWS, in)
	}
}
