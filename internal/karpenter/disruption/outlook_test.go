package disruption_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const v114, v115 = "aws/1.14.1", "aws/1.15.0"

var now = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func ago(minutes time.Duration) string {
	return `"` + now.Add(-minutes*time.Minute).Format(time.RFC3339) + `"`
}

func condition(kind, status string, minutes time.Duration) string {
	return fmt.Sprintf("{type: %s, status: %q, reason: %[1]s, lastTransitionTime: %[3]s}", kind, status, ago(minutes))
}

func is(kind string) string { return condition(kind, "True", 60) }

// machine writes the claim web-NAME and the Node node-NAME, of a type with 2 cpu and 4Gi that no catalog has.
func machine(name string, conditions ...string) string {
	const labels = "labels: {karpenter.sh/nodepool: web, karpenter.sh/initialized: 'true', node.kubernetes.io/instance-type: small, karpenter.sh/capacity-type: on-demand}"
	return fmt.Sprintf("{apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: web-%s, creationTimestamp: %s, %s}, status: {providerID: %[1]s, capacity: {cpu: 2, memory: 4Gi}, conditions: [%[4]s]}}\n"+
		"{apiVersion: v1, kind: Node, metadata: {name: node-%[1]s, %[3]s}, spec: {providerID: %[1]s}, status: {conditions: [%[5]s]}}", name, ago(180), labels, strings.Join(conditions, ", "), is("Ready"))
}

func uninitialized(machine string) string {
	return strings.ReplaceAll(machine, "karpenter.sh/initialized: 'true', ", "")
}

func cartOnA(podFields ...string) string { return RunningPod("cart-1", "cart", "node-a", podFields...) }

// clusterOf takes one object from each line.
func clusterOf(t *testing.T, release, gate string, objects ...string) *disruption.Cluster {
	t.Helper()
	fleet := new(model.Fleet)
	var pools []string
	for object := range strings.SplitSeq(strings.Join(objects, "\n"), "\n") {
		data := JSON(t, object)
		var header struct{ Kind string }
		if err := json.Unmarshal(data, &header); err != nil {
			t.Fatal(err)
		}
		if header.Kind == model.NodePool {
			pools = append(pools, object)
		}
		fleet.Add(header.Kind, data, nil)
	}
	world := World(t, pools...).With(func(facts *model.Facts) {
		facts.Fleet, facts.Now, facts.Release, facts.Controller = fleet, now, Release(t, release).ID, Gates(gate).Controller
	})
	return disruption.New(world, scheduling.New(scheduling.Input{World: world, Catalog: catalog.BuiltIn()}))
}

func TestBlockers(t *testing.T) {
	const (
		blocked, free, unknown = disruption.Blocked, disruption.Free, disruption.Unknown
		goesFirst, waits       = "TerminateFirstDrift=true", "TerminateFirstDrift=false"
		costless               = "priority: -33554432"
		nowhere                = "nodeSelector: {team: ads}"
	)
	list := func(objects ...string) []string { return objects }
	drifted, quiet := machine("a", is("Drifted")), machine("a", is("Consolidatable"))
	reserved := strings.ReplaceAll(drifted, "on-demand", "reserved")
	full := Web("replicas: 1", "limits: {nodes: 1}")
	broken := strings.TrimSuffix(full, "}") + ", status: {conditions: [" + condition("Ready", "False", 5) + "]}}"
	sized := func(types string) string { return Web(ForeignRef, "@type In "+types) }
	for _, c := range []struct {
		name, release, gate, reason string
		objects                     []string
		want                        disruption.Verdict
		mention                     string
	}{
		{"rebooting", v115, "", budget.Drifted, list(Web(), uninitialized(machine("a", is("Drifted"), is("Rebooting"), is("DisruptionReason")))), blocked, "Node repair is rebooting"},
		{"rebooted", v115, "", budget.Drifted, list(Web(), machine("a", is("Drifted"), condition("Rebooting", "False", 5))), free, ""},
		{"a rebooting peer uses the budget", v115, "", budget.Drifted, list(Web(), drifted, uninitialized(machine("b", is("Rebooting")))), blocked, "use that up: node-b"},
		{"a starting peer does not", v115, "", budget.Drifted, list(Web(), drifted, uninitialized(machine("b"))), free, ""},

		{"a pod of no cost", v114, "", budget.Empty, list(Web(), quiet, cartOnA(costless)), free, ""},
		{"leaves nothing to consolidate", v114, "", budget.Underutilized, list(Web(), quiet, cartOnA(costless)), blocked, "can only go as Empty"},
		{"a pod of the least cost", v114, "", budget.Empty, list(Web(), quiet, cartOnA("priority: -33554431")), blocked, "The node runs"},
		{"no cost by annotation", v114, "", budget.Empty, list(Web(), quiet,
			strings.Replace(cartOnA(), "labels:", "annotations: {controller.kubernetes.io/pod-deletion-cost: '-134217728'}, labels:", 1)), free, ""},
		{"cost no longer counts", v115, "", budget.Empty, list(Web(), quiet, cartOnA(costless)), blocked, "The node runs"},
		{"cost does not count yet", "aws/1.13.0", "", budget.Empty, list(Web(), quiet, cartOnA(costless)), blocked, "The node runs"},

		{"a static pool at its limit", v115, waits, budget.Drifted, list(full, drifted), blocked, "at its limit of 1 node"},
		{"a static pool with room", v115, waits, budget.Drifted, list(Web("replicas: 1", "limits: {nodes: 2}"), drifted), free, ""},
		{"its node goes first", v115, goesFirst, budget.Drifted, list(full, drifted), free, ""},
		{"but not while the pool is not Ready", v115, goesFirst, budget.Drifted, list(broken, drifted), blocked, "at its limit of 1 node"},
		{"a reserved node whose pod fits nowhere", v115, waits, budget.Drifted, list(Web(), reserved, cartOnA(nowhere)), blocked, "fits no other node and no pool"},
		{"it may go first", v115, goesFirst, budget.Drifted, list(Web(), reserved, cartOnA(nowhere)), unknown, "fits no other node and no pool"},
		{"an on-demand node may not", v115, goesFirst, budget.Drifted, list(Web(), drifted, cartOnA(nowhere)), blocked, "fits no other node and no pool"},

		{"more cpu than a live claim has", v114, "", budget.Drifted, list(sized("small"), drifted, cartOnA(Requests("cpu: 2001m"))), blocked, "needs more than the instance types"},
		{"more memory", v114, "", budget.Drifted, list(sized("small"), drifted, cartOnA(Requests("memory: 5Gi"))), blocked, "needs more than the instance types"},
		{"as much as it has", v114, "", budget.Drifted, list(sized("small"), drifted, cartOnA(Requests("cpu: 2, memory: 4Gi"))), free, ""},
		{"a type of which no claim tells", v114, "", budget.Drifted, list(sized("small,large"), drifted, cartOnA(Requests("cpu: 3"))), free, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := clusterOf(t, c.release, c.gate, c.objects...)
			got := cluster.Blockers(cluster.Find("node-a"), c.reason)
			if got.Verdict() != c.want || len(got) > 1 || !strings.Contains(fmt.Sprint(got), c.mention) {
				t.Errorf("got %s %v, want %s with %q", got.Verdict(), got, c.want, c.mention)
			}
			if slices.ContainsFunc(got, func(b disruption.Blocker) bool { return b.IsDoubt && b.IsLasting }) {
				t.Errorf("a doubt is called lasting: %v", got)
			}
		})
	}
}

func TestARebootIsNoStuckStart(t *testing.T) {
	for name, c := range map[string]struct {
		reboot string
		want   bool
	}{
		"never rebooted":    {is("Launched"), true},
		"rebooting":         {is("Rebooting"), false},
		"rebooted just now": {condition("Rebooting", "False", 14), false},
		"rebooted long ago": {condition("Rebooting", "False", 16), true},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := clusterOf(t, v115, "", Web(), uninitialized(machine("a", c.reboot, condition("Initialized", "Unknown", 60))))
			if got := cluster.IsStuckStarting(cluster.Find("web-a")); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}
