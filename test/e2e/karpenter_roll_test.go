//go:build kwok

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

// disruptionPass is longer than Karpenter takes to look at its nodes again.
const disruptionPass = 12 * time.Second

func (e env) nodes(flags ...string) []string {
	return strings.Fields(e.kubectl(append([]string{"get", "nodes", "-o", "jsonpath={.items[*].metadata.name}"}, flags...)...).Stdout)
}

func (e env) startingNodes() []string { return e.nodes("-l", "!karpenter.sh/initialized") }

func (e env) finishStarting() {
	starting := e.startingNodes()
	for _, node := range starting {
		e.makeReady(node)
	}
	e.await("the nodes to initialize", func() bool { return !overlap(starting, e.startingNodes()) })
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

func TestKarpenterHoldsARollUntilItsBlockerGoes(t *testing.T) {
	e := startKarpenter(t)
	e.startSchedulers()
	e.webhook("--audit-interval=10s")
	pool := func(revision string) string {
		return Pool("web", kwokClass, "team Exists", "labels: {revision: "+revision+"}", "disruption: {consolidateAfter: Never, budgets: [{nodes: '2'}]}")
	}
	e.admitted(pool("one"))
	e.kubectl("create", "namespace", "shop")
	for _, team := range []string{"ads", "cart", "search"} {
		e.admitted(strings.Replace(Deployment(team, "nodeSelector: {team: "+team+"}", "terminationGracePeriodSeconds: 0"), "replicas: 6", "replicas: 1", 1))
	}
	e.await("a node for each team", func() bool { return len(e.nodes()) == 3 })
	e.finishStarting()
	e.awaitPodsOf("the pods to be bound", 3, 0)
	for _, pod := range e.cartPods(".metadata.name") {
		e.kubectl("patch", "-n", "shop", "pod/"+pod, "--subresource=status", "-p", `{"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}}`)
	}
	old := e.nodes()
	e.admitted("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: guard, namespace: shop}, spec: {maxUnavailable: 0, selector: {}}}")

	t.Log("the roll is called held, and stays so")
	e.awaitDryRun(pool("two"), "does not finish")
	e.admitted(pool("two"), "nodes-replaced", "2 at a time, in 2 waves", "guard")
	e.await("the nodes to drift", func() bool {
		return e.get("nodeclaims", `.items[*].status.conditions[?(@.type=="Drifted")].status`) == "True True True"
	})
	time.Sleep(2 * disruptionPass)
	e.expect(e.plumbline("", "explain", "node/"+old[0]), 0, "Drifted: blocked\n  The PodDisruptionBudget \"shop/guard\"")
	e.expect(e.plumbline("", "explain", "nodepool/web"), 0, "Roll: stuck")
	e.expect(e.plumbline("", "check", "--cluster"), 0, "node-held", "shop/guard")
	e.awaitEvent("(plumbline: node-held)")
	if now := e.nodes(); !slices.Equal(now, old) || e.get("nodes", ".items[*].metadata.deletionTimestamp") != "" {
		t.Fatalf("the roll began: the nodes were %v, and are %v", old, now)
	}

	t.Log("without the blocker it ends. A wave is all that Karpenter launches while no replacement becomes ready")
	e.kubectl("delete", "-n", "shop", "poddisruptionbudget/guard")
	for wave := 1; ; wave++ {
		e.await("a replacement, or the end", func() bool { return len(e.startingNodes()) > 0 || !overlap(old, e.nodes()) })
		if !overlap(old, e.nodes()) {
			break
		}
		if wave > 2 {
			t.Fatal("the roll takes more than 2 waves")
		}
		time.Sleep(disruptionPass)
		t.Logf("wave %d: %v", wave, e.startingNodes())
		e.finishStarting()
	}
	e.expect(e.plumbline("", "check", "--cluster"), 0, "!node-held")
	e.expect(e.plumbline("", "explain", "nodepool/web"), 0, "Roll: done")
}
