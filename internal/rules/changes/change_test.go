package changes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

const (
	fast    = "labels: {lane: fast}"
	slow    = "labels: {lane: slow}"
	forcing = "terminationGracePeriod: 1h"
)

func workload(name, annotations, podSpec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: shop}, spec: {template: "+
		"{metadata: {labels: {app: %[1]s}, annotations: {%s}}, spec: {%s}}}}", name, annotations, podSpec)
}

func cartNeeding(selector string) string {
	return workload("cart", "", "nodeSelector: {"+selector+"}, containers: [{name: a}]")
}

func asking(name, requests string) string {
	return workload(name, "", "containers: [{name: a, resources: {requests: {"+requests+"}}}]")
}

func classWith(fields string) string {
	return strings.Replace(Class, "role: node", "role: node, "+fields, 1)
}

var (
	cart          = cartNeeding("lane: fast")
	resisting     = workload("cart", "karpenter.sh/do-not-disrupt: 'true'", "nodeSelector: {lane: fast}, containers: [{name: a}]")
	barePod       = "{apiVersion: v1, kind: Pod, metadata: {name: debug}, spec: {containers: [{name: a}]}}"
	zeroBudget    = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b, namespace: shop}, spec: {maxUnavailable: 0, selector: {matchLabels: {app: cart}}}}"
	partialBudget = strings.Replace(zeroBudget, "maxUnavailable: 0", "minAvailable: 2", 1)
	widgetSlots   = Overlay("slots", "capacity: {example.com/slot: 4}")
	otherPool     = Pool("other", "taints: [{key: other, effect: NoSchedule}]")
	inUse         = strings.TrimSuffix(Web("limits: {cpu: 200, memory: 400Gi}"), "}") + ", status: {resources: {cpu: '96', memory: 201326592Ki}}}"
	secondSubnet  = strings.Replace(Class, "{id: subnet-1}", "{id: subnet-1}, {id: subnet-2}", 1)
	secondGroup   = strings.Replace(Class, "{id: sg-1}", "{id: sg-1}, {id: sg-2}", 1)
)

func list(objects ...string) []string { return objects }

// read sorts manifests into Karpenter's objects and the parts of workloads.
func read(t *testing.T, manifests []string) ([]*model.Object, *model.Workloads) {
	var objects []*model.Object
	var parts []model.WorkloadPart
	for _, written := range manifests {
		o, err := model.DecodeManifest(JSON(t, written))
		if err != nil {
			t.Fatal(err)
		}
		if kinds.IsKarpenters(o.APIVersion, o.Kind) {
			objects = append(objects, o)
			continue
		}
		more, err := model.DecodeWorkloadManifest(o.JSON)
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, more...)
	}
	return objects, model.NewWorkloads(parts, model.WorkloadFacts{})
}

func changeOfFiles(t *testing.T, before, after []string) validate.Change {
	earlier, earlierWorkloads := read(t, before)
	later, workloads := read(t, after)
	change := validate.Change{
		Before: model.NewWorld(earlier, model.Facts{Workloads: earlierWorkloads}),
		After:  model.NewWorld(later, model.Facts{Workloads: workloads}),
	}
	newest, err := release.ID{}.For(provider.AWS)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range change.After.Objects() {
		change.Written = append(change.Written, validate.Input{Object: o, Schema: newest.Schema})
	}
	return change
}

func TestChangesOfFiles(t *testing.T) {
	const stranded, replaced, offerings = "warning workload-stranded", "warning nodes-replaced", "note offerings-changed"
	var messages strings.Builder
	for _, c := range []struct {
		name                string
		same, before, after []string
		want                string
	}{
		{"a label that a workload selects", list(cart), list(Web(fast)), list(Web(slow)), stranded + ", " + replaced},
		{"a label is renamed", list(cart), list(Web(fast)), list(Web("labels: {track: fast}")), stranded + ", " + replaced},
		{"a label that none selects", list(cart), list(Web(fast)), list(Web("labels: {lane: fast, team: a}")), replaced},
		{"another pool still fits", list(cart, Pool("other", fast)), list(Web(fast)), list(Web(slow)), replaced},
		{"the workload follows the label", nil, list(Web(fast), cart), list(Web(slow), cartNeeding("lane: slow")), replaced},
		{"it fitted no pool before", list(cartNeeding("lane: none")), list(Web(fast)), list(Web(slow)), replaced},
		{"the workload silences the rule", list(workload("cart", "plumbline/ignore: workload-stranded", "nodeSelector: {lane: fast}, containers: [{name: a}]")), list(Web(fast)), list(Web(slow)), replaced},
		{"a taint strands two alike", list(asking("a", ""), asking("b", "")), list(Web("expireAfter: Never")), list(Web("expireAfter: Never", "taints: [{key: gpu, effect: NoSchedule}]")), stranded + ", " + replaced},
		{"an architecture", list(cartNeeding("kubernetes.io/arch: arm64")), list(Web("expireAfter: 168h")), list(Web("expireAfter: 168h", "@arch In amd64")), stranded + ", " + replaced + ", " + offerings},
		{"a pod that resists, under a grace period", list(resisting), list(Web(fast, forcing)), list(Web(slow, forcing)), stranded + ", " + replaced},
		{"a zero budget, under a grace period", list(cart, zeroBudget), list(Web(fast, forcing)), list(Web(slow, forcing)), stranded + ", " + replaced},
		{"a static pool", list(cart), list(Web(fast, "replicas: 2")), list(Web(slow, "replicas: 2")), stranded + ", " + replaced},
		{"a static pool is scaled to zero", list(cart), list(Web(fast, "replicas: 2")), list(Web(fast, "replicas: 0")), stranded + ", warning nodes-replaced"},
		{"a static pool is scaled to one", list(cart), list(Web(fast, "replicas: 2")), list(Web(fast, "replicas: 1")), "warning nodes-replaced"},
		{"a limit of zero", list(cart), list(Web(fast)), list(Web(fast, "limits: {cpu: 0}")), stranded},
		{"a smaller disk", list(Web(), asking("db", "ephemeral-storage: 60Gi")), list(classWith("blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 100Gi}}]")), list(Class), stranded + ", " + replaced},
		{"an overlay's resource goes", list(Web(), asking("job", "example.com/slot: 1")), list(widgetSlots), nil, stranded},
		{"the workload outgrows the pool", list(Web("@type In m7i.large")), list(asking("db", "cpu: 1")), list(asking("db", "cpu: 8")), stranded},
		{"a new workload aims at no pool", list(Web(fast)), nil, list(cartNeeding("lane: none")), "warning workload-no-pool"},

		{"a pool is removed", list(otherPool), list(Web()), nil, "warning pool-removed"},
		{"with its workload", list(otherPool, cart), list(Web(fast)), nil, stranded + ", warning pool-removed"},
		{"with a bare pod", list(barePod), list(Web()), nil, stranded + ", warning pool-removed"},
		{"with a pod that resists", list(resisting), list(Web(fast)), nil, stranded + ", warning pool-removed"},
		{"with a bare pod beside a Deployment", list(barePod, cart), list(Web(fast)), nil, stranded + ", warning pool-removed"},
		{"with a budget that allows some", list(cart, partialBudget), list(Web(fast)), nil, stranded + ", warning pool-removed"},
		{"with such a budget, under a grace period", list(cart, partialBudget), list(Web(fast, forcing)), nil, stranded + ", warning pool-removed"},
		{"a static pool is removed", nil, list(Web("replicas: 2")), nil, "warning pool-removed"},
		{"a pool is renamed", list(cart), list(Web(fast)), list(Pool("front", fast)), "warning pool-removed"},
		{"an empty static pool is removed", nil, list(Web("replicas: 0")), nil, ""},
		{"a class in use is removed", list(Web()), list(Class), nil, "warning class-removed"},
		{"an unused class is removed", nil, list(Class), nil, ""},

		{"a class's tags", list(Web(), otherPool), list(Class), list(classWith("tags: {team: a}")), replaced},
		{"a class without its pools", nil, list(Class), list(classWith("tags: {team: a}")), replaced},
		{"a class that the pools do not use", list(Web("nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: other}"), strings.Replace(Class, "name: main", "name: other", 1)), list(Class), list(classWith("tags: {team: a}")), "note nodes-replaced"},
		{"a class's kubelet", list(Web()), list(classWith("kubelet: {maxPods: 4}")), list(classWith("kubelet: {maxPods: 4, podsPerCore: 2}")), replaced},
		{"a second subnet", list(Web()), list(Class), list(secondSubnet), ""},
		{"a second security group", list(Web()), list(Class), list(secondGroup), replaced},

		{"a requirement that every node meets", nil, list(Web()), list(Web("@os In linux", "@arch In amd64,arm64", "@capacity In spot,on-demand")), ""},
		{"a wider pool", nil, list(Web("@type In m7i.large", "@zone In eu-west-1a", "@capacity In spot")), list(Web("@type In m7i.large,m7i.xlarge")), offerings},
		{"a zone is left out", nil, list(Web()), list(Web("@zone NotIn eu-west-1c")), replaced + ", " + offerings},
		{"placeholders that stay", nil, list(Web("labels: {team: '${TEAM}'}")), list(Web("labels: {team: '${TEAM}'}", "expireAfter: 24h")), replaced},
		{"a variable is renamed", nil, list(Web("labels: {team: '${TEAM}'}")), list(Web("labels: {team: '${OWNER}'}")), ""},
		{"a value becomes a variable", nil, list(Web("expireAfter: 24h")), list(Web("expireAfter: '${AGE}'")), ""},
		{"a variable that cannot give the old value", nil, list(Web("labels: {team: shop}")), list(Web("labels: {team: '${ENV}-data'}")), replaced},
		{"a new label with a variable", nil, list(Web(fast)), list(Web("labels: {lane: fast, team: '${TEAM}'}")), replaced},
		{"text is added to a variable", nil, list(Web("labels: {team: '${TEAM}'}")), list(Web("labels: {team: '${TEAM}-b'}")), replaced},
		{"text is added to a variable in a name", nil, list(Pool("'${ENV}'")), list(Pool("'${ENV}-arm'")), "warning pool-removed"},
		{"text is added to a variable in a class", list(Web()), list(classWith("tags: {team: '${TEAM}'}")), list(classWith("tags: {team: '${TEAM}-b'}")), replaced},
		{"a name becomes a variable", nil, list(Web()), list(Pool("'${NAME}'")), ""},
		{"a name that cannot be the old one", nil, list(Web()), list(Pool("'${ENV}-front'")), "warning pool-removed"},
		{"limits below what is in use", nil, list(inUse), list(Web("limits: {cpu: 64, memory: 128Gi}")), "warning limit-below-usage, warning limit-below-usage"},
		{"limits above what is in use", nil, list(inUse), list(Web("limits: {cpu: 97, memory: 256Gi}")), ""},
		{"a limit at what is in use", nil, list(inUse), list(Web("limits: {cpu: 96, memory: 256Gi}")), "note limit-below-usage"},

		{"a pool becomes static", nil, list(Web()), list(Web("replicas: 2")), "error immutable-field"},
		{"a static pool is scaled", nil, list(Web("replicas: 2")), list(Web("replicas: 0")), "warning nodes-replaced"},
		{"a pool moves to Auto Mode", nil, list(Web()), list(Web("nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}")), "warning immutable-field"},

		{"an old fault of an edited pool", nil, list(Web("@arch In x86")), list(Web("@arch In x86", "weight: 5")), ""},
		{"an old fault of an untouched pool", list(Web("@arch In x86")), nil, list(otherPool), ""},
		{"a new fault of an untouched overlay", list(Web(), Price("a")), nil, list(Price("b", "@arch In arm64")), "error overlay-tie"},
	} {
		change := changeOfFiles(t, slices.Concat(c.same, c.before), slices.Concat(c.same, c.after))
		result := ruletest.Engine(t, validate.Options{}).Compare(change, validate.Circumstances{Occasion: validate.InChange})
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
	golden.Check(t, "files.txt", messages.String())
}
