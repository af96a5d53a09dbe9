// Package e2e tests the built programs against a real API server, through real kubectl.
package e2e

import (
	"encoding/base64"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

var (
	shared *testenv.Cluster
	bin    string
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "plumbline-e2e-")
	if err == nil {
		bin, err = testenv.Binaries()
	}
	if err == nil {
		shared, err = testenv.Start(dir, "")
	}
	if err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	if err := shared.Stop(); err != nil {
		log.Print(err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// env is a cluster and the test that uses it.
type env struct {
	*testing.T
	*testenv.Cluster
}

// withCRDs gives a test the shared cluster, with the provider's CRDs less some keys, and clears it afterwards.
func withCRDs(t *testing.T, without ...string) env {
	e := env{t, shared}
	e.must(e.Install(testenv.CRDs(without...)))
	e.admitted(fixture.Class)
	t.Cleanup(func() {
		e.unregister()
		const kinds = "nodeclaims,nodeoverlays,nodepools"
		for name := range strings.FieldsSeq(e.Kubectl("", "get", kinds, "-o", `jsonpath={range .items[?(@.metadata.finalizers)]}{.kind}/{.metadata.name} {end}`).Stdout) {
			e.Kubectl("", "patch", name, "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
		}
		for _, path := range []string{"v1/nodeclaims", "v1/nodepools", "v1alpha1/nodeoverlays"} {
			e.Kubectl("", "delete", "--raw", "/apis/karpenter.sh/"+path)
		}
	})
	return e
}

// ownCluster is for tests that need another version, or that leave a cluster unfit for others.
func ownCluster(t *testing.T, version string) env {
	cluster, err := testenv.Start(t.TempDir(), version)
	e := env{t, cluster}
	e.must(err)
	t.Cleanup(func() { e.must(cluster.Stop()) })
	return e
}

// webhook runs the server and registers it, failing closed.
func (e env) webhook(flags ...string) *testenv.Server {
	e.Helper()
	server, err := e.StartWebhook("webhook", flags...)
	e.must(err)
	e.watchLog(server)
	e.must(e.Register(server, "Fail"))
	return server
}

func (e env) watchLog(server *testenv.Server) {
	e.Cleanup(func() {
		server.Kill()
		if log := server.Log(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") || e.Failed() {
			e.Errorf("the server's log ends:\n%s", log[max(len(log)-5000, 0):])
		}
	})
}

func (e env) unregister() {
	e.must(e.Unregister())
}

func (e env) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e env) await(what string, holds func() bool) {
	e.Helper()
	e.must(testenv.Await(what, holds))
}

func (e env) apply(object string, flags ...string) testenv.Output {
	return e.Kubectl(fixture.Stream(object), append([]string{"apply", "-f", "-"}, flags...)...)
}

// expect checks an exit status, and that the output has each text, or lacks it where it starts with "!".
func (e env) expect(out testenv.Output, status int, texts ...string) testenv.Output {
	e.Helper()
	if out.Status != status {
		e.Fatalf("exit status %d, want %d:\n%s", out.Status, status, out)
	}
	for _, text := range texts {
		text, unwanted := strings.CutPrefix(text, "!")
		if strings.Contains(out.String(), text) == unwanted {
			e.Fatalf("has %q: %t, want %t:\n%s", text, unwanted, !unwanted, out)
		}
	}
	return out
}

func (e env) admitted(object string, texts ...string) {
	e.Helper()
	e.expect(e.apply(object), 0, texts...)
}

func (e env) refused(object string, texts ...string) {
	e.Helper()
	e.expect(e.apply(object), 1, texts...)
}

// awaitDryRun waits until the server's watches have brought what makes it say the text.
func (e env) awaitDryRun(object, text string) {
	e.Helper()
	e.await("a dry run to say "+text, func() bool { return strings.Contains(e.apply(object, "--dry-run=server").Stderr, text) })
}

// awaitEvent waits for the audit to say the text.
func (e env) awaitEvent(text string) {
	e.Helper()
	e.await("an Event that says "+text, func() bool {
		return strings.Contains(e.Kubectl("", "get", "events", "--all-namespaces", "-o", "jsonpath={.items[*].message}").Stdout, text)
	})
}

func (e env) kubectl(args ...string) testenv.Output {
	e.Helper()
	return e.expect(e.Kubectl("", args...), 0)
}

func (e env) get(object, path string) string {
	return e.Kubectl("", "get", object, "-o", "jsonpath={"+path+"}").Stdout
}

func (e env) plumbline(stdin string, args ...string) testenv.Output {
	return e.Exec(filepath.Join(bin, "plumbline"), stdin, args...)
}

func (e env) file(name, content string) string {
	path := filepath.Join(e.TempDir(), name)
	e.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// controller stands in for Karpenter's Deployment. Nothing runs it.
func (e env) controller(version, gates string) {
	e.admitted(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: karpenter, namespace: kube-system, labels: {app.kubernetes.io/name: karpenter}},
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [
{name: controller, image: "karpenter/controller:` + version + `@sha256:` + strings.Repeat("a", 64) + `", env: [{name: FEATURE_GATES, value: "` + gates + `"}]}]}}}}`)
	e.Cleanup(func() { e.Kubectl("", "delete", "-n", "kube-system", "deployment/karpenter") })
}

// kubeconfigOf returns a kubeconfig that signs in as a service account.
func (e env) kubeconfigOf(namespace, account string) string {
	token := strings.TrimSpace(e.kubectl("create", "token", account, "-n", namespace).Stdout)
	return e.file("kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
clusters: [{name: c, cluster: {server: %q, certificate-authority-data: %s}}], users: [{name: u, user: {token: %s}}]}`,
		e.Config.Host, base64.StdEncoding.EncodeToString(e.Config.CAData), token))
}

var asKarpenter = []string{"--as=system:serviceaccount:kube-system:karpenter", "--as-group=system:masters"}
