//go:build kwok

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

const kwokClass = "nodeClassRef: {group: karpenter.kwok.sh, kind: KWOKNodeClass, name: main}"

// startKarpenter runs the real controller with its kwok provider, which makes Nodes and no machines.
func startKarpenter(t *testing.T) env {
	interfaces, _ := net.Interfaces()
	for _, candidate := range interfaces {
		if candidate.Flags&net.FlagUp != 0 && candidate.Flags&net.FlagLoopback == 0 {
			t.Fatal("the controller listens on every interface: run this through hack/isolate, as make e2e does")
		}
	}
	e := ownCluster(t, "")
	for _, folder := range []string{"pkg/apis/crds", "kwok/apis/crds"} {
		crds, err := crdcheck.Read(filepath.Join(os.Getenv("KARPENTER_SOURCE"), folder))
		e.must(err)
		e.must(e.Install(crds))
	}
	e.admitted("{apiVersion: karpenter.kwok.sh/v1alpha1, kind: KWOKNodeClass, metadata: {name: main}}")
	controller := &testenv.Server{ProbeAddress: testenv.FreeAddress()}
	command := exec.Command(os.Getenv("KWOK"))
	command.Env = []string{
		"KUBECONFIG=" + e.Kubeconfig, "SYSTEM_NAMESPACE=kube-system", "DISABLE_LEADER_ELECTION=true", "FEATURE_GATES=NodeOverlay=true", "BATCH_MAX_DURATION=1s",
		"HEALTH_PROBE_PORT=" + strings.Split(controller.ProbeAddress, ":")[1], "METRICS_PORT=" + strings.Split(testenv.FreeAddress(), ":")[1],
	}
	e.must(controller.Launch(command, e.Dir))
	e.watchLog(controller)
	return e
}

// pending makes a pod, and marks it as the scheduler would.
func (e env) pending(name, selector, resources string) {
	e.admitted(fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {nodeSelector: {%s}, containers: [{name: c, image: c, resources: {limits: {cpu: 100m, %s}}}]}}", name, selector, resources))
	e.kubectl("patch", "pod/"+name, "--subresource=status", "-p", `{"status":{"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable"}]}}`)
}

// nodeOf waits for the pool's claim and Node, and makes the Node ready as a kubelet would.
func (e env) nodeOf(pool string) (claim, node string) {
	e.await("a registered Node", func() bool {
		claim, node, _ = strings.Cut(e.Kubectl("", "get", "nodeclaims", "-l", "karpenter.sh/nodepool="+pool, "-o", "jsonpath={.items[0].metadata.name} {.items[0].status.nodeName}").Stdout, " ")
		return node != ""
	})
	e.makeReady(node)
	return claim, node
}

func (e env) makeReady(node string) {
	e.kubectl("patch", "node/"+node, "--subresource=status", "-p", `{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`)
	e.Kubectl("", "taint", "node", node, "node.kubernetes.io/not-ready-")
}

func TestKarpenterNodeLife(t *testing.T) {
	for _, scenario := range []string{"webhook up", "target release", "webhook killed"} {
		t.Run(scenario, func(t *testing.T) {
			e := startKarpenter(t)
			var flags []string
			wantOperator := "Gte"
			if scenario == "target release" {
				flags = []string{"--target-release=core/1.8.3"}
				wantOperator = "Gt"
			}
			server := e.webhook(flags...)
			pool := func(more ...string) string {
				return Pool("web", append(more, kwokClass, "karpenter.kwok.sh/instance-cpu Gt 1", "team Exists", "disruption: {consolidateAfter: Never}")...)
			}
			e.admitted(pool())
			e.pending("app", "team: search", "")
			claim, node := e.nodeOf("web")
			if got := e.get("nodeclaim/"+claim, `.spec.requirements[?(@.key=="karpenter.kwok.sh/instance-cpu")].operator`); got != wantOperator {
				t.Errorf("the claim has %q, want %s", got, wantOperator)
			}
			e.await("the claim to initialize", func() bool {
				return e.get("nodeclaim/"+claim, `.status.conditions[?(@.type=="Initialized")].status`) == "True"
			})
			e.kubectl("delete", "pod/app")

			e.await("the pod to go", func() bool { return e.get("pods", ".items[*].metadata.name") == "" })
			e.admitted(pool("labels: {tier: gold}"), "replaces the pool's only node")
			if strings.Contains(server.Metrics(), `verdict="refused"`) {
				t.Error("the webhook refused a write")
			}
			if scenario == "webhook killed" {
				e.must(e.Register(server, "Ignore"))
				server.Kill()
			}
			e.await("the drifted node to go", func() bool {
				return e.Kubectl("", "get", "nodeclaim/"+claim, "node/"+node, "--ignore-not-found").Stdout == ""
			})
			e.pending("next", "tier: gold", "")
			e.nodeOf("web")
		})
	}
}

func TestKarpenterExistsWarningIsTrue(t *testing.T) {
	e := startKarpenter(t)
	e.webhook()
	e.admitted(Pool("any", kwokClass, "example.com/slices Exists"))
	e.admitted(Overlay("sliced", "example.com/slices In four", "capacity: {example.com/slice: 4}"), "never applied", `template label example.com/slices: "four"`)
	e.await("the overlay to be Ready", func() bool {
		return e.get("nodeoverlay/sliced", `.status.conditions[?(@.type=="Ready")].status`) == "True"
	})
	e.pending("app", "example.com/slices: four", "example.com/slice: 1")
	e.await("Karpenter to give up", func() bool {
		return strings.Contains(e.get("events", ".items[*].message"), "no instance type has enough resources")
	})
	if claims := e.get("nodeclaims", ".items[*].metadata.name"); claims != "" {
		t.Fatalf("the overlay was applied after all: %s", claims)
	}

	e.admitted(Pool("four", kwokClass, "labels: {example.com/slices: four}"), "!Warning")
	claim, _ := e.nodeOf("four")
	if e.get("nodeclaim/"+claim, `.metadata.annotations.karpenter\.sh/capacity-overlay-applied`) != "true" {
		t.Error("the remedy did not get the overlay applied")
	}
}
