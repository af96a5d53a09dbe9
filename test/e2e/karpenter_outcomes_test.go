//go:build kwok

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

// startSchedulers runs kube-scheduler, and the controllers that make pods, count them for budgets, and delete what a deleted pool owns.
func (e env) startSchedulers() {
	programs := map[string][]string{
		"kube-scheduler":          nil,
		"kube-controller-manager": {"--controllers=deployment,replicaset,disruption,garbagecollector"},
	}
	for program, flags := range programs {
		path := filepath.Join(e.Assets, program)
		_, err := os.Stat(path)
		if err != nil {
			e.Skipf("this needs %s, which hack/tool fetches only with micromamba", program)
		}
		command := exec.Command(path, append(flags, "--kubeconfig="+e.Kubeconfig, "--secure-port=0", "--leader-elect=false")...)
		e.must(command.Start())
		e.Cleanup(func() {
			_ = command.Process.Kill() // it may have ended already
			_ = command.Wait()
		})
	}
}

// cartPods returns a field of each pod of the Deployment cart that has a value for it.
func (e env) cartPods(path string) []string {
	return strings.Fields(e.Kubectl("", "get", "pods", "-n", "shop", "-o", "jsonpath={.items[*]"+path+"}").Stdout)
}

func (e env) awaitPodsOf(what string, bound, unschedulable int) {
	e.Helper()
	e.await(what, func() bool {
		reasons := e.cartPods(`.status.conditions[?(@.reason=="Unschedulable")].reason`)
		return len(e.cartPods(".spec.nodeName")) == bound && len(reasons) == unschedulable
	})
}

// TestKarpenterDoesWhatIsPredicted takes one Deployment through a stranding edit and then its pool's deletion.
func TestKarpenterDoesWhatIsPredicted(t *testing.T) {
	e := startKarpenter(t)
	e.startSchedulers()
	e.webhook()
	pool := func(label string) string {
		return Pool("web", kwokClass, "labels: {"+label+": fast}", "disruption: {consolidateAfter: Never}")
	}
	e.admitted(pool("lane"))
	e.kubectl("create", "namespace", "shop")
	// The host port keeps a second replica off the first one's node. With no kubelet, only a pod without a grace period ends.
	cart := Deployment("cart", "nodeSelector: {lane: fast}", "terminationGracePeriodSeconds: 0",
		"containers: [{name: main, image: app, ports: [{containerPort: 80, hostPort: 80}]}]")
	e.admitted(strings.Replace(cart, "replicas: 6", "replicas: 1", 1))
	claim, node := e.nodeOf("web")
	condition := func(name string) string {
		return e.get("nodeclaim/"+claim, `.status.conditions[?(@.type=="`+name+`")].status`)
	}
	e.await("the claim to initialize", func() bool { return condition("Initialized") == "True" })
	e.awaitPodsOf("the pod to be bound", 1, 0)
	running := e.cartPods(".metadata.name")[0]
	e.kubectl("patch", "-n", "shop", "pod/"+running, "--subresource=status", "-p", `{"status":{"phase":"Running"}}`)

	t.Log("the edit: drift is blocked, and the pod runs on")
	e.awaitDryRun(pool("track"), "(1 pod)")
	e.admitted(pool("track"), `Deployment "shop/cart"`, "new pods stay Pending", "evicted when their nodes expire")
	e.await("the node to drift", func() bool { return condition("Drifted") == "True" })
	// After one such Event on a node, as for a new one that is nominated for its pod, Karpenter writes no other for two minutes.
	var blockedBy string
	err := testenv.AwaitWithin(5*time.Minute, "Karpenter to say that it is blocked", func() bool {
		blockedBy = e.get("events", `.items[?(@.reason=="DisruptionBlocked")].message`)
		return strings.Contains(blockedBy, "would schedule")
	})
	t.Log("Karpenter says:", blockedBy)
	e.must(err)
	if e.get("node/"+node, ".metadata.deletionTimestamp") != "" || e.cartPods(".metadata.name")[0] != running {
		t.Fatal("the node or its pod was disrupted")
	}

	t.Log("a further replica is Pending, and gets no node")
	e.kubectl("scale", "-n", "shop", "deployment/cart", "--replicas=2")
	e.awaitPodsOf("a Pending replica", 1, 1)
	e.await("Karpenter to give up on it", func() bool {
		said := e.Kubectl("", "get", "events", "-n", "shop", "-o", `jsonpath={.items[?(@.source.component=="karpenter")].reason}`)
		return strings.Contains(said.Stdout, "FailedScheduling")
	})
	if claims := e.get("nodeclaims", ".items[*].metadata.name"); claims != claim {
		t.Fatalf("a node was launched after all: %s", claims)
	}
	e.kubectl("scale", "-n", "shop", "deployment/cart", "--replicas=1")
	e.awaitPodsOf("the Pending replica to go", 1, 0)

	t.Log("the deletion: the pod is evicted at once, though the budget allows no disruption")
	e.admitted(strings.Replace(pool("lane"), "consolidateAfter: Never", "consolidateAfter: Never, budgets: [{nodes: '0'}]", 1))
	e.expect(e.Kubectl("", "delete", "nodepool/web"), 0, "drains its 1 node", "evicted at once and stay Pending")
	e.awaitPodsOf("the pod to be evicted, and its successor to be Pending", 0, 1)
	if e.cartPods(".metadata.name")[0] == running {
		t.Error("the pod was not evicted")
	}
}
