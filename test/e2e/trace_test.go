package e2e

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

func TestAWarningLeavesATrace(t *testing.T) {
	e := ownCluster(t, "")
	e.must(e.Install(testenv.CRDs()))
	e.admitted("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	e.admitted("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop}}")
	e.admitted(fixture.Class)
	e.admitted(fixture.Pool("web", "labels: {team: shop}", "replicas: 1"))
	e.admitted(fixture.Pool("ads", "labels: {team: ads}"))
	e.admitted(fixture.PoolNode("node-1", "web"))
	e.storePod(fixture.RunningPod("cart-1", "cart", "node-1", "nodeSelector: {team: shop}"))
	// Without the audit, every Event is a review's.
	server := e.webhook("--audit-interval=0")
	awaitDescribed := func(object, text string) {
		e.Helper()
		e.await(object+" to show "+text, func() bool { return strings.Contains(e.kubectl("describe", object).Stdout, text) })
	}

	e.expect(e.apply(fixture.Pool("ads", "labels: {team: ads}", "limits: {gpu: 1}"), "--dry-run=server"), 0, "(plumbline: limit)")
	e.expect(e.kubectl("scale", "nodepool/web", "--replicas=2"), 0, "!Warning")
	e.expect(e.kubectl("scale", "nodepool/web", "--replicas=0"), 0, "Warning", "shop/cart", "(plumbline: workload-stranded)")
	awaitDescribed("nodepool/web", "(plumbline: workload-stranded)")
	e.expect(e.kubectl("describe", "nodepool/web"), 0, "PlumblineWarning", "!cart")
	if !strings.Contains(server.Log(), "shop/cart") {
		e.Error("the log does not name the workload, although the Event says so")
	}
	// Events are written in order, so one for the dry run would be there by now.
	e.expect(e.kubectl("describe", "nodepool/ads"), 0, "!PlumblineWarning")

	e.admitted(fixture.Pool("new", "limits: {gpu: 1}"), "(plumbline: limit)")
	awaitDescribed("nodepool/new", "(plumbline: limit)")
}
