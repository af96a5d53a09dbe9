package workloads_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

const (
	noPool  = "warning workload-no-pool"
	atLimit = "warning workload-at-limit"
	stalls  = "warning spread-stalls"
	retired = "warning retired-annotation"
	pending = "note workload-pending"

	tainted = "taints: [{key: dedicated, effect: NoSchedule}]"
	ofAds   = "nodeSelector: {team: ads}"
	onWeb   = "nodeSelector: {@pool: web}"
)

type workloadCase struct {
	name, want string
	objects    []string
}

func newCase(name, want string, objects ...string) workloadCase {
	return workloadCase{name, want, objects}
}

func run(t *testing.T, goldenFile string, inputOf func(*testing.T, []string) validate.WorkloadInput, cases ...workloadCase) {
	t.Helper()
	var messages strings.Builder
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			result := ruletest.Engine(t, validate.Options{}).AuditWorkloads(inputOf(t, c.objects))
			if got := ruletest.Verdicts(result.Findings); got != c.want || len(result.Panics) > 0 {
				t.Errorf("got %q, want %q:\n%v%v", got, c.want, result.Findings, result.Panics)
			}
			for _, f := range result.Findings {
				fmt.Fprintf(&messages, "%s: %s\n", f.Object(), f)
			}
		})
	}
	golden.Check(t, goldenFile, messages.String())
}

func inFiles(t *testing.T, objects []string) validate.WorkloadInput {
	return validate.WorkloadInput{World: fixture.FileWorld(t, objects...), Workloads: fixture.Workloads(t, objects...)}
}

func inCluster(t *testing.T, objects []string) validate.WorkloadInput {
	return validate.WorkloadInput{World: fixture.World(t, objects...), Workloads: fixture.ClusterWorkloads(t, objects...)}
}

func cart(podFields ...string) string { return fixture.Deployment("cart", podFields...) }

func annotated(workload, annotations string) string {
	return strings.Replace(workload, "metadata: {labels:", "metadata: {annotations: {"+annotations+"}, labels:", 1)
}

func using(pool, cpus string) string {
	return strings.TrimSuffix(pool, "}") + ", status: {resources: {cpu: " + cpus + "}}}"
}

func spread(rest string) string {
	return "topologySpreadConstraints: [{topologyKey: @zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: cart}}, " + rest + "}]"
}

var (
	shop       = fixture.Pool("web", "labels: {team: shop}")
	capped     = fixture.Pool("web", "limits: {cpu: 64}")
	twoZones   = fixture.Pool("web", "@zone In eu-west-1a,eu-west-1b")
	threeZones = fixture.Pool("batch", "@zone In eu-west-1a,eu-west-1b,eu-west-1c", tainted)
)

func TestInFiles(t *testing.T) {
	autoMode := fixture.Pool("web", fixture.AutoModeRef, "@capacity In spot")
	run(t, "files.txt", inFiles,
		newCase("a label's other value", noPool, shop, cart(ofAds)),
		newCase("the label's value", "", shop, cart("nodeSelector: {team: shop}")),
		newCase("a pool that does not exist", noPool, shop, fixture.Pool("batch"), cart("nodeSelector: {@pool: bach}")),
		newCase("the nearest pool is the one that is selected", noPool,
			fixture.Pool("web", "labels: {team: ads}", tainted), fixture.Pool("zulu"), cart(ofAds)),
		newCase("a key that Karpenter reserves", noPool, shop, cart("nodeSelector: {karpenter.sh/provisioner-name: web}")),
		newCase("a contradiction", noPool, shop, cart("nodeSelector: {team: shop}", fixture.Terms("team In ads"))),
		newCase("other nodes may have the label", "", shop, cart("nodeSelector: {eks.amazonaws.com/nodegroup: system}")),
		newCase("other nodes may have the room", "", shop, cart(fixture.Requests("cpu: 5000"))),
		newCase("Karpenter's own controller", "", shop, cart(fixture.Terms("@pool DoesNotExist"))),
		newCase("no pool in the input", "", cart(onWeb)),
		newCase("a placeholder", "", shop, cart(`nodeSelector: {team: "${TEAM}"}`)),
		newCase("a static pool serves it", "", fixture.Pool("web", "replicas: 2"), cart(onWeb)),
		newCase("a static pool's taint", noPool, fixture.Pool("web", "replicas: 2", tainted), cart(onWeb)),
		newCase("a gate is lifted later", "", shop, cart(onWeb, "schedulingGates: [{name: queue}]")),
		newCase("a DaemonSet that misses every pool", "", shop, fixture.DaemonSet("logs", ofAds)),
		newCase("Auto Mode's own pool", "", autoMode, cart("nodeSelector: {@pool: general-purpose}")),
		newCase("Auto Mode's own pools may have the capacity type", "", autoMode, cart("nodeSelector: {@capacity: on-demand}")),
		newCase("a pool that Auto Mode does not have either", noPool, autoMode, cart("nodeSelector: {@pool: gone}")),
		newCase("silenced on the pod", "", shop, annotated(cart(ofAds), "plumbline/ignore: workload-no-pool")),

		newCase("a limit that is nearly used up", atLimit, using(capped, "60"), cart(onWeb, fixture.Requests("cpu: 12"))),
		newCase("a limit with room for some", "warning workload-over-limit", using(capped, "40"), cart(onWeb, fixture.Requests("cpu: 12"))),
		newCase("a limit with room", "", using(capped, "40"), cart(onWeb, fixture.Requests("cpu: 10"))),

		newCase("a zone of a tainted pool", stalls, twoZones, threeZones, cart(spread("maxSkew: 1"))),
		newCase("a zone of a pool that is not selected", stalls, twoZones, fixture.Pool("batch", "@zone In eu-west-1c"), cart(onWeb, spread("maxSkew: 1"))),
		newCase("more domains than zones", stalls, twoZones, cart(spread("maxSkew: 1, minDomains: 3"))),
		newCase("taints are honored", "", twoZones, threeZones, cart(spread("maxSkew: 1, nodeTaintsPolicy: Honor"))),
		newCase("the skew holds all replicas", "", twoZones, threeZones, cart(spread("maxSkew: 3"))),
		newCase("the pod names its zones", "", twoZones, threeZones, cart(spread("maxSkew: 1"), fixture.Terms("@zone In eu-west-1a,eu-west-1b"))),
		newCase("its pool may reach any zone", "", shop, threeZones, cart(spread("maxSkew: 1"))),

		newCase("do-not-evict", retired, shop, annotated(cart(), `karpenter.sh/do-not-evict: "true"`)),
		newCase("do-not-evict beside its successor", "", shop, annotated(cart(), `karpenter.sh/do-not-evict: "true", karpenter.sh/do-not-disrupt: "true"`)),
	)
}

func TestInACluster(t *testing.T) {
	node := fixture.PoolNode("node-1", "web")
	const nodeGroup = "nodeSelector: {eks.amazonaws.com/nodegroup: system}"
	waiting := func(count int, podFields ...string) []string {
		var pods []string
		for i := range count {
			pods = append(pods, fixture.PendingPod(fmt.Sprint("cart-", i), "cart", podFields...))
		}
		return pods
	}
	run(t, "cluster.txt", inCluster,
		newCase("Pending, whatever it selects", noPool, append(waiting(2, nodeGroup), shop)...),
		newCase("old and new pods of a rollout", noPool, append(waiting(2, ofAds), shop, fixture.PendingPod("old", "cart", nodeGroup))...),
		newCase("running on a pool that has changed", noPool, shop, node, fixture.RunningPod("cart-1", "cart", "node-1", ofAds)),
		newCase("running on other nodes", "", shop, node, fixture.RunningPod("cart-1", "cart", "node-2", ofAds)),
		newCase("Pending at a limit", atLimit, append(waiting(1), using(capped, "64"))...),
		newCase("running in a full pool", "", using(capped, "64"), node, fixture.RunningPod("cart-1", "cart", "node-1", onWeb)),
		newCase("Pending in a stalled spread", stalls, append(waiting(4, spread("maxSkew: 1")), twoZones, threeZones)...),
		newCase("Pending although a pool fits", pending, append(waiting(1), shop)...),
		newCase("Pending on a provider whose sizes are not known", pending,
			append(waiting(1, fixture.Requests("cpu: 1")), fixture.Pool("web", "nodeClassRef: {group: karpenter.kwok.sh, kind: KWOKNodeClass, name: main}"))...),
	)
}

func TestRetiredAnnotationOnAPool(t *testing.T) {
	with := func(key string) string {
		return strings.Replace(shop, "labels: {team: shop}", "annotations: {karpenter.sh/"+key+`: "true"}`, 1)
	}
	ruletest.Run(t, "pools.txt",
		ruletest.Create("do-not-consolidate", retired, with("do-not-consolidate")),
		ruletest.Create("do-not-disrupt", "", with("do-not-disrupt")),
	)
}

func TestThePolicyApplies(t *testing.T) {
	engine := ruletest.Engine(t, validate.Options{Policy: validate.Policy{Rules: map[string]finding.Severity{"workload-no-pool": validate.Off}}})
	if found := engine.AuditWorkloads(inFiles(t, []string{shop, cart(ofAds)})).Findings; len(found) > 0 {
		t.Errorf("got %v", found)
	}
}
