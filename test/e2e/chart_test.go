package e2e

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

func TestChart(t *testing.T) {
	in := install(t)
	in.admitted(Pool("from-before", contradictory...))
	in.upgrade("karpenter.namespace=not-there-yet")
	in.admitted(Pool("while-down", "@arch In x86_64")) // Ignore, and no replica yet
	in.rollOut()
	in.awaitRefusals()

	in.checkAudit()
	in.may("watch pods -A", "watch nodeclaims")
	in.mayNot("get secrets -A", "list secrets -n plumbline", "update nodepools", "delete pods -A", "patch validatingwebhookconfiguration/other")

	bundle := in.bundle("validating")
	in.upgrade("webhook.failurePolicy=Fail", "loadBalancerLabel.enabled=true", "config.rules.random-label=error", "networkPolicy.enabled=true", "workloads.enabled=false")
	in.mayNot("list pods -A", "list deployments -A")
	if in.bundle("validating") != bundle {
		t.Error("an upgrade changed the CA bundle")
	}
	stop := in.load(Pool("good"), Pool("good-too"))
	in.rollOut()
	in.refused(Pool("random", "team Exists"), "random-label")
	in.checkRotation()
	sent, failures := stop()
	if failures != nil || sent < 50 {
		t.Errorf("of %d writes during an upgrade and a rotation, these failed: %q", sent, failures)
	}

	in.kubectl("patch", "mutatingwebhookconfiguration/plumbline", "--type=json", "-p", `[{"op":"remove","path":"/webhooks/0/clientConfig/caBundle"}]`)
	in.await("the wiped bundle to return", func() bool { return trusts(in.bundle("mutating"), in.replicas[0]) == nil })
	in.awaitRefusals()
	in.checkNodes()
	in.checkPreflight()
	in.checkDeadUnderFail()
	in.checkEmergencyCommand()

	// No garbage collector runs here to remove the Lease with its owner.
	owner := in.kubectl("get", "leases", "-n", namespace, "-o", "jsonpath={.items[*].metadata.ownerReferences[0].uid}").Stdout
	in.expect(in.Kubectl("", "get", "serviceaccounts", "-n", namespace, "-o", "jsonpath={.items[*].metadata.uid}"), 0, cmp.Or(owner, "an owner"))
	in.expect(in.Exec(in.helm, "", "uninstall", "plumbline", "-n", namespace, "--wait"), 0)
	const kinds = "all,secrets,configmaps,serviceaccounts,pdb,networkpolicies,roles,rolebindings,clusterroles,clusterrolebindings,mutatingwebhookconfigurations,validatingwebhookconfigurations"
	in.expect(in.Kubectl("", "get", kinds, "-A", "-o", "name"), 0, "!plumbline")
}

func (in *installation) checkAudit() {
	events := func() string {
		return in.get("events", `.items[?(@.source.component=="plumbline")].involvedObject.name`)
	}
	in.await("Events", func() bool { return len(strings.Fields(events())) == 2 })
	in.expect(in.Kubectl("", "describe", "nodepool/from-before"), 0, "PlumblineError", "requirement-conflict")
	in.expect(in.plumbline("", "check", "--cluster"), 1, "requirement-conflict", "invalid-value", "2 errors")
	const open = `plumbline_open_findings{kind="NodePool",rule="invalid-value",severity="error"} 1`
	count := strings.Count(in.metrics(), open)
	if count != 1 {
		in.Errorf("%d replicas report the open finding, want the leader alone", count)
	}
	in.admitted(Pool("while-down", "@arch In amd64"))
	in.await("the gauge to fall", func() bool { return !strings.Contains(in.metrics(), open) })
	if len(strings.Fields(events())) != 2 {
		in.Errorf("the audit repeated itself: %s", events())
	}
	in.expect(testenv.Output{Stdout: in.metrics()}, 0, "plumbline_certificate_expiry_timestamp_seconds 1", "plumbline_review_duration_seconds_bucket", `verdict="refused"`)
}

// checkRotation shakes hands all the while, since the API server's own connections outlive a certificate.
func (in *installation) checkRotation() {
	old := in.bundle("validating")
	secret := in.kubectl("get", "secret", "-n", namespace, "-l", "app.kubernetes.io/name=plumbline,app.kubernetes.io/component=ca", "-o", "name")
	in.kubectl("patch", "-n", namespace, strings.TrimSpace(secret.Stdout), "--type=merge", "-p", `{"data":null}`)
	in.await("both replicas to leave the old CA", func() bool {
		// The bundle is read first, so it is as stale as an API server's could be.
		bundle := in.bundle("validating")
		rotated := true
		time.Sleep(300 * time.Millisecond)
		for _, replica := range in.replicas {
			in.must(trusts(bundle, replica))
			rotated = rotated && trusts(old, replica) != nil
		}
		return rotated
	})
	in.awaitRefusals()
}

func (in *installation) checkNodes() {
	const label = "node.kubernetes.io/exclude-from-external-load-balancers"
	for _, node := range []struct{ name, labels, set, want string }{
		{"karpenters", "{karpenter.sh/nodepool: web}", "karpenter", "true"},
		{"managed", "{}", "karpenter", "karpenter"},
		{"other-value", "{karpenter.sh/nodepool: web}", "false", "false"},
	} {
		in.admitted("{apiVersion: v1, kind: Node, metadata: {name: " + node.name + ", labels: " + node.labels + "}}")
		in.kubectl("label", "node", node.name, label+"="+node.set)
		got := in.get("node/"+node.name, ".metadata.labels."+strings.ReplaceAll(label, ".", `\.`))
		if got != node.want {
			in.Errorf("node %s has %q, want %q", node.name, got, node.want)
		}
	}
	if !strings.Contains(in.metrics(), `hook="mutate-node",kind="Node",verdict="admitted"} 1`+"\n") {
		in.Error("the selector let other Node writes through")
	}
}

// checkPreflight also shows that Helm waits for nothing of the preflight's, although no Job of it ever ends here.
func (in *installation) checkPreflight() {
	in.reportRolledOut()
	in.expect(in.Exec(in.helm, "", "upgrade", "plumbline", chart(), "-n", namespace, "--reuse-values", "--set", "preflight.to=1.8.6",
		"--wait", "--wait-for-jobs", "--timeout=2m"), 0, "--from=cronjob/plumbline-preflight")
	in.expect(in.Kubectl("", "get", "jobs", "-n", namespace), 0, "No resources found")

	var job batchv1.Job
	made := in.kubectl("create", "job", "now", "-n", namespace, "--from=cronjob/plumbline-preflight", "--dry-run=server", "-o", "json")
	in.must(json.Unmarshal([]byte(made.Stdout), &job))
	if len(job.OwnerReferences) != 1 {
		in.Error("the Job has no owner, so uninstalling would leave it behind")
	}
	out, err := in.command(job.Spec.Template.Spec, "").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "to aws/1.8.6") {
		in.Errorf("the Job: %v: %s", err, out)
	}
}

func (in *installation) checkDeadUnderFail() {
	in.admitted(Pool("held", "finalizers: [example.com/hold]"))
	for _, replica := range in.replicas {
		replica.Kill()
	}
	in.refused(Pool("good"), "failed calling webhook")
	in.expect(in.Kubectl("", "annotate", "nodepool/held", "plumbline/ignore=limit"), 1, "failed calling webhook")
	in.expect(in.apply(Claim("new", Owned)), 0)
	in.kubectl("annotate", "nodepool/held", "karpenter.sh/nodepool-hash=1")
	in.kubectl(append([]string{"patch", "nodepool/held", "--type=merge", "-p", `{"spec":{"weight":3}}`}, asKarpenter...)...)
	in.kubectl("label", "node/managed", "a=b")
	in.kubectl("patch", "ec2nodeclass/main", "--type=merge", "-p", `{"spec":{"detailedMonitoring":true}}`)
	in.kubectl("delete", "ec2nodeclass/main", "--dry-run=server")
	in.kubectl("delete", "nodepool/held", "--wait=false")
	in.kubectl("patch", "nodepool/held", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
}

func (in *installation) checkEmergencyCommand() {
	notes := in.expect(in.Exec(in.helm, "", "get", "notes", "plumbline", "-n", namespace), 0).Stdout
	command := regexp.MustCompile(`kubectl (delete .*)`).FindStringSubmatch(notes)[1]
	in.kubectl(strings.Fields(command)...)
	in.await("writes to pass", func() bool { return in.apply(Pool("after", contradictory...)).Status == 0 })
}

func (in *installation) canI(request string) testenv.Output {
	return in.Kubectl("", strings.Fields("auth can-i --as=system:serviceaccount:plumbline:plumbline "+request)...)
}

func (in *installation) may(requests ...string) {
	for _, request := range requests {
		in.await("the right to "+request, func() bool { return in.canI(request).Status == 0 })
	}
}

func (in *installation) mayNot(requests ...string) {
	for _, request := range requests {
		in.await("no right to "+request, func() bool { return strings.HasPrefix(in.canI(request).Stdout, "no") })
	}
}
