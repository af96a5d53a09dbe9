package scheduling

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

// drawn takes one part from each list, and leaves out the empty ones.
func drawn(random *rand.Rand, lists ...[]string) []string {
	var parts []string
	for _, choices := range lists {
		parts = append(parts, choices[random.IntN(len(choices))])
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

func TestGivesAgreesWithServes(t *testing.T) {
	poolParts := [][]string{
		{"", "labels: {team: a}", "labels: {team: b}", "labels: {team: '${TEAM}'}", "team In a,b", "labels: {@arch: arm64}"},
		{"", small, "@zone In us-east-1a"},
		{"", "", tainted},
		{"", "", "replicas: 2", "replicas: 0", "limits: {cpu: 0}"},
	}
	podParts := [][]string{
		{"", "nodeSelector: {team: a}", "nodeSelector: {team: '${TEAM}'}", "nodeSelector: {@pool: pool-0}", "nodeSelector: {beta.kubernetes.io/arch: amd64}"},
		{"", fixture.Requests("cpu: 12")},
		{"", "tolerations: [{operator: Exists}]"},
		{"", "", mountsClaim, spreadOver("team", "whenUnsatisfiable: DoNotSchedule"), spreadOver("@zone", "whenUnsatisfiable: DoNotSchedule, minDomains: 5")},
	}
	seen := map[Verdict]int{}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		around := []string{boundClaim, volumeIn("us-east-1b")}
		for i := range 4 {
			around = append(around, fixture.Pool(fmt.Sprint("pool-", i), drawn(random, poolParts...)...))
		}
		written := map[string]string{}
		all := slices.Clone(around)
		for i := range 6 {
			fields := drawn(random, podParts...)
			// The two have one shape, but the constraints select only the second.
			for _, app := range []string{"ads", "cart"} {
				name := fmt.Sprint(app, i)
				written[name] = strings.ReplaceAll(fixture.Deployment(name, fields...), "app: "+name, "app: "+app)
				all = append(all, written[name])
			}
		}
		in := inFiles(t, all...)
		cached := New(in)
		for _, w := range in.World.Workloads().All() {
			// In a set of its own, no other workload can stand for it.
			alone := fixture.Workloads(t, append(slices.Clone(around), written[w.Name])...)
			fresh := New(inputOf(in.World, alone))
			for _, pool := range in.World.Pools() {
				want := fresh.Serves(alone.All()[0], pool).Verdict
				seen[want]++
				if got := cached.Gives(w, pool); got != want {
					t.Errorf("seed %d: got %v, want %v for\n%s\n%s", seed, got, want, written[w.Name], pool.JSON)
				}
			}
		}
	}
	if len(seen) < 3 {
		t.Errorf("the worlds have only the verdicts %v", seen)
	}
}
