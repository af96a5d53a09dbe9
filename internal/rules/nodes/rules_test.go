package nodes_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

const (
	held     = "warning node-held"
	hangs    = "warning drain-hangs"
	stuck    = "warning claim-stuck"
	notReady = "warning node-not-ready"
	pending  = "warning daemonset-pending"

	protected = `annotations: {karpenter.sh/do-not-disrupt: "true"}`
	finalizer = "finalizers: [example.com/backup]"
)

var now = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func ago(minutes int) string {
	return `"` + now.Add(-time.Duration(minutes)*time.Minute).Format(time.RFC3339) + `"`
}

func is(kind string) string {
	return fmt.Sprintf(`{type: %s, status: "True", reason: %[1]s, lastTransitionTime: %s}`, kind, ago(120))
}

func unknown(kind, reason, message string, minutes int) string {
	return fmt.Sprintf("{type: %s, status: Unknown, reason: %s, message: %q, lastTransitionTime: %s}", kind, reason, message, ago(minutes))
}

func claim(name string, minutes int, conditions ...string) string {
	return fmt.Sprintf("{apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: web-%s, creationTimestamp: %s, labels: {karpenter.sh/nodepool: web}}, "+
		"spec: {expireAfter: 720h}, status: {providerID: %[1]s, conditions: [%[3]s]}}", name, ago(minutes), strings.Join(conditions, ", "))
}

func started(name string, conditions ...string) string {
	return claim(name, 180, append(conditions, is("Launched"), is("Registered"), is("Initialized"))...)
}

func node(name, ready string, metadata ...string) string {
	metadata = append(metadata, "name: node-"+name, `labels: {karpenter.sh/nodepool: web, karpenter.sh/initialized: "true"}`)
	return fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {%s}, spec: {providerID: %s}, status: {conditions: [%s]}}", strings.Join(metadata, ", "), name, ready)
}

func guard(maxUnavailable int) string {
	return fmt.Sprintf("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: guard, namespace: shop}, "+
		"spec: {maxUnavailable: %d, selector: {matchLabels: {app: cart}}}, status: {disruptionsAllowed: %[1]d, expectedPods: 2, currentHealthy: 2, desiredHealthy: %d}}", maxUnavailable, 2-maxUnavailable)
}

func daemonPod(name string, minutes int) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: shop, creationTimestamp: %s, ownerReferences: [{kind: DaemonSet, name: logs, controller: true}]}, spec: %s, "+
		`status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: 1 Insufficient cpu}]}}`, name, ago(minutes), fixture.PodSpec())
}

func dump(t *testing.T, objects []string) *model.World {
	fleet := new(model.Fleet)
	for _, object := range objects {
		data := fixture.JSON(t, object)
		var header struct{ Kind string }
		if err := json.Unmarshal(data, &header); err != nil {
			t.Fatal(err)
		}
		fleet.Add(header.Kind, data, nil)
	}
	return fixture.World(t, fixture.Pool("web")).With(func(facts *model.Facts) { facts.Fleet, facts.Now = fleet, now })
}

func TestRules(t *testing.T) {
	ready, drifted := is("Ready"), is("Drifted")
	deleted := func(minutes int) string { return "deletionTimestamp: " + ago(minutes) }
	silent := func(minutes int) string {
		return unknown("Ready", "NodeStatusUnknown", "Kubelet stopped posting node status.", minutes)
	}
	cart := fixture.RunningPod("cart-1", "cart", "node-a")
	roll := []string{started("a", drifted), node("a", ready), cart, started("b", drifted), node("b", ready), fixture.RunningPod("cart-2", "cart", "node-b")}
	unregistered := unknown("Registered", "NodeNotFound", "Node not registered with cluster", 0)
	cases := []struct {
		name, want string
		objects    []string
	}{
		{"a drifted node is protected", held, []string{started("a", drifted), node("a", ready, protected)}},
		{"a protected node has not drifted", "", []string{started("a"), node("a", ready, protected)}},
		{"one budget holds two nodes", held, append(slices.Clone(roll), guard(0))},
		{"the budget allows an eviction", "", append(slices.Clone(roll), guard(1))},

		{"a finalizer holds a deletion", hangs, []string{started("a"), node("a", ready, deleted(16), finalizer)}},
		{"the deletion is recent", "", []string{started("a"), node("a", ready, deleted(14), finalizer)}},
		{"a budget holds a drain", hangs, []string{started("a"), node("a", ready, deleted(16)), cart, guard(0)}},

		{"a claim does not launch", stuck, []string{claim("a", 16, unknown("Launched", "LaunchFailed", "the quota is used up", 16))}},
		{"a claim does not register", stuck, []string{claim("a", 16, is("Launched"), unregistered)}},
		{"a claim does not initialize", stuck, []string{claim("a", 16, is("Launched"), is("Registered"), unknown("Initialized", "StartupTaintsExist", "a startup taint still exists", 16))}},
		{"the claim is young", "", []string{claim("a", 14, is("Launched"), unregistered)}},

		{"a node is long not Ready", notReady, []string{started("a"), node("a", silent(61))}},
		{"node repair may yet act", "", []string{started("a"), node("a", silent(59))}},

		{"two pods of a DaemonSet wait", pending, []string{started("a"), node("a", ready), daemonPod("logs-1", 16), daemonPod("logs-2", 16)}},
		{"the pod is young", "", []string{started("a"), node("a", ready), daemonPod("logs-1", 14)}},
	}
	var messages strings.Builder
	for _, c := range cases {
		result := ruletest.Engine(t, validate.Options{}).Audit(validate.Cluster{World: dump(t, c.objects)})
		for _, f := range result.Findings {
			fmt.Fprintf(&messages, "%s: %s\n", f.Object(), f)
		}
		t.Run(c.name, func(t *testing.T) {
			if got := ruletest.Verdicts(result.Findings); got != c.want || len(result.Panics) > 0 {
				t.Errorf("got %q, want %q:\n%v%v", got, c.want, result.Findings, result.Panics)
			}
		})
	}
	golden.Check(t, "messages.txt", messages.String())
}
