//go:build argocd

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

func TestArgoCD(t *testing.T) {
	requireIsolation(t)
	in := install(t)
	in.must(in.Install(testenv.CRDs(testenv.ClockSpeedKey)))
	in.kubectl("create", "namespace", "shop")
	in.kubectl("create", "serviceaccount", "default", "-n", "shop")
	argo := startArgoCD(in)
	step := func(name string, check func(argoCD)) {
		t.Run(name, func(t *testing.T) { check(argoCD{env{t, in.Cluster}, argo.checkout, argo.url}) })
	}

	// The replicas end with the test that starts them, so no step does that.
	installed := argo.deployChart(in, "{}")
	step("the chart is Synced", func(a argoCD) { a.checkChart(installed) })
	step("a refusal is in the status", argoCD.checkRefusal)
	step("a warning is an Event", func(a argoCD) { a.checkWarning(in) })
	step("a stripped pool is Synced under ServerSideDiff", func(a argoCD) {
		a.checkServerSideDiff("stripped", "ServerSideDiff=true")
		a.checkServerSideDiff("stripped-too", "ServerSideDiff=true,IncludeMutationWebhook=true")
	})
	step("a prune that strands leaves a trace", func(a argoCD) { a.checkPrune(in) })
	argo.deployChart(in, "{rules: {workload-stranded: error}}")
	step("a commit that moves a pool and its workload finishes", argoCD.checkJointCommit)
}

// deployChart has Argo CD sync the chart with this config, and runs the pods.
func (a argoCD) deployChart(in *installation, config string) (revision string) {
	a.write("charts/plumbline/cluster.yaml", fmt.Sprintf(`{config: %s, bindAddress: $(POD_IP), service: {port: %s}, ports: {webhook: %[2]s, health: %s, metrics: %s}}`,
		config, in.ports.webhook, in.ports.health, in.ports.metrics))
	revision = a.commit("plumbline")
	a.declare("plumbline", "path: charts/plumbline, helm: {valueFiles: [cluster.yaml]}", namespace, 0)
	a.refresh("plumbline")
	a.awaitSynced("plumbline", revision)
	in.rollOut()
	in.awaitRefusals()
	return revision
}

func (a argoCD) checkChart(revision string) {
	a.await("a replica to make the Lease and hold it", func() bool {
		return a.Kubectl("", "get", "-n", namespace, "lease/plumbline", "-o", "jsonpath={.spec.holderIdentity}").Stdout != ""
	})
	// By now the server has filled in its Secret and the CA bundles, which must not count as drift.
	a.refresh("plumbline")
	a.await("the comparison", func() bool {
		return !strings.Contains(a.kubectl("get", "-n", "argocd", "application/plumbline", "-o", "jsonpath={.metadata.annotations}").Stdout, "argoproj.io/refresh")
	})
	if conditions := a.awaitSynced("plumbline", revision).Conditions; len(conditions) > 0 {
		a.Errorf("the Application has conditions: %+v", conditions)
	}
}

func (a argoCD) checkRefusal() {
	revision := a.create("refusal", 0, Pool("bad", contradictory...), Pool("good"))
	status := a.awaitSync("refusal", revision, "Failed", "OutOfSync")
	a.expect(testenv.Output{Stdout: status.OperationState.Message}, 0, `"bad" is invalid`, "karpenter.sh/capacity-type", "requirement-conflict")
	a.expect(a.Kubectl("", "get", "nodepools", "-o", "name"), 0, "/good", "!/bad")
}

func (a argoCD) checkWarning(in *installation) {
	a.awaitSynced("warning", a.create("warning", 0, Pool("narrow", "@arch In amd64,arm64", "labels: {@arch: amd64}")))
	a.awaitWarning(a.get("nodepool/narrow", ".metadata.uid"), "label-narrows")
	a.awaitLogLine(in, "label-narrows", `"name":"narrow"`, `"dryRun":false`)
}

// checkServerSideDiff gives the name to an Application and to its pool.
func (a argoCD) checkServerSideDiff(name, options string) {
	const fast, faster = testenv.ClockSpeedKey + " Gt 3000", testenv.ClockSpeedKey + " Gt 3400"
	revision := a.create(name, 0, Pool(name, fast))
	a.awaitSync(name, revision, "Succeeded", "OutOfSync")
	a.expect(testenv.Output{Stdout: a.get("nodepool/"+name, ".spec")}, 0, "requirements", "!"+testenv.ClockSpeedKey)

	a.refresh(name, "argocd.argoproj.io/compare-options="+options)
	a.awaitSynced(name, revision)

	// That comparison must not hide an edit to the stripped entry.
	a.awaitSynced(name, a.push(name, Pool(name, faster)))
	a.expect(testenv.Output{Stdout: a.get("nodepool/"+name, ".metadata.annotations.plumbline/stripped")}, 0, "3400")

	// The comparison is a dry run, so a refused edit fails it, and nothing else of that commit is synced.
	revision = a.push(name, Pool(name, append([]string{faster}, contradictory...)...), Pool("beside"))
	status := a.awaitStatus(name, "to be Unknown", func(status application) bool {
		return status.Sync.Revision == revision && status.Sync.Status == "Unknown"
	})
	a.expect(testenv.Output{Stdout: fmt.Sprint(status.Conditions)}, 0, "ComparisonError", "requirement-conflict")
	a.expect(a.Kubectl("", "get", "nodepool/beside"), 1, "NotFound")
}

func (a argoCD) checkPrune(in *installation) {
	const selector = "nodeSelector: {team: reports}"
	workload := Deployment("report", selector)
	a.awaitSynced("prune", a.create("prune", 0, Pool("batch", "labels: {team: reports}"), workload))
	uid := a.get("nodepool/batch", ".metadata.uid")
	a.runPod("report", "batch", selector)

	revision := a.push("prune", workload)
	// Argo CD deletes in the foreground, and no garbage collector runs here to finish that.
	a.await("the prune", func() bool { return a.get("nodepool/batch", ".metadata.deletionTimestamp") != "" })
	a.kubectl("patch", "nodepool/batch", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	a.awaitSynced("prune", revision)

	// Whoever can read Events may have no right to know the workloads of other namespaces.
	a.expect(testenv.Output{Stdout: a.awaitWarning(uid, "workload-stranded")}, 0, "!shop/report")
	a.awaitLogLine(in, "workload-stranded", "shop/report", `"operation":"DELETE"`)
}

func (a argoCD) checkJointCommit() {
	const before, after = "nodeSelector: {team: shop}", "nodeSelector: {team: store}"
	a.awaitSynced("joint", a.create("joint", -1, Web("labels: {team: shop}"), Deployment("cart", before)))
	a.runPod("cart", "web", before)
	oldPodMade := time.Now().Unix()

	revision := a.push("joint", Web("labels: {team: store}"), Deployment("cart", after))
	// Until the new revision has a pod, the webhook can know only of the old one.
	a.awaitStatus("joint", "to retry the refused pool", func(status application) bool {
		return status.OperationState.RetryCount > 0 && strings.Contains(status.OperationState.Message, "workload-stranded")
	})
	a.expect(a.Kubectl("", "get", "-n", "shop", "deployment/cart", "-o", "jsonpath={.spec.template.spec.nodeSelector}"), 0, "store")
	// The pods' ages tell which revision is the new one, and they are stored in whole seconds.
	a.await("the next second", func() bool { return time.Now().Unix() > oldPodMade })
	a.storePod(strings.ReplaceAll(PendingPod("cart-2", "cart", after), "5d9c", "7f6b"))
	a.markUnschedulable("cart-2")

	a.awaitSynced("joint", revision)
	a.expect(testenv.Output{Stdout: a.get("nodepool/web", ".spec.template.metadata.labels")}, 0, "store")
}

// runPod gives a Deployment a pod on a node of the pool, and waits until the webhook knows of it.
func (a argoCD) runPod(deployment, pool, selector string) {
	a.admitted(PoolNode(pool+"-node", pool))
	a.storePod(RunningPod(deployment+"-1", deployment, pool+"-node", selector))
	a.kubectl("patch", "-n", "shop", "pod/"+deployment+"-1", "--subresource=status", "--type=merge", "-p", `{"status":{"phase":"Running"}}`)
	// A dry run leaves no Event, so it cannot pass for the sync's.
	a.awaitDryRun(Pool(pool), "workload-stranded")
}

// awaitWarning returns the message of the rule's Event. kubectl describe and Argo CD find an object's Events by its UID.
func (a argoCD) awaitWarning(uid, rule string) (message string) {
	a.Helper()
	a.await("an Event of "+rule, func() bool {
		events, err := a.Clients.CoreV1().Events("").List(a.Context(), metav1.ListOptions{FieldSelector: "reason=PlumblineWarning,involvedObject.uid=" + uid})
		a.must(err)
		return slices.ContainsFunc(events.Items, func(event corev1.Event) bool {
			message = event.Message
			return strings.HasSuffix(message, "(plumbline: "+rule+")")
		})
	})
	return message
}

// awaitLogLine waits until some replica has logged one line with all these texts.
func (a argoCD) awaitLogLine(in *installation, texts ...string) {
	a.Helper()
	a.await(fmt.Sprintf("a line in the log with %q", texts), func() bool {
		for _, replica := range in.replicas {
			for line := range strings.Lines(replica.Log()) {
				if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(line, text) }) {
					return true
				}
			}
		}
		return false
	})
}
