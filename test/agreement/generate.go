// Package agreement tests that the front ends give one answer about one input, and draws such inputs from a seed.
package agreement

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of each property")
	seeds     = flag.Uint64("seeds", 25, "how many seeds each property is tried with")
)

// Draw is the source of one case.
type Draw struct {
	random *rand.Rand
	seen   map[string]int
}

// ForSeeds tries a property with each seed, in a subtest named for it. It fails unless the cases Saw all that is wanted.
func ForSeeds(t *testing.T, wanted []string, property func(*testing.T, Draw)) {
	t.Helper()
	seen := map[string]int{}
	var tried uint64
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tried++
			property(t, Draw{random: rand.New(rand.NewPCG(seed, 0)), seen: seen}) //nolint:gosec // a case must repeat
		})
	}
	t.Log("saw", seen)
	if tried < *seeds {
		return // -run chose some
	}
	for _, what := range wanted {
		if seen[what] == 0 {
			t.Errorf("no case had this, so the property says too little: %s", what)
		}
	}
}

// Saw counts something that makes a case worth trying.
func (d Draw) Saw(what string) { d.seen[what]++ }

// OneOf picks a choice.
func (d Draw) OneOf(choices ...string) string { return choices[d.random.IntN(len(choices))] }

// OneIn is true once in so many times.
func (d Draw) OneIn(times int) bool { return d.random.IntN(times) == 0 }

// some takes a choice from about a third of the groups.
func (d Draw) some(groups ...[]string) (parts []string) {
	for _, group := range groups {
		if d.OneIn(3) {
			parts = append(parts, d.OneOf(group...))
		}
	}
	return parts
}

// Release draws one, from either side of the changes that the other generators touch.
func (d Draw) Release() string { return d.OneOf("aws/1.0.8", "aws/1.6.0", "aws/1.8.6", "aws/1.14.1") }

// Pool draws a pool that the newest CRDs accept. It is often sound, and often contradicts itself, the catalog or its class.
func (d Draw) Pool(name string) string {
	return fixture.Pool(name, d.some(
		[]string{"@arch In amd64", "@arch In arm64", "@arch In amd64,arm64", "@arch In x86_64"},
		[]string{"@capacity In spot", "@capacity In on-demand", "@capacity NotIn spot", "@capacity In Spot"},
		[]string{"aws:family In m6i,c6i", "aws:family In m7g", "aws:category In c,m,r 2", "@type In t3.nano", "@type In m5.large,m6g.large 2"},
		[]string{"aws:cpu Gt 8", "aws:generation Gte 6", "aws:cpu Lt 4", "aws:cpu Gt 9000", "aws:capability-flex In false"},
		[]string{"@os In linux", "@os In windows", "team Exists", "team In shop,search", "team NotIn shop", "@capacity In on-demand"},
		[]string{"labels: {team: shop}", "labels: {team: search}", "labels: {team: shop, @arch: arm64}"},
		[]string{"taints: [{key: dedicated, effect: NoSchedule}]", "limits: {cpu: 100}", "limits: {cpu: 0}", "weight: 10", "expireAfter: 1h"},
	)...)
}

// Overlay draws an overlay.
func (d Draw) Overlay(name string) string {
	parts := d.some(
		[]string{"team In shop", "team In search", "@pool In web", "@pool In absent"},
		[]string{"@arch In arm64", "aws:family In m6i", "@capacity In spot"},
		[]string{"weight: 5"},
	)
	return fixture.Overlay(name, append(parts, d.OneOf("price: '1'", "priceAdjustment: '-10%'", "capacity: {example.com/slot: 4}"))...)
}

// Class draws the class that every pool refers to.
func (d Draw) Class() string {
	class := strings.Replace(fixture.Class, "al2023@v20260101", d.OneOf("al2023@v20260101", "al2023@v20260101", "al2023@latest", "bottlerocket@v1.40.0", "windows2022@latest"), 1)
	more := d.some([]string{"kubelet: {maxPods: 20}", "kubelet: {kubeReserved: {memory: 4Gi}}", "kubelet: {maxPods: 0}"}, []string{"tags: {team: shop}"})
	return strings.Replace(class, "role: node", strings.Join(append(more, "role: node"), ", "), 1)
}

// PodFields draws the scheduling fields of a pod.
func (d Draw) PodFields() []string {
	return d.some(
		[]string{"nodeSelector: {team: shop}", "nodeSelector: {team: search}", "nodeSelector: {@capacity: spot}", "nodeSelector: {@pool: web}"},
		[]string{fixture.Terms("@arch In arm64"), fixture.Terms("aws:family In m6i", "aws:family In m7g"), fixture.Terms("team Exists")},
		[]string{fixture.Requests("cpu: 2"), fixture.Requests("cpu: 48"), fixture.Requests("memory: 6Gi"), fixture.Requests("example.com/slot: 1")},
		[]string{"tolerations: [{operator: Exists}]"},
	)
}

// Workloads are the names of the Deployments that Objects draws.
func Workloads() []string { return []string{"cart", "search"} }

// Objects draws what one cluster is given: pools and Workloads, mostly a class, and maybe overlays and a DaemonSet.
func (d Draw) Objects() []string {
	objects := []string{d.Pool("web"), d.Pool("batch")}
	for _, name := range Workloads() {
		objects = append(objects, fixture.Deployment(name, d.PodFields()...))
	}
	if !d.OneIn(5) {
		objects = append(objects, d.Class())
	}
	daemon := fixture.DaemonSet("agent", fixture.Requests("cpu: 1"))
	return slices.Concat(objects, d.some([]string{d.Pool("spare")}, []string{d.Overlay("first")}, []string{d.Overlay("second")}, []string{daemon}))
}
