package e2e

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/drift"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

var contradictory = []string{"@capacity In spot", "@capacity In on-demand"}

func TestRefusalsAsKubectlShowsThem(t *testing.T) {
	e := withCRDs(t)
	e.webhook()
	twoFaults := Pool("web", "@arch In x86_64", "expireAfter: 0s", "team Exists")
	golden.Check(t, "refusals.txt", e.apply(twoFaults).String()+"\n"+
		e.Kubectl(Stream(twoFaults, Pool("batch", contradictory...)), "apply", "-f", "-").String()+"\n"+
		e.apply(Pool("typo", "aws:famliy In m7i", "@os In Linux", "expireAfter: 30d")).String())

	readme, err := os.ReadFile(filepath.Join(testenv.Root(), "README.md"))
	e.must(err)
	shown := "$ kubectl apply -f examples/refused.yaml\n" + e.Kubectl("", "apply", "-f", filepath.Join(testenv.Root(), "examples", "refused.yaml")).String()
	if !strings.Contains(string(readme), shown) {
		t.Errorf("the README does not show:\n%s", shown)
	}
}

func TestNeverInKarpentersWay(t *testing.T) {
	e := withCRDs(t)
	broken := func(more ...string) string { return Pool("old", append(more, contradictory...)...) }
	e.admitted(broken("finalizers: [example.com/hold]"))
	server := e.webhook()

	// An old fault blocks no edit, wherever it moves in the list, and a new one is still refused.
	e.admitted(broken("finalizers: [example.com/hold]", "@arch In arm64", "limits: {cpu: 10}"), "not new")
	e.refused(broken("@arch In x86_64"), "invalid-value")
	e.expect(e.Kubectl("", "label", "nodepool/old", "a=b"), 0, "!Warning")

	e.kubectl("delete", "nodepool/old", "--wait=false")
	e.kubectl("patch", "nodepool/old", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	e.expect(e.Kubectl("", "get", "nodepool/old"), 1, "NotFound")

	bad := append([]string{"labels: {@pool: gone}"}, contradictory...)
	e.refused(Claim("by-hand", bad...), "requirement-conflict", "nodeclaim-pool-missing")
	e.admitted(Claim("owned", append(bad, Owned, "finalizers: [karpenter.sh/termination]")...), "!Warning")
	e.expect(e.apply(Claim("sent", bad...), asKarpenter...), 0, "!Warning")
	e.kubectl("patch", "nodeclaim/owned", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	e.expect(testenv.Output{Stdout: server.Metrics() + server.Log()}, 0, `plumbline_findings_total{rule="requirement-conflict",severity="warning"}`, `"name":"owned"`)
}

func TestOverlaysLeaveNoPhantoms(t *testing.T) {
	e := withCRDs(t)
	e.webhook()
	// Each has a price of its own, since a tie of identical overlays looks like a rename.
	price := func(name string, more ...string) string {
		return Overlay(name, append(more, fmt.Sprintf("price: '%d'", crc32.ChecksumIEEE([]byte(name))))...)
	}
	e.admitted(Pool("web"))

	e.expect(e.apply(price("dry"), "--dry-run=server"), 0)
	e.refused(price("invalid", "@arch In x86_64"))
	e.admitted(price("first"), "!Warning")
	e.refused(price("second"), `"first"`, "overlay-tie")
	e.kubectl("delete", "nodeoverlay/first")
	e.admitted(price("second", "finalizers: [example.com/hold]"), "!Warning")
	e.kubectl("delete", "nodeoverlay/second", "--wait=false")
	e.admitted(price("third", "weight: 1"), "!Warning")

	// A write that we admit and the API server then refuses is no object either.
	e.expect(e.Kubectl(Stream(price("third", "weight: 7")), "create", "-f", "-"), 1, "AlreadyExists")
	e.admitted(price("fourth", "weight: 7"), "!Warning")

	swap := e.Kubectl(Stream(price("third", "weight: 7"), price("fourth", "weight: 1")), "apply", "-f", "-")
	e.expect(swap, 0, "overlay-tie")
	e.expect(e.plumbline("", "check", "--cluster", "--strict"), 0)
}

func TestOverlaysSentTogether(t *testing.T) {
	e := withCRDs(t)
	e.webhook()
	e.admitted(Pool("web"))
	var group sync.WaitGroup
	for i := range 6 {
		group.Go(func() { e.apply(Overlay(fmt.Sprint("o", i), fmt.Sprintf("price: '%d'", i+1))) })
	}
	group.Wait()
	if stored := e.get("nodeoverlays", ".items[*].metadata.name"); len(strings.Fields(stored)) != 1 {
		t.Errorf("of six tied overlays, these were stored: %q", stored)
	}
}

func TestFollowsCRDs(t *testing.T) {
	e := ownCluster(t, "")
	server, err := e.StartWebhook("webhook") // before any CRD exists
	e.must(err)
	e.watchLog(server)
	all := testenv.CRDs()
	e.must(e.Install(all[1:3]))
	e.must(e.Register(server, "Fail"))
	e.admitted(Pool("web", "team Exists"), "no CRD for")

	e.must(e.Install(all))
	e.admitted(Class)
	sliced := Overlay("sliced", "team In a", "price: '1'")
	e.admitted(sliced, "template label")
	e.admitted(Pool("second", "team In a"), "overlay-needs-label", "!no CRD")

	fast := Pool("fast", testenv.ClockSpeedKey+" Gt 3000")
	e.expect(e.apply(fast, "--dry-run=server"), 0, "!stripped")
	e.must(e.Install(testenv.CRDs(testenv.ClockSpeedKey)))
	e.expect(e.apply(fast, "--dry-run=server"), 0, "stripped")

	e.kubectl("delete", "crd/nodeoverlays.karpenter.sh")
	e.admitted(Pool("third", "team In a"), "!overlay")
	if !server.Ready() {
		t.Error("the server is not ready without the NodeOverlay CRD")
	}
}

func TestConfigFile(t *testing.T) {
	e := withCRDs(t)
	e.controller("1.14.1", "NodeOverlay=false")
	e.webhook("--config", e.file("config.yaml", "rules:\n  random-label: error\n  invalid-value: off\nexemptUsers: [ops]\noverlaysReadPoolRequirements: true\n"))
	e.refused(Pool("web", "team Exists"), "random-label")
	e.expect(e.apply(Pool("web", "team Exists"), "--as=ops", "--as-group=system:masters"), 0, "Warning")
	e.admitted(Pool("ignoring", "team Exists", "@arch In x86_64", "own annotations: {plumbline/ignore: 'limit, random-label'}"), "ignore-unused", "!random-label")
	e.admitted(Overlay("sliced", "team In a", "price: '1'"), "!template label", "feature-gate-off")

	typo := e.Exec(filepath.Join(bin, "webhook"), "", "--config", e.file("typo.yaml", "warnonly: true\n"))
	e.expect(typo, 2, "Did you mean warnOnly?")
}

func TestCostOfAnEdit(t *testing.T) {
	e := withCRDs(t)
	e.webhook()
	budget := "disruption: {consolidateAfter: 1m, budgets: [{nodes: '2'}]}"
	e.admitted(Pool("web", budget))
	hash := drift.Hash([]byte(e.kubectl("get", "nodepool/web", "-o", "json").Stdout))
	for i, arch := range []string{"amd64", "amd64", "amd64", "arm64", "arm64"} {
		e.admitted(Claim(fmt.Sprint("c", i), Owned, "labels: {@pool: web, @type: x, @arch: "+arch+"}", "annotations: {karpenter.sh/nodepool-hash: '"+hash+"'}"))
	}
	relabelled := Pool("web", budget, "labels: {team: a}")
	e.awaitDryRun(relabelled, "5 nodes")
	narrowed := Pool("web", budget, "@arch In arm64")
	e.expect(e.apply(relabelled, "--dry-run=server"), 0, "replaces all 5 nodes of the pool", "the template's labels", "2 at a time, in 3 waves")
	e.expect(e.plumbline(Stream(narrowed), "check", "--cluster", "-"), 0, "replaces 3 of the pool's 5 nodes", "kubernetes.io/arch")
	e.expect(e.plumbline(Stream(Pool("web", budget, "limits: {cpu: 99}")), "check", "--cluster", "--strict", "-"), 0, "!replaces")
	e.admitted(narrowed, "replaces 3 of the pool's 5 nodes")
	e.expect(e.plumbline("", "explain", "nodepool/web"), 0, "arch In [arm64]", "2, all week")
}

func TestManyWarningsFitTheAPIServersLimits(t *testing.T) {
	e := withCRDs(t)
	e.webhook()
	parts := []string{`limits: {"gpu\nWarning\u001b[2J": 1}`}
	for i := range 40 {
		parts = append(parts, fmt.Sprintf("example.com/key%d Exists", i))
	}
	out := e.expect(e.apply(Pool("noisy", parts...)), 0, `gpu\nWarning\x1b[2J`, "more findings left out")
	lines := strings.Split(strings.TrimSpace(out.Stderr), "\n")
	for i, line := range lines[:len(lines)-1] {
		if !strings.HasSuffix(line, ")") || strings.Contains(line, "note: ") != (i > 0) {
			t.Errorf("a warning is cut short or out of order: %s", line)
		}
	}
}

func TestHugeObjectsAreChecked(t *testing.T) {
	e := withCRDs(t)
	e.webhook()
	var parts []string
	for i := range 99 {
		values := make([]string, 1000)
		for j := range values {
			values[j] = fmt.Sprintf("v%d-%d", i, j)
		}
		parts = append(parts, "team NotIn "+strings.Join(values, ","))
	}
	// A timeout would admit it.
	e.expect(e.Kubectl(Stream(Pool("huge", append(parts, "team In v98-999")...)), "create", "-f", "-"), 1, "requirements[98]", "requirement-conflict")
}

// A GitOps tool applies the new name before it prunes the old one.
func TestRenamingAnOverlay(t *testing.T) {
	e := withCRDs(t)
	e.webhook()
	e.admitted(Pool("web"))
	e.admitted(Overlay("old-name", "price: '1'"), "!Warning")
	e.refused(Overlay("other", "price: '2'"), "overlay-tie")
	e.admitted(Overlay("new-name", "price: '1'"), "Warning", "overlay-tie")
	e.kubectl("delete", "nodeoverlay/old-name")
	e.expect(e.plumbline("", "check", "--cluster", "--strict"), 0)
}

func TestAnAutoModePoolBesideAnOldController(t *testing.T) {
	e := withCRDs(t)
	e.controller("1.8.6", "StaticCapacity=false")
	e.webhook("--target-release=aws/1.6.3")
	const autoMode = "nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}"
	e.admitted(Pool("self-managed", "replicas: 2"), "feature-gate-off", "target-")
	e.admitted(Pool("auto", autoMode, "replicas: 2"), "!feature-gate-off", "!target-")
	e.refused(Pool("self-managed-label", "labels: {app.kubernetes.io/name: a}"))
	e.admitted(Pool("auto-label", autoMode, "labels: {app.kubernetes.io/name: a}"))
}
