package e2e

import (
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

var (
	shopPool    = Pool("web", "labels: {team: shop}")
	renamedPool = Pool("web", "labels: {team: retail}")
)

// withCart stores shopPool with one node, on which a Deployment runs that selects the pool's label.
func withCart(t *testing.T) env {
	e := withCRDs(t)
	e.admitted(strings.Join([]string{
		"{apiVersion: v1, kind: Namespace, metadata: {name: shop}}",
		shopPool,
		Claim("n1", Owned, "labels: {@pool: web}", "annotations: {karpenter.sh/nodepool-hash: '1', karpenter.k8s.aws/ec2nodeclass-hash: '1'}"),
		PoolNode("n1", "web"),
		RunningPod("cart-1", "cart", "n1", "nodeSelector: {team: shop}"),
	}, "\n---\n"))
	t.Cleanup(func() { e.Kubectl("", "delete", "-n", "shop", "pod/cart-1", "node/n1", "--force") })
	return e
}

func TestEditsAndDeletionsWarn(t *testing.T) {
	e := withCart(t)
	server := e.webhook()
	dryDelete := func(object string, flags ...string) testenv.Output {
		return e.Kubectl("", append([]string{"delete", object, "--dry-run=server"}, flags...)...)
	}
	e.expect(e.apply(renamedPool, "--dry-run=server"), 0, `Deployment "shop/cart"`, "workload-stranded")
	e.expect(dryDelete("nodepool/web"), 0, "1 node (1 pod)", "evicted at once")
	e.expect(dryDelete("nodepool/web", "--cascade=orphan"), 0, "workload-stranded", "!at once")
	e.expect(dryDelete("nodepool/web", asKarpenter...), 0, "!Warning")
	e.expect(dryDelete("ec2nodeclass/main"), 0, "class-removed")

	retagged := strings.Replace(Class, "role: node", "role: node, tags: {a: b}", 1)
	e.expect(e.apply(retagged, "--dry-run=server"), 0, "nodes-replaced", "tags")
	e.expect(e.apply(retagged, append(asKarpenter, "--dry-run=server")...), 0, "!Warning")

	e.admitted(Pool("idle"))
	e.expect(e.Kubectl("", "delete", "nodepool/idle"), 0, "!Warning")

	e.admitted(renamedPool, "workload-stranded")
	e.awaitEvent("(plumbline: workload-no-pool)")
	if unchecked := server.Sum("plumbline_unchecked_total"); unchecked > 0 {
		t.Errorf("%v writes were not checked", unchecked)
	}
}

func TestStrandingCanRefuse(t *testing.T) {
	e := withCart(t)
	e.webhook("--config", e.file("config.yaml", "rules: {workload-stranded: error}\n"))
	e.refused(renamedPool, "workload-stranded", "plumbline/ignore")
	e.expect(e.Kubectl("", "delete", "nodepool/web"), 1, "may not be deleted", "workload-stranded")

	// A rename that brings the new pool first goes through, and the last pool that fits does not.
	e.admitted(Pool("front", "labels: {team: shop}"))
	e.expect(e.Kubectl("", "delete", "nodepool/web", "--dry-run=server"), 0, "pool-removed", "!workload-stranded")
	e.expect(e.Kubectl("", "delete", "nodepool/front", "nodepool/web"), 1, `"front" deleted`, `"web" may not be deleted`)

	e.kubectl("annotate", "nodepool/web", "plumbline/ignore=workload-stranded")
	e.expect(e.Kubectl("", "delete", "nodepool/web"), 0, "pool-removed")
}

func TestAClassIsJudgedByTheStatusThatItWillHave(t *testing.T) {
	e := withCart(t)
	selecting := func(terms string) string { return strings.Replace(Class, "{id: subnet-1}", terms, 1) }
	inZone := func(zone string) string { return Pool("web", "labels: {team: shop}", "@zone In "+zone) }
	both := selecting("{id: subnet-1}, {id: subnet-2}")
	e.admitted(both)
	e.admitted(inZone("eu-west-1b"))
	t.Cleanup(func() {
		e.Kubectl("", "delete", "ec2nodeclass/main")
		e.apply(Class)
	})
	generation := e.get("ec2nodeclass/main", ".metadata.generation")
	e.kubectl("patch", "ec2nodeclass/main", "--subresource=status", "--type=merge", "-p", `{"status": {
		"subnets": [{"id": "subnet-1", "zone": "eu-west-1a"}, {"id": "subnet-2", "zone": "eu-west-1b"}],
		"conditions": [{"type": "Ready", "status": "True", "reason": "Ready", "message": "",
			"lastTransitionTime": "2026-01-01T00:00:00Z", "observedGeneration": `+generation+`}]}}`)
	e.webhook("--config", e.file("config.yaml", "rules: {workload-stranded: error}\n"))

	// The unchanged class among the files does not hide its status.
	files := e.file("karpenter.yaml", Stream(both, inZone("eu-west-1c")))
	e.expect(e.plumbline("", "check", "--cluster", files), 0, "workload-stranded", "eu-west-1a and eu-west-1b only")

	e.refused(Class, "workload-stranded", "eu-west-1a only")
	e.refused(inZone("eu-west-1c"), "workload-stranded")

	// One sync adds a subnet and moves the pool there, before the provider has listed the subnet.
	e.admitted(selecting("{id: subnet-1}, {id: subnet-2}, {id: subnet-3}"))
	e.expect(e.apply(inZone("eu-west-1c")), 0, "!workload-stranded", "!nodeclass-mismatch")
}

func TestDeletingAnOverlayCanStrand(t *testing.T) {
	e := withCart(t)
	slots := func(name string) string { return Overlay(name, "capacity: {example.com/slot: 4}") }
	job := strings.Replace(RunningPod("job-1", "job", "n1"), "image: ", "resources: {limits: {example.com/slot: 1}}, image: ", 1)
	e.admitted(Stream(slots("slots"), Price("discount"), job))
	t.Cleanup(func() { e.Kubectl("", "delete", "-n", "shop", "pod/job-1", "--force") })
	e.webhook("--config", e.file("config.yaml", "rules: {workload-stranded: error}\n"))

	e.expect(e.Kubectl("", "delete", "nodeoverlay/discount"), 0, "!Warning")
	e.expect(e.Kubectl("", "delete", "nodeoverlay/slots"), 1, "workload-stranded", `Deployment "shop/job"`)

	// A rename brings the new overlay first.
	e.admitted(slots("renamed"))
	e.expect(e.Kubectl("", "delete", "nodeoverlay/slots"), 0, "!Warning")
}
