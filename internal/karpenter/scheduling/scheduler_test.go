package scheduling

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

func inputOf(world *model.World, workloads *model.Workloads) Input {
	return Input{World: world.With(func(facts *model.Facts) { facts.Workloads = workloads }), Catalog: catalog.BuiltIn()}
}

func inFiles(t testing.TB, objects ...string) Input {
	t.Helper()
	return inputOf(fixture.FileWorld(t, objects...), fixture.Workloads(t, objects...))
}

func inCluster(t testing.TB, objects ...string) Input {
	t.Helper()
	return inputOf(fixture.World(t, objects...), fixture.ClusterWorkloads(t, objects...))
}

func atRelease(t *testing.T, in Input, version string) Input {
	t.Helper()
	id, err := release.Parse(version)
	if err != nil {
		t.Fatal(err)
	}
	running, err := id.For(provider.AWS)
	if err != nil {
		t.Fatal(err)
	}
	in.World = in.World.With(func(facts *model.Facts) { facts.Release = running.ID })
	return in
}

func firstFit(in Input) Fit { return New(in).Fit(in.World.Workloads().All()[0], in.World.Pool("web")) }

func classWith(fields string) string { return strings.Replace(fixture.Class, "role: node", fields, 1) }

const (
	small       = "@type In m5.large,m5.xlarge,m5.2xlarge"
	tainted     = "taints: [{key: dedicated, value: batch, effect: NoSchedule}]"
	onAzure     = "nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass, name: default}"
	onAutoMode  = "nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}"
	onKwok      = "nodeClassRef: {group: karpenter.kwok.sh, kind: KWOKNodeClass, name: default}"
	port        = "containers: [{name: main, ports: [{containerPort: 9100, hostPort: 9100}]}]"
	mountsClaim = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
	boundClaim  = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}, spec: {volumeName: disk}}"
)

func spreadOver(key, rest string) string {
	return "topologySpreadConstraints: [{maxSkew: 1, topologyKey: " + key + ", labelSelector: {matchLabels: {app: cart}}, " + rest + "}]"
}

func volumeIn(zones ...string) string {
	var terms []string
	for _, zone := range zones {
		terms = append(terms, fixture.Term("topology.ebs.csi.aws.com/zone In "+zone))
	}
	return "{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {nodeAffinity: {required: {nodeSelectorTerms: [" + strings.Join(terms, ", ") + "]}}}}"
}

func termsAndPreference(preference string, terms ...string) string {
	return "affinity: {nodeAffinity: {" + fixture.RequiredTerms(terms...) +
		", preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: " + fixture.Term(preference) + "}]}}"
}

// fitCase is one pod against the pool web. The pod of nearMiss, if there is one, must fit.
type fitCase struct {
	name          string
	pool          []string
	pod, nearMiss string
	others        []string
	verdict       Verdict
	kind          Kind
}

func fitCases() []fitCase {
	requests := fixture.Requests
	hard := "whenUnsatisfiable: DoNotSchedule"
	windows := strings.Replace(fixture.Class, "al2023", "windows2022", 1)
	withSubnets := strings.TrimSuffix(fixture.Class, "}") + ", status: {subnets: [{zone: us-east-1a, zoneID: use1-az1}, {zone: us-east-1b, zoneID: use1-az2}]}}"
	return []fitCase{
		{name: "a rule on the hostname", pod: fixture.Terms("kubernetes.io/hostname NotIn a"), nearMiss: fixture.Terms("team NotIn a"), kind: Ignored},
		{name: "a misspelt key in any term", pod: fixture.Terms("@arch In amd64", "aws:familly In m5"), nearMiss: fixture.Terms("aws:family In m5"), kind: Ignored},
		{name: "the Provisioner's label", pod: "nodeSelector: {karpenter.sh/provisioner-name: web}", nearMiss: "nodeSelector: {@pool: web}", kind: Ignored},
		{name: "an invalid capacity type", pod: "nodeSelector: {@capacity: ON_DEMAND}", nearMiss: "nodeSelector: {@capacity: on-demand}", kind: Ignored},
		{name: "an opt-out", pod: fixture.Terms("@pool DoesNotExist"), nearMiss: fixture.Terms("@pool Exists"), kind: Ignored},
		{name: "a contradiction", pod: "nodeSelector: {team: a}, " + fixture.Terms("team In b"), kind: Contradiction},
		{
			name: "a volume on one node", pod: mountsClaim, kind: Contradiction,
			others: []string{boundClaim, strings.Replace(volumeIn("node-1"), "topology.ebs.csi.aws.com/zone", "kubernetes.io/hostname", 1)},
		},
		{name: "a static pool", pool: []string{"replicas: 2"}, kind: StaticPool},
		{name: "a pool without types", pool: []string{"aws:family In m7g", "@arch In amd64"}, kind: BrokenPool},
		{name: "a pool whose class rules out its types", pool: []string{"aws:family In a1"}, kind: BrokenPool},
		{name: "a node group's label", pod: "nodeSelector: {eks.amazonaws.com/capacityType: SPOT}", nearMiss: "nodeSelector: {@capacity: spot}", kind: LabelUndefined},
		{name: "an agent's label", pod: `nodeSelector: {nvidia.com/gpu.present: "true"}`, kind: LabelUndefined},
		{name: "any value of a label", pod: fixture.Terms("team Exists"), nearMiss: fixture.Terms("team DoesNotExist"), kind: LabelUndefined},
		{name: "another capacity type", pool: []string{"@capacity In spot"}, pod: "nodeSelector: {@capacity: on-demand}", kind: LabelConflict},
		{name: "a volume outside the pod's zone", pod: "nodeSelector: {@zone: us-east-1a}, " + mountsClaim, others: []string{boundClaim, volumeIn("us-east-1b")}, kind: Contradiction},
		{name: "two labels that no type has both of", pool: []string{"@type In m6g.large,c6i.large"}, pod: "nodeSelector: {@arch: arm64, aws:category: c}", kind: NoInstanceType},
		{
			name: "room that DaemonSets take", pool: []string{small}, pod: requests("cpu: 7"), nearMiss: requests("cpu: 6"), kind: Resources,
			others: []string{fixture.DaemonSet("logs", requests("cpu: 200m")), fixture.DaemonSet("security", requests("cpu: 1"))},
		},
		{
			name: "an overlay that gives too little", pod: requests("example.com/fuse: 2"), kind: Resources,
			others: []string{fixture.Overlay("fuse", "capacity: {example.com/fuse: 1}")},
		},
		{
			name: "an overlay that misses the pool", pool: []string{"team In a"}, pod: requests("example.com/fuse: 1"), kind: Resources,
			others: []string{fixture.Overlay("fuse", "team In a", "capacity: {example.com/fuse: 1}")},
		},
		{name: "a pool that does not exist", pod: "nodeSelector: {@pool: wbe}", kind: OtherPool},
		{name: "a taint", pool: []string{tainted}, nearMiss: "tolerations: [{key: dedicated, operator: Exists}]", kind: Taint},
		{name: "an undefined label", pool: []string{"labels: {team: a}"}, pod: "nodeSelector: {teem: a}", nearMiss: "nodeSelector: {team: a}", kind: LabelUndefined},
		{name: "another value", pool: []string{"labels: {team: a}"}, pod: "nodeSelector: {team: b}", kind: LabelConflict},
		{name: "an excluded value", pool: []string{"team NotIn b"}, pod: "nodeSelector: {team: b}", nearMiss: "nodeSelector: {team: c}", kind: LabelConflict},
		{name: "another system", pod: "nodeSelector: {@os: linux}", nearMiss: "nodeSelector: {@os: windows}", others: []string{windows}, kind: LabelConflict},
		{name: "no reservation", pod: "nodeSelector: {@capacity: reserved}", kind: LabelConflict},
		{name: "no subnet", pod: "nodeSelector: {@zone: us-east-1c}", nearMiss: "nodeSelector: {@zone: us-east-1b}", others: []string{withSubnets}, kind: LabelConflict},
		{
			name: "a zone with another ID", pool: []string{"topology.k8s.aws/zone-id In use1-az1"}, others: []string{withSubnets},
			pod: "nodeSelector: {@zone: us-east-1b}", nearMiss: "nodeSelector: {@zone: us-east-1a}", kind: LabelConflict,
		},
		{name: "a volume's zone", pool: []string{"@zone In us-east-1a"}, pod: mountsClaim, others: []string{boundClaim, volumeIn("us-east-1b")}, kind: LabelConflict},
		{name: "no such type", pool: []string{small}, pod: "nodeSelector: {@arch: arm64}", nearMiss: "nodeSelector: {@arch: amd64}", kind: NoInstanceType},
		{name: "Windows on Arm", pod: "nodeSelector: {@arch: arm64}", others: []string{windows}, kind: NoInstanceType},
		{
			name: "a term that is dropped too early", kind: DroppedTerm,
			pod: termsAndPreference("team In a", "@arch In amd64", "group In old"), nearMiss: termsAndPreference("team In a", "group In old", "@arch In amd64"),
		},
		{name: "a spread over an unknown key", pod: spreadOver("rack", hard), nearMiss: spreadOver("rack", "whenUnsatisfiable: ScheduleAnyway"), kind: Topology},
		{name: "a spread over an alias", pod: spreadOver("failure-domain.beta.kubernetes.io/zone", hard), nearMiss: spreadOver("@zone", hard), kind: Topology},
		{name: "a spread over unlisted values", pool: []string{"rack Exists", "row In a,b"}, pod: spreadOver("rack", hard), nearMiss: spreadOver("row", hard), kind: Topology},
		{
			name: "a host port", pod: port, nearMiss: strings.Replace(port, "hostPort", "protocol: UDP, hostPort", 1),
			others: []string{fixture.DaemonSet("exporter", port)}, kind: HostPort,
		},
		{name: "too much cpu", pool: []string{small}, pod: requests("cpu: 8"), nearMiss: requests("cpu: 7910m"), kind: Resources},
		{
			name: "too much memory after DaemonSets", pool: []string{small}, pod: requests("memory: 48Gi"), nearMiss: requests("memory: 26Gi"),
			others: []string{fixture.DaemonSet("logs", requests("memory: 2Gi"))}, kind: Resources,
		},
		{name: "memory that only the real node has", pool: []string{small}, pod: requests("memory: 29Gi"), kind: Resources},
		{
			name: "never both on one type", pool: []string{"@type In c5.4xlarge,r5.2xlarge"},
			pod: requests("cpu: 12, memory: 40Gi"), nearMiss: requests("cpu: 12, memory: 20Gi"), kind: Resources,
		},
		{name: "too much storage", pod: requests("ephemeral-storage: 18Gi"), nearMiss: requests("ephemeral-storage: 16Gi"), kind: Resources},
		{name: "no GPU", pool: []string{"aws:category In c,m"}, pod: requests("nvidia.com/gpu: 1"), kind: Resources},
		{
			name: "a resource that no overlay gives", pod: requests("example.com/tun: 1"), nearMiss: requests("example.com/fuse: 1"),
			others: []string{fixture.Overlay("fuse", "capacity: {example.com/fuse: 1}")}, kind: Resources,
		},
		{
			name: "huge pages take memory", pool: []string{"@type In m5.large"}, pod: requests("memory: 4Gi"), nearMiss: requests("hugepages-2Mi: 4Gi"),
			others: []string{fixture.Overlay("pages", "capacity: {hugepages-2Mi: 4Gi}")}, kind: Resources,
		},
		{
			name: "an overlay that loses a tie", pod: requests("example.com/tun: 1"), nearMiss: requests("example.com/fuse: 1"), kind: Resources,
			others: []string{fixture.Overlay("a", "capacity: {example.com/fuse: 1, example.com/tun: 1}"), fixture.Overlay("b", "capacity: {example.com/fuse: 1}")},
		},
		{name: "no place for a pod", others: []string{classWith("kubelet: {maxPods: 1}"), fixture.DaemonSet("logs")}, kind: Resources},
		{
			name: "a RuntimeClass's overhead", pool: []string{small}, pod: "runtimeClassName: kata, " + requests("cpu: 7"), nearMiss: requests("cpu: 7"),
			others: []string{"{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, overhead: {podFixed: {cpu: 1}}}"}, kind: Resources,
		},
		{name: "a limit below one node", pool: []string{"limits: {cpu: 24}"}, pod: requests("cpu: 25"), nearMiss: requests("cpu: 12"), kind: LimitTooLow},
		{name: "a paused pool", pool: []string{"limits: {cpu: 0}"}, kind: LimitTooLow},
		{name: "too little choice", pool: []string{"aws:family In m5,c5,r5 3"}, pod: "nodeSelector: {aws:category: m}", nearMiss: requests("cpu: 1"), kind: MinValues},
		{name: "a spread ties a node to one zone", pool: []string{"@zone In a,b 2"}, pod: spreadOver("@zone", hard), nearMiss: spreadOver("@zone", "whenUnsatisfiable: ScheduleAnyway"), kind: MinValues},

		{name: "a placeholder in a selector", pool: []string{"labels: {team: a}"}, pod: `nodeSelector: {team: "${TEAM}"}`, verdict: Unknown, kind: Doubt},
		{name: "a placeholder in a request", pod: requests(`cpu: "<cpus>"`), verdict: Unknown, kind: Doubt},
		{name: "a placeholder in a toleration", pool: []string{tainted}, pod: `tolerations: [{key: "${KEY}"}]`, verdict: Unknown, kind: Doubt},
		{name: "a placeholder in the pool", pool: []string{`labels: {team: "${TEAM}"}`}, pod: "nodeSelector: {team: a}", verdict: Unknown, kind: Doubt},
		{name: "a placeholder for the pool's taints", pool: []string{`taints: [{key: "${taints}"}]`}, verdict: Unknown, kind: Doubt},
		{name: "a placeholder for further fields", pool: []string{tainted}, pod: `"${more}": "${more}"`, verdict: Unknown, kind: Doubt},
		{name: "a value of the wrong type", pod: "nodeSelector: {gpu: true}", verdict: Unknown, kind: Doubt},
		{name: "a type that the catalog lacks", pool: []string{"@type In m5.large,m99.huge"}, pod: requests("cpu: 64"), nearMiss: requests("cpu: 1"), verdict: Unknown, kind: Doubt},
		{name: "a misspelt type", pod: "nodeSelector: {@type: m5.larg}", verdict: Unknown, kind: Doubt},
		{name: "a claim that is not in the input", pod: mountsClaim, verdict: Unknown, kind: Doubt},
		{name: "a toleration that admission may add", pool: []string{"taints: [{key: nvidia.com/gpu, effect: NoSchedule}]"}, pod: requests("nvidia.com/gpu: 1"), verdict: Unknown, kind: Doubt},
		{
			name: "affinity to other pods", verdict: Unknown, kind: Doubt,
			pod: "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: @zone, labelSelector: {matchLabels: {app: db}}}]}}",
		},
		{name: "an Azure size's memory", pool: []string{onAzure}, pod: requests("memory: 40Ti"), verdict: Unknown, kind: Doubt},
		{name: "more CPUs than an Azure pool allows", pool: []string{onAzure, "karpenter.azure.com/sku-cpu Lt 9"}, pod: requests("cpu: 8"), kind: Resources},
		{name: "fewer CPUs than an Azure pool allows", pool: []string{onAzure, "karpenter.azure.com/sku-cpu Lt 9"}, pod: requests("cpu: 7900m"), verdict: Unknown, kind: Doubt},
		{name: "more memory than an Azure pool allows", pool: []string{onAzure, "karpenter.azure.com/sku-memory In 8192,16384"}, pod: requests("memory: 20Gi"), kind: Resources},
		{name: "a taint on Azure", pool: []string{onAzure, tainted}, pod: requests("memory: 1Gi"), kind: Taint},
		{name: "more than Auto Mode's hardware", pool: []string{onAutoMode, small}, pod: requests("cpu: 9"), kind: Resources},
		{name: "an unknown provider's sizes", pool: []string{onKwok}, pod: requests("cpu: 1"), nearMiss: "nodeSelector: {@pool: web}", verdict: Unknown, kind: Doubt},
		{name: "an unknown provider's labels", pool: []string{onKwok}, pod: "nodeSelector: {karpenter.kwok.sh/instance-size: 4x}", verdict: Unknown, kind: Doubt},
	}
}

func (c fitCase) fit(t *testing.T, pod string) Fit {
	t.Helper()
	return firstFit(inFiles(t, slices.Concat(c.others, []string{fixture.Pool("web", c.pool...), fixture.Deployment("cart", pod)})...))
}

func TestFit(t *testing.T) {
	var report strings.Builder
	for _, c := range fitCases() {
		t.Run(c.name, func(t *testing.T) {
			fit := c.fit(t, c.pod)
			if fit.Verdict != c.verdict || !fit.Has(c.kind) {
				t.Errorf("got %s for %v, want %s with a reason of kind %d", fit.Verdict, fit.Reasons, c.verdict, c.kind)
			}
			fmt.Fprintf(&report, "%s: %s\n", c.name, fit.Verdict)
			for _, reason := range fit.Reasons {
				fmt.Fprintln(&report, "  "+strings.TrimSpace(fmt.Sprintf("%s. %s [%s]", reason, reason.Remedy(), reason.PoolField())))
			}
			if c.nearMiss == "" {
				return
			}
			if near := c.fit(t, c.nearMiss); near.Verdict != Fits {
				t.Errorf("the near miss got %s for %v", near.Verdict, near.Reasons)
			}
		})
	}
	golden.Check(t, "reasons.golden", report.String())
}

func TestGivesEveryReason(t *testing.T) {
	fit := firstFit(inFiles(t, fixture.Pool("web", small, tainted), fixture.Deployment("cart", "nodeSelector: {team: a}", fixture.Requests("cpu: 64, memory: 1Ti"))))
	var kinds []Kind
	for _, reason := range fit.Reasons {
		kinds = append(kinds, reason.Kind)
	}
	if want := []Kind{LabelUndefined, Taint, Resources, Resources}; !slices.Equal(kinds, want) {
		t.Errorf("got %v", fit.Reasons)
	}
}

func TestFollowsTheRelease(t *testing.T) {
	armOnly := fixture.DaemonSet("agent", "nodeSelector: {@arch: arm64}", fixture.Requests("cpu: 7"))
	for name, c := range map[string]struct {
		pool, pod       string
		others          []string
		fitsIn, failsIn string
	}{
		"DaemonSets' host ports": {pool: small, pod: port, others: []string{fixture.DaemonSet("exporter", port)}, fitsIn: "1.3.0", failsIn: "1.4.0"},
		"device claims":          {pool: small, pod: "resourceClaims: [{name: gpu}]", fitsIn: "1.6.0", failsIn: "1.7.0"},

		"keys under kubernetes.io":  {pool: small, pod: fixture.Terms("node-role.kubernetes.io/infra DoesNotExist"), fitsIn: "1.9.0", failsIn: "1.8.0"},
		"tolerations that compare":  {pool: `taints: [{key: rank, value: "5", effect: NoSchedule}]`, pod: `tolerations: [{key: rank, operator: Gt, value: "3"}]`, fitsIn: "1.9.0", failsIn: "1.8.0"},
		"a limit on nodes":          {pool: "limits: {nodes: 0}", fitsIn: "1.10.0", failsIn: "1.11.0"},
		"a volume's later terms":    {pool: "@zone In b", pod: mountsClaim, others: []string{boundClaim, volumeIn("a", "b")}, fitsIn: "1.13.0", failsIn: "1.12.0"},
		"DaemonSets count per type": {pool: small, pod: fixture.Requests("cpu: 4"), others: []string{armOnly}, fitsIn: "1.14.1", failsIn: "1.13.0"},
	} {
		t.Run(name, func(t *testing.T) {
			in := inFiles(t, append(c.others, fixture.Pool("web", c.pool), fixture.Deployment("cart", c.pod))...)
			if fit := firstFit(atRelease(t, in, c.fitsIn)); fit.Verdict != Fits {
				t.Errorf("in %s got %v", c.fitsIn, fit.Reasons)
			}
			if fit := firstFit(atRelease(t, in, c.failsIn)); fit.Verdict != No {
				t.Errorf("in %s got %s", c.failsIn, fit.Verdict)
			}
		})
	}
}

func TestMinValuesOnZonesCountWhatThePodAllowsInLaterReleases(t *testing.T) {
	in := inFiles(t, fixture.Pool("web", "@zone In a,b 2"), fixture.Deployment("cart", "nodeSelector: {@zone: a}"))
	for version, want := range map[string]Verdict{"1.14.1": Unknown, "1.15.0": No} {
		if fit := firstFit(atRelease(t, in, version)); fit.Verdict != want {
			t.Errorf("in %s got %s, want %s", version, fit.Verdict, want)
		}
	}
}

func TestSettings(t *testing.T) {
	t.Run("usage counts against a limit unless it is ignored", func(t *testing.T) {
		pool := strings.TrimSuffix(fixture.Pool("web", "limits: {cpu: 64}"), "}") + ", status: {resources: {cpu: 60}}}"
		in := inFiles(t, pool, fixture.Deployment("cart", fixture.Requests("cpu: 12")))
		if fit := firstFit(in); !fit.Has(LimitReached) {
			t.Errorf("got %v", fit.Reasons)
		}
		in.World = in.World.Changed([]*model.Object{fixture.Decode(t, fixture.Pool("web", "limits: {cpu: 68}"))}, nil)
		if fit := firstFit(in); !fit.Has(LimitReached) {
			t.Errorf("a manifest without status was applied: got %v", fit.Reasons)
		}
		in.IgnoreUsage = true
		if fit := firstFit(in); fit.Verdict != Fits {
			t.Errorf("got %v", fit.Reasons)
		}
	})
	t.Run("BestEffort waives minValues", func(t *testing.T) {
		in := inFiles(t, fixture.Pool("web", "aws:family In m5,c5 2"), fixture.Deployment("cart", "nodeSelector: {aws:family: m5}"))
		in.World = in.World.With(func(facts *model.Facts) { facts.MinValuesPolicy = model.MinValuesBestEffort })
		if fit := firstFit(in); fit.Verdict != Fits {
			t.Errorf("got %v", fit.Reasons)
		}
	})
}

func TestWhatOnlyAClusterShows(t *testing.T) {
	unbound := "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}, spec: {storageClassName: gp3}, status: {phase: Pending}}"
	class := "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: gp3}, volumeBindingMode: %s}"
	pending := fixture.PendingPod("cart-1", "cart", mountsClaim)
	for name, c := range map[string]struct {
		objects []string
		want    Verdict
	}{
		"a missing claim":            {[]string{pending}, No},
		"a missing StorageClass":     {[]string{pending, unbound}, No},
		"an unbound Immediate claim": {[]string{pending, unbound, fmt.Sprintf(class, "Immediate")}, No},
		"a claim that waits":         {[]string{pending, unbound, fmt.Sprintf(class, "WaitForFirstConsumer")}, Fits},
		"a pod that runs on a node which the estimate calls too small": {
			[]string{fixture.PoolNode("node-1", "web"), fixture.RunningPod("cart-1", "cart", "node-1", fixture.Requests("memory: 29Gi"))}, Unknown,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if fit := firstFit(inCluster(t, append(c.objects, fixture.Pool("web", small))...)); fit.Verdict != c.want {
				t.Errorf("got %s for %v", fit.Verdict, fit.Reasons)
			}
		})
	}
}

func TestADeclaredStatefulSetKeepsItsPodsVolumes(t *testing.T) {
	const declared = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: shop}, " +
		"spec: {volumeClaimTemplates: [{metadata: {name: data}}], template: {spec: {containers: [{name: main}]}}}}"
	const running = "{apiVersion: v1, kind: Pod, metadata: {name: db-0, namespace: shop, ownerReferences: [{kind: StatefulSet, name: db, controller: true}]}, " +
		"spec: {nodeName: node-1, containers: [{name: main}], " + mountsClaim + "}, status: {phase: Running}}"
	for zone, want := range map[string]Verdict{"a": No, "b": Fits} {
		in := inCluster(t, fixture.Pool("web", "@zone In "+zone), declared, running, boundClaim, volumeIn("b"))
		if fit := firstFit(in); fit.Verdict != want || len(in.World.Workloads().All()) != 1 {
			t.Errorf("with the pool in %s: got %s for %d workloads", zone, fit.Verdict, len(in.World.Workloads().All()))
		}
	}
}

func TestChosen(t *testing.T) {
	heavy := fixture.Pool("heavy", "weight: 50", "@arch In amd64")
	light := fixture.Pool("light", "@arch In arm64")
	for name, c := range map[string]struct{ first, pod, want string }{
		"the heavier pool":                   {heavy, "", "heavy"},
		"the earlier term outranks a weight": {heavy, fixture.Terms("@arch In arm64", "@arch In amd64"), "light"},
		"PreferNoSchedule puts a pool last":  {fixture.Pool("heavy", "weight: 50", "taints: [{key: a, effect: PreferNoSchedule}]"), "", "light"},
		"of equal weights, the later name":   {fixture.Pool("zulu"), "", "zulu"},
	} {
		t.Run(name, func(t *testing.T) {
			in := inFiles(t, c.first, light, fixture.Deployment("cart", c.pod))
			if chosen, _ := Chosen(New(in).Fits(in.World.Workloads().All()[0])); chosen.Pool.Name != c.want {
				t.Errorf("got %s", chosen.Pool.Name)
			}
		})
	}
}

func TestOfEquallyNearPoolsTheOneWithThePodsIsNearest(t *testing.T) {
	in := inFiles(t, fixture.Pool("web"), fixture.Pool("shop"), fixture.Deployment("cart", "nodeSelector: {lane: fast}"))
	fits := New(in).Fits(in.World.Workloads().All()[0])
	for _, home := range []string{"web", "shop"} {
		if nearest := Nearest(&model.Workload{Live: &model.Presence{OnPools: map[string]int{home: 2}}}, fits); nearest.Pool.Name != home {
			t.Errorf("with pods on %s, got %s", home, nearest.Pool.Name)
		}
	}
}

func TestThePoolThatHasTheDeviceIsNearest(t *testing.T) {
	in := inFiles(t, fixture.Pool("web", small), fixture.Pool("gpu", "aws:family In g5", tainted), fixture.Deployment("cart", fixture.Requests("nvidia.com/gpu: 1")))
	if nearest := Nearest(new(model.Workload), New(in).Fits(in.World.Workloads().All()[0])); nearest.Pool.Name != "gpu" {
		t.Errorf("got %s", nearest.Pool.Name)
	}
}

func TestADaemonSetRunsOnlyWhereItHasRoom(t *testing.T) {
	for cpu, want := range map[string][]string{"3": {"m5.xlarge", "m5.2xlarge"}, "9": nil} {
		in := inFiles(t, fixture.Pool("web", small), fixture.DaemonSet("agent", fixture.Requests("cpu: "+cpu)))
		fit := New(in).Runs(in.World.Workloads().DaemonSets()[0], in.World.Pool("web"))
		if !slices.Equal(fit.Types(), want) || (fit.Verdict == No) != (want == nil) {
			t.Errorf("with %s cpu: got %s on %v", cpu, fit.Verdict, fit.Types())
		}
	}
}

func TestAims(t *testing.T) {
	for pod, want := range map[string]bool{
		"nodeSelector: {@pool: gone}":                         true,
		"nodeSelector: {aws:family: m5}":                      true,
		"nodeSelector: {team: other}":                         true,
		fixture.Terms("team In a", "@capacity In spot"):       true,
		fixture.Terms("team In a", "group In old"):            false,
		fixture.Terms("@pool DoesNotExist"):                   false,
		fixture.Terms("team NotIn a"):                         false,
		`nodeSelector: {karpenter.sh/controller: "true"}`:     false,
		"nodeSelector: {@arch: arm64, @zone: a}":              false,
		"nodeSelector: {eks.amazonaws.com/nodegroup: system}": false,
	} {
		t.Run(pod, func(t *testing.T) {
			in := inFiles(t, fixture.Pool("web", "labels: {team: a}"), fixture.Deployment("cart", pod))
			if got := New(in).Aims(in.World.Workloads().All()[0]); got != want {
				t.Errorf("got %t", got)
			}
		})
	}
}

// BenchmarkFit judges 1,000 workloads from a cold start, as a review of an edit and a check of a large cluster do.
func BenchmarkFit(b *testing.B) {
	for _, pools := range []int{1, 100} {
		b.Run(fmt.Sprintf("1000 workloads, %d pools", pools), func(b *testing.B) {
			objects := []string{fixture.DaemonSet("logs", fixture.Requests("cpu: 100m, memory: 200Mi"))}
			for i := range pools {
				objects = append(objects, fixture.Pool(fmt.Sprint("pool-", i), "aws:category In c,m,r", "aws:generation Gt 4", fmt.Sprintf("labels: {team: t%d}", i%10)))
			}
			for i := range 1000 {
				selector := fmt.Sprintf("nodeSelector: {team: t%d, @arch: amd64}", i%10)
				objects = append(objects, fixture.Deployment(fmt.Sprint("app-", i), selector, fixture.Requests(fmt.Sprintf("cpu: %d, memory: %dGi", 1+i%8, 1+i%32))))
			}
			in := inFiles(b, objects...)
			for b.Loop() {
				s := New(in)
				for _, w := range in.World.Workloads().All() {
					s.Fits(w)
				}
			}
		})
	}
}
