// Package scheduling holds our model of scheduling against Karpenter's own scheduler, on generated worlds.
package scheduling

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	ec2 "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	karpenter "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var (
	worlds = flag.Uint64("worlds", 300, "how many worlds to generate")
	first  = flag.Uint64("first", 0, "the number of the first world, which is its seed")
)

// linkedRelease is that of the AWS provider in go.mod.
var linkedRelease = release.ID{Provider: provider.AWS, Major: 1, Minor: 15, Patch: 3}

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	// The AWS provider registers this alias in its operator package, which is not imported here.
	karpenter.NormalizedLabels["topology.ebs.csi.aws.com/zone"] = corev1.LabelTopologyZone
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var describedUniverse = sync.OnceValue(func() []ec2.InstanceTypeInfo {
	return describeAll(catalog.EC2().Select(provider.InstanceType, requirement.OneOf(universe...)))
})

// inputOf reads a world as we do.
func inputOf(w world) scheduling.Input {
	var objects []*model.Object
	var parts []model.WorkloadPart
	for _, document := range w {
		data := must(yaml.YAMLToJSON([]byte(document)))
		objects = append(objects, must(model.Decode(data)))
		parts = append(parts, must(model.DecodeWorkloadManifest(data))...)
	}
	facts := model.Facts{Release: linkedRelease, Workloads: model.NewWorkloads(parts, model.WorkloadFacts{})}
	return scheduling.Input{World: model.NewWorld(objects, facts), Catalog: catalog.EC2()}
}

// ours is our answer for a world, beside Karpenter's.
type ours struct {
	world    world
	input    scheduling.Input
	workload *model.Workload
	fits     []scheduling.Fit
	theirs   launch
}

func compare(w world) *ours {
	o := &ours{world: w, input: inputOf(w)}
	o.workload = o.input.World.Workloads().All()[0]
	o.fits = scheduling.New(o.input).Fits(o.workload)
	// For a rule on topology Karpenter picks one domain at random, and fails if that one is not on offer. It tries again
	// every few seconds, and so do we.
	tries := 1
	if o.hasTopology() && o.best() == scheduling.Fits {
		tries = 50
	}
	ctx := controllerContext()
	for ; tries > 0 && o.theirs.pods == 0; tries-- {
		o.theirs = newController(ctx, w, describedUniverse()).launch(ctx)
	}
	return o
}

func (o *ours) daemonSets() []*model.Workload {
	return slices.Clone(o.input.World.Workloads().DaemonSets())
}

func (o *ours) launchedArm() bool {
	arm := catalog.EC2().Select(provider.Arch, requirement.OneOf("arm64")).Names()
	return slices.ContainsFunc(o.theirs.types, func(name string) bool { return slices.Contains(arm, name) })
}

func (o *ours) best() scheduling.Verdict {
	best := scheduling.No
	for _, fit := range o.fits {
		best = max(best, fit.Verdict)
	}
	return best
}

// disagreement is empty unless we say "no" where Karpenter launches, or "fits" where it does not or on other types.
func (o *ours) disagreement() string {
	if o.theirs.pods == 0 {
		if chosen, fits := scheduling.Chosen(o.fits); fits {
			return fmt.Sprintf("we say that %s fits, and Karpenter launches nothing: %s", chosen.Pool.Name, o.theirs.said)
		}
		return ""
	}
	fit := o.fits[slices.IndexFunc(o.fits, func(f scheduling.Fit) bool { return f.Pool.Name == o.theirs.pool })]
	types := slices.Sorted(slices.Values(fit.Types()))
	switch {
	case fit.Verdict == scheduling.No:
		return fmt.Sprintf("Karpenter launches %v in %s, and we say no: %v", o.theirs.types, o.theirs.pool, fit.Reasons)
	case fit.Verdict == scheduling.Fits && !slices.Equal(types, o.theirs.types) && !o.prefersOtherPods():
		return fmt.Sprintf("Karpenter launches %v in %s, and we name %v", o.theirs.types, o.theirs.pool, types)
	default:
		return ""
	}
}

// prefersOtherPods is true where Karpenter may give up a preference for nodes, on its way to one about pods. That changes
// the types, and never the verdict.
func (o *ours) prefersOtherPods() bool {
	pod := o.workload.Pod
	return len(pod.Preferred)+len(pod.Required) > 0 && o.hasTopology()
}

func (o *ours) hasTopology() bool {
	pod := o.workload.Pod
	return len(pod.Spreads)+len(pod.Affinities)+len(pod.AntiAffinities) > 0
}

func TestAgreesWithKarpenter(t *testing.T) {
	verdicts := map[scheduling.Verdict]uint64{}
	excused := map[string]int{}
	for number := *first; number < *first+*worlds; number++ {
		o := compare(generate(number))
		verdicts[o.best()]++
		for _, fit := range o.fits {
			for _, reason := range fit.Reasons {
				if reason.String() == "" || reason.Kind != scheduling.Doubt && reason.Remedy() == "" {
					t.Errorf("world %d has a reason without words", number)
				}
			}
		}
		disagreement := o.disagreement()
		if disagreement == "" {
			continue
		}
		at := slices.IndexFunc(differences, func(d difference) bool { return d.mayApply(o) })
		if at < 0 {
			t.Errorf("world %d (run it alone with -first %d -worlds 1): %s\n%s", number, number, disagreement, o.world)
			continue
		}
		excused[differences[at].name]++
	}
	t.Logf("verdicts: %v; deliberate differences: %v", verdicts, excused)
	// A model that always said "unknown" would never disagree, and nor would a generator whose pods never fit.
	tooFew := *worlds / 5
	if *worlds >= 100 && (verdicts[scheduling.Fits] < tooFew || verdicts[scheduling.No] < tooFew || verdicts[scheduling.Unknown] > *worlds/10) {
		t.Errorf("the verdicts are too one-sided to show anything: %v", verdicts)
	}
}

func TestStalledSpreadsPlaceAsManyPodsAsKarpenter(t *testing.T) {
	const tainted = "taints: [{key: dedicated, effect: NoSchedule}]"
	twoZones := pool("web", "", []string{entry(zoneKey, "In", zones[:2]...)}, "", "")
	threeZones := pool("batch", "", []string{entry(zoneKey, "In", zones...)}, tainted, "")
	for name, c := range map[string]struct {
		pools          []string
		spread, others string
	}{
		"another pool has a third zone": {pools: []string{twoZones, threeZones}, spread: "maxSkew: 1"},
		"a larger skew":                 {pools: []string{twoZones, threeZones}, spread: "maxSkew: 2"},
		"taints are honored":            {pools: []string{twoZones, threeZones}, spread: "maxSkew: 1, nodeTaintsPolicy: Honor"},
		"the pod names its zones":       {pools: []string{twoZones, threeZones}, spread: "maxSkew: 1", others: affinity(entry(zoneKey, "In", zones[:2]...))},
		"minDomains is above the zones": {pools: []string{twoZones}, spread: "maxSkew: 1, minDomains: 3"},
		"one pool":                      {pools: []string{twoZones}, spread: "maxSkew: 1"},
	} {
		t.Run(name, func(t *testing.T) {
			const replicas = 6
			spread := "topologySpreadConstraints: [{" + c.spread + ", topologyKey: " + zoneKey + ", whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: app}}}]"
			o := compare(slices.Concat(world{class("al2023"), deployment(replicas, plainContainer, spread, c.others)}, c.pools))
			placed := replicas
			if stalls := scheduling.New(o.input).Stalls(o.workload); len(stalls) > 0 {
				placed = stalls[0].Placed
			}
			if placed != o.theirs.pods {
				t.Errorf("we place %d pods, and Karpenter %d", placed, o.theirs.pods)
			}
		})
	}
}
