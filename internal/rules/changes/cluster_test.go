package changes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// livePods has two pods of cart on the pool web, and one of agent, which needs the same label, on a node of no pool.
func livePods(t *testing.T) *model.Workloads {
	_, declared := read(t, list(cart))
	pod := declared.All()[0].Pod
	on := func(owner, name, node string) *model.LivePod {
		return &model.LivePod{Owner: model.WorkloadRef{Kind: "Deployment", Namespace: "shop", Name: owner}, Name: name, Pod: pod, Node: node}
	}
	parts := []model.WorkloadPart{&model.PoolNode{Name: "n1", Pool: "web"}, on("cart", "cart-1", "n1"), on("cart", "cart-2", "n1"), on("agent", "agent-1", "managed")}
	return model.NewWorkloads(parts, model.WorkloadFacts{Listed: map[string]bool{model.PodKind: true}})
}

// occupied gives a world its workloads, and the claims of each pool.
func occupied(world *model.World, workloads *model.Workloads, claims map[string][]*model.Object) *model.World {
	return world.With(func(facts *model.Facts) {
		facts.Workloads = workloads
		facts.Claims = func(pool string) []*model.Object { return claims[pool] }
	})
}

type clusterCase struct {
	name                   string
	written, removed       string
	raised, blind, orphans bool
	want                   string
}

func (c clusterCase) run(t *testing.T) validate.Result {
	claims := map[string][]*model.Object{"web": {node(t, "amd64"), node(t, "amd64")}, "idle": {}}
	workloads := livePods(t)
	if c.blind {
		workloads = nil
		clear(claims)
	}
	stored := World(t, Web(fast), Pool("idle", "taints: [{key: idle, effect: NoSchedule}]"))
	change := validate.Change{Before: occupied(stored, workloads, claims), Orphans: c.orphans}
	circumstances := validate.Circumstances{Occasion: validate.OnUpdate}
	if c.removed != "" {
		circumstances.Occasion = validate.OnDelete
		change.After = change.Before.Changed(nil, []*model.Object{Decode(t, c.removed)})
	} else {
		change.Written = []validate.Input{{Object: Decode(t, c.written)}}
	}
	var options validate.Options
	if c.raised {
		options.Policy.Rules = map[string]finding.Severity{"workload-stranded": finding.Error}
	}
	return ruletest.Engine(t, options).Compare(change, circumstances)
}

func TestChangesInACluster(t *testing.T) {
	var messages strings.Builder
	for _, c := range []clusterCase{
		{name: "a stranding edit", written: Web(slow), want: "warning workload-stranded, warning nodes-replaced"},
		{name: "refused on request", written: Web(slow), raised: true, want: "error workload-stranded, warning nodes-replaced"},
		{name: "let through by the pool", written: Web(slow, "own annotations: {plumbline/ignore: workload-stranded}"), raised: true, want: "warning nodes-replaced"},
		{name: "a harmless edit", written: Web(fast, "weight: 3"), raised: true},
		{name: "a deletion", removed: Web(), want: "warning workload-stranded, warning pool-removed"},
		{name: "a deletion refused on request", removed: Web(), raised: true, want: "error workload-stranded, warning pool-removed"},
		{name: "a deletion that orphans", removed: Web(), orphans: true, want: "warning workload-stranded, note pool-removed"},
		{name: "an idle pool's deletion", removed: Pool("idle")},
		{name: "a class's deletion", removed: Class, want: "warning workload-stranded, warning class-removed"},
		{name: "a class's edit", written: classWith("tags: {team: a}"), want: "warning nodes-replaced"},
		{name: "narrowed while nothing can be counted", written: Web(fast, "@arch In arm64"), blind: true, want: "warning nodes-replaced, note offerings-changed"},
		{name: "deleted while nothing can be counted", removed: Pool("idle"), blind: true, want: "warning pool-removed"},
	} {
		result := c.run(t)
		fmt.Fprintf(&messages, "# %s\n", c.name)
		for _, f := range result.Findings {
			fmt.Fprintf(&messages, "%s: %s: %s\n", f.Severity, f.Object(), f)
		}
		t.Run(c.name, func(t *testing.T) {
			if got := ruletest.Verdicts(result.Findings); got != c.want {
				t.Errorf("got %q, want %q:\n%v %v", got, c.want, result.Findings, result.Panics)
			}
			saysSkipped := slices.ContainsFunc(result.Skipped, func(skip finding.Skip) bool { return skip.Rule == "workload-stranded" })
			if saysSkipped != c.blind {
				t.Errorf("skipped: %v", result.Skipped)
			}
		})
	}
	golden.Check(t, "cluster.txt", messages.String())
}

func TestDeletionsInACluster(t *testing.T) {
	const selectsLane = "nodeSelector: {lane: fast}"
	running := list(PoolNode("n1", "web"), RunningPod("cart-1", "cart", "n1", selectsLane))
	onNextClass := Web(fast, "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: next}")
	nextClass := strings.Replace(Class, "name: main", "name: next", 1)
	var messages strings.Builder
	for _, c := range []struct {
		name, removed string
		stored, pods  []string
		// launchedWith is the class of the one node of the pool web.
		launchedWith, want string
	}{
		{
			name: "a workload in the middle of a rollout", removed: Web(), stored: list(Web(fast)), launchedWith: "main",
			pods: append(list(RunningPod("cart-2", "cart", "n1", selectsLane, "tolerations: [{operator: Exists}]")), running...),
			want: "warning workload-stranded, warning pool-removed",
		},
		{
			name: "the pool that the pods were to move to", removed: Pool("next"), pods: running, launchedWith: "main",
			stored: list(Web(fast, "taints: [{key: old, effect: NoSchedule}]", "expireAfter: 48h"), Pool("next", fast)),
			want:   "warning workload-stranded",
		},
		{name: "a class that only nodes still use", removed: Class, stored: list(onNextClass, nextClass), pods: running, launchedWith: "main", want: "warning class-removed"},
		{name: "a class whose nodes have been replaced", removed: Class, stored: list(onNextClass, nextClass), pods: running, launchedWith: "next"},
	} {
		claim := Decode(t, Claim("n1", "labels: {@pool: web, karpenter.k8s.aws/ec2nodeclass: "+c.launchedWith+"}"))
		claims := map[string][]*model.Object{"web": {claim}, "next": {}}
		change := validate.Change{Before: occupied(World(t, c.stored...), ClusterWorkloads(t, c.pods...), claims)}
		change.After = change.Before.Changed(nil, []*model.Object{Decode(t, c.removed)})
		result := ruletest.Engine(t, validate.Options{}).Compare(change, validate.Circumstances{Occasion: validate.OnDelete})
		fmt.Fprintf(&messages, "# %s\n", c.name)
		for _, f := range result.Findings {
			fmt.Fprintf(&messages, "%s: %s: %s\n", f.Severity, f.Object(), f)
		}
		t.Run(c.name, func(t *testing.T) {
			if got := ruletest.Verdicts(result.Findings); got != c.want {
				t.Errorf("got %q, want %q:\n%v %v", got, c.want, result.Findings, result.Panics)
			}
		})
	}
	golden.Check(t, "deletions.txt", messages.String())
}
