package e2e

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

// storePod creates a pod of a Deployment. No controller runs, so nothing minds that its owner does not exist.
func (e env) storePod(pod string) {
	e.Helper()
	withoutStatus, _, _ := strings.Cut(pod, ", status: ")
	e.admitted(strings.Replace(withoutStatus+"}", "kind: ReplicaSet,", "apiVersion: apps/v1, kind: ReplicaSet, uid: 0b0b0b0b-0000-4000-8000-000000000002,", 1))
}

// markUnschedulable does what kube-scheduler does with a pod that fits no node.
func (e env) markUnschedulable(name string) {
	e.Helper()
	e.kubectl("patch", "pod", name, "-n", "shop", "--subresource=status", "--type=merge",
		"-p", `{"status":{"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable"}]}}`)
}

func TestWorkloadsInACluster(t *testing.T) {
	e := ownCluster(t, "")
	e.must(e.Install(testenv.CRDs()))
	e.admitted("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	e.admitted("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop}}")
	e.admitted(fixture.Class)
	e.admitted(fixture.Pool("web", "labels: {team: shop}", "@type In m7i.large,m7i.2xlarge"))
	e.admitted(fixture.Pool("capped", "labels: {team: batch}", "limits: {cpu: 16}", "taints: [{key: batch, effect: NoSchedule}]"))
	e.kubectl("patch", "nodepool/capped", "--subresource=status", "--type=merge", "-p", `{"status":{"resources":{"cpu":"16"}}}`)
	e.admitted(fixture.PoolNode("node-1", "web"))
	e.admitted(fixture.DaemonSet("logs", fixture.Requests("memory: 1Gi")))
	e.admitted(fixture.Deployment("idle", "nodeSelector: {team: ads}"))
	e.storePod(fixture.RunningPod("cart-1", "cart", "node-1", "nodeSelector: {team: shop}"))
	e.storePod(fixture.RunningPod("dns-1", "dns", "managed-node", "nodeSelector: {group: system}"))
	e.storePod(fixture.PendingPod("search-1", "search", "nodeSelector: {team: shop}", "containers: [{name: main, image: app, resources: {limits: {memory: 48Gi}}}]"))
	e.storePod(fixture.PendingPod("report-1", "report", "nodeSelector: {team: batch}", "tolerations: [{key: batch, operator: Exists}]"))
	e.markUnschedulable("search-1")
	e.markUnschedulable("report-1")

	t.Run("check names the Pending workloads and their causes", func(t *testing.T) {
		e := env{t, e.Cluster}
		e.expect(e.plumbline("", "check", "--cluster"), 0,
			"shop/search", "48Gi", "after DaemonSets take 1Gi", "shop/report", "at its limit", "!shop/cart", "!shop/dns", "!shop/idle")
	})
	t.Run("explain finds a workload by its pods, by one pod, and by its own object", func(t *testing.T) {
		e := env{t, e.Cluster}
		e.expect(e.plumbline("", "explain", "deployment/search"), 0, "1 pod Pending", "the nearest pool, web")
		e.expect(e.plumbline("", "explain", "pod/cart-1", "-n", "shop"), 0, "1 pod on web", "would launch a node in web")
		e.expect(e.plumbline("", "explain", "deploy", "idle", "-o", "json"), 0, `"verdict": "no"`, "team=ads")
		e.expect(e.plumbline("", "explain", "daemonset/logs"), 0, "batch:NoSchedule")
		e.expect(e.plumbline("", "explain", "deployment/search", "-n", "other"), 2, `but there is Deployment "shop/search"`)
	})
	t.Run("explain shows what a pool serves and uses", func(t *testing.T) {
		e := env{t, e.Cluster}
		e.expect(e.plumbline("", "explain", "nodepool/web"), 0, "shop/cart", "1 pod on its nodes", "!shop/search")
		e.expect(e.plumbline("", "explain", "nodepool/capped"), 0, "16 of 16 in use", "shop/report")
	})
	t.Run("a file is judged against the cluster's pools and DaemonSets", func(t *testing.T) {
		e := env{t, e.Cluster}
		file := fixture.Stream(fixture.Deployment("new", "nodeSelector: {team: shop}", fixture.Requests("memory: 28Gi")))
		e.expect(e.plumbline(file, "check", "--cluster", "-"), 0, "shop/new", "needs 28Gi", "!no-objects")
	})
	t.Run("without permission to list pods the rules are skipped", func(t *testing.T) {
		e := env{t, e.Cluster}
		e.kubectl("create", "serviceaccount", "reader", "-n", "shop")
		e.kubectl("create", "clusterrole", "reader", "--verb=get,list",
			"--resource=customresourcedefinitions,nodepools,nodeclaims,nodeoverlays,ec2nodeclasses")
		e.kubectl("create", "clusterrolebinding", "reader", "--clusterrole=reader", "--serviceaccount=shop:reader")
		kubeconfig := e.kubeconfigOf("shop", "reader")
		e.expect(e.plumbline("", "check", "--cluster", "-o", "json", "--kubeconfig", kubeconfig), 0, "no permission to list pods", "!search")
		e.expect(e.plumbline("", "explain", "nodepool/web", "--kubeconfig", kubeconfig), 0, "Effective requirements", "are left out")
	})
}
