// Package oracle holds Plumbline against Karpenter's own code, on generated worlds.
package oracle

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	_ "github.com/aws/karpenter-provider-aws/pkg/apis/v1" // registers the provider's labels with Karpenter
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestMain(m *testing.M) {
	// Defaults, which the command line may override.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		must(0, flag.Set(name, value))
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var quiet = logr.NewContext(context.Background(), logr.Discard())

const aws = "karpenter.k8s.aws/instance-"

// universe is every instance type that there is, for both sides. The clock speeds of m7i differ, so that no list of families selects by them.
var universe = []struct{ name, arch, cpu, gpu, clock string }{
	{"m7i.large", "amd64", "2", "", "3200"}, {"m7i.xlarge", "amd64", "4", "", "3400"}, {"m7i-flex.large", "amd64", "2", "", "3200"},
	{"m7g.large", "arm64", "2", "", "2600"}, {"m7g.2xlarge", "arm64", "8", "", "2600"},
	{"g6.xlarge", "amd64", "4", "l4", "3400"}, {"g5g.2xlarge", "arm64", "8", "t4g", "2500"},
}

func labelsOf(i int) map[string]string {
	t := universe[i]
	family, _, _ := strings.Cut(t.name, ".")
	return map[string]string{
		provider.InstanceType: t.name, provider.Arch: t.arch, aws + "family": family, aws + "cpu": t.cpu, aws + "gpu-name": t.gpu,
		aws + "capability-flex": strconv.FormatBool(strings.HasSuffix(family, "-flex")), aws + "cpu-sustained-clock-speed-mhz": t.clock,
	}
}

var smallCatalog = func() *catalog.Catalog {
	file := "nodeClassGroup: karpenter.k8s.aws\ntypes:\n"
	for i, t := range universe {
		labels, absent := labelsOf(i), ""
		if t.gpu == "" {
			delete(labels, aws+"gpu-name")
			absent = aws + "gpu-name"
		}
		file += fmt.Sprintf("- {name: %s, labels: %s, absent: [%s]}\n", t.name, must(json.Marshal(labels)), absent)
	}
	return must(catalog.Parse([]byte(file)))
}()

var engine = must(validate.New(validate.Options{Catalog: smallCatalog}))

func instanceTypes() (types []*cloudprovider.InstanceType) {
	for i, t := range universe {
		it := &cloudprovider.InstanceType{
			Name: t.name, Requirements: scheduling.NewLabelRequirements(labelsOf(i)), Overhead: &cloudprovider.InstanceTypeOverhead{},
			Capacity: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(t.cpu)},
		}
		if t.gpu == "" {
			it.Requirements[aws+"gpu-name"] = scheduling.NewRequirement(aws+"gpu-name", corev1.NodeSelectorOpDoesNotExist)
		}
		it.Requirements.Add(scheduling.NewRequirement(provider.CapacityType, corev1.NodeSelectorOpIn, "spot", "on-demand"), scheduling.NewRequirement(provider.Zone, corev1.NodeSelectorOpIn, "zone-a", "zone-b"))
		for _, capacity := range []string{"spot", "on-demand"} {
			for _, zone := range []string{"zone-a", "zone-b"} {
				it.Offerings = append(it.Offerings, &cloudprovider.Offering{
					Price: 1, Available: true, Requirements: scheduling.NewLabelRequirements(map[string]string{provider.CapacityType: capacity, provider.Zone: zone}),
				})
			}
		}
		types = append(types, it)
	}
	return types
}

// vocabulary maps keys to the values that they are drawn with.
type vocabulary map[string][]string

var sensible = vocabulary{
	provider.Arch: {"amd64", "arm64"}, "beta.kubernetes.io/arch": {"amd64", "arm64"}, provider.CapacityType: {"spot", "on-demand"}, provider.Zone: {"zone-a", "zone-b"},
	aws + "family": {"m7i", "m7g", "g6"}, aws + "cpu": {"2", "4", "8"}, aws + "gpu-name": {"l4", "t4g"}, "team": {"a", "b"}, "rack": {"0", "1", "2", "3"},
}

func (v vocabulary) with(more vocabulary) vocabulary {
	all := maps.Clone(v)
	maps.Copy(all, more)
	return all
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func (v vocabulary) key(t *rapid.T) string { return pick(t, slices.Sorted(maps.Keys(v))...) }

// entries draws requirements that a CRD would accept, in the fixture's notation.
func (v vocabulary) entries(t *rapid.T, most int) (written []string) {
	for range rapid.IntRange(0, most).Draw(t, "entries") {
		key := v.key(t)
		operators := []string{"In", "In", "In", "NotIn", "Exists", "DoesNotExist"}
		if _, err := strconv.Atoi(v[key][0]); err == nil {
			operators = append(operators, "Gt", "Lt", "Gte", "Lte")
		}
		entry := key + " " + pick(t, operators...)
		switch {
		case strings.HasSuffix(entry, "In"):
			entry += " " + strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(v[key]), 1, min(2, len(v[key])), rapid.ID).Draw(t, "values"), ",")
		case !strings.HasSuffix(entry, "Exists") && !strings.HasSuffix(entry, "Exist"):
			entry += " " + pick(t, v[key]...)
		}
		written = append(written, entry)
	}
	return written
}

// labels draws a pool's template labels.
func (v vocabulary) labels(t *rapid.T) string {
	labels := map[string]string{}
	for range rapid.IntRange(0, 2).Draw(t, "labels") {
		key := v.key(t)
		labels[key] = pick(t, v[key]...)
	}
	return "labels: " + string(must(json.Marshal(labels)))
}

// typed decodes an object into Karpenter's own type.
func typed[T any](t *testing.T, object string) *T {
	value := new(T)
	must(0, json.Unmarshal(fixture.JSON(t, object), value))
	return value
}

func errorsIn(result validate.Result) []finding.Finding {
	return result.Findings[:finding.Count(result.Findings, finding.Error)]
}
