package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

const (
	flexKey = "karpenter.k8s.aws/instance-capability-flex"
	noFlex  = flexKey + " In false"
)

// has is expect for a part of a stored object.
func (e env) has(object, path string, texts ...string) string {
	e.Helper()
	return e.expect(testenv.Output{Stdout: e.get(object, path)}, 0, texts...).Stdout
}

func TestAnEditOfLimitsLeavesAStoredExclusion(t *testing.T) {
	e := withCRDs(t)
	e.admitted(Pool("web", noFlex, "limits: {cpu: 10}"))
	template := e.has("nodepool/web", ".spec.template", flexKey)
	e.webhook("--target-release=aws/1.6.3")

	e.admitted(Pool("web", noFlex, "limits: {cpu: 20}"), "target-refuses", "It stays", "!nodes-replaced")
	e.kubectl("patch", "nodepool/web", "--type=merge", "-p", `{"spec":{"limits":{"cpu":30}}}`)
	e.has("nodepool/web", ".spec.limits.cpu", "30")
	e.has("nodepool/web", ".spec.template", template)
	e.has("nodepool/web", ".metadata.annotations", "!plumbline/stripped")

	e.admitted(Pool("new", noFlex), "was replaced by", "unset the target release")
	e.has("nodepool/new", ".spec", `"m7i"`, "!flex")
}

func TestTheSameManifestChangesNothing(t *testing.T) {
	e := withCRDs(t, flexKey)
	e.webhook()
	syncs := map[string][]string{"client": {"apply"}, "server": {"apply", "--server-side"}, "replaced": {"replace"}}
	sync := func(name string) testenv.Output {
		return e.Kubectl(Stream(Pool(name, "aws:category In m", noFlex)), append(syncs[name], "-f", "-")...)
	}
	state := func(name string) string {
		return e.get("nodepool/"+name, "['metadata.generation', 'metadata.annotations.plumbline/stripped', 'spec']")
	}
	e.admitted(Pool("replaced"))
	stored := map[string]string{}
	for name := range syncs {
		e.expect(sync(name), 0, "was replaced by")
		e.has("nodepool/"+name, ".spec", `"m7i"`, "!flex")
		stored[name] = e.expect(testenv.Output{Stdout: state(name)}, 0, flexKey, "nodeClassRef").Stdout
	}
	syncAll := func(when string) {
		for name := range syncs {
			e.expect(sync(name), 0, "!nodes-replaced")
			if now := state(name); now != stored[name] {
				t.Errorf("%s, %s the upgrade: %s became %s", name, when, stored[name], now)
			}
		}
	}
	syncAll("before")

	e.must(e.Install(testenv.CRDs()))
	e.await("a new pool to keep the key", func() bool {
		return strings.Contains(e.apply(Pool("new", noFlex), "--dry-run=server", "-o", "jsonpath={.spec}").Stdout, flexKey)
	})
	syncAll("after")
}

func TestWarnOnlyChangesNoPool(t *testing.T) {
	e := withCRDs(t, testenv.ClockSpeedKey)
	e.webhook("--config", e.file("config.yaml", "warnOnly: true\ntargetRelease: aws/1.6.3\n"))
	e.admitted(Pool("web", noFlex, "aws:cpu Gte 4"), "would be replaced", "would be rewritten", "Nothing was changed")
	e.has("nodepool/web", ".spec", flexKey, "Gte", "!instance-family")
	e.has("nodepool/web", ".metadata.annotations", "!plumbline/stripped")

	// The refusal is the CRD's own.
	e.refused(Pool("fast", testenv.ClockSpeedKey+" Gt 3000"), "would be replaced", "is restricted")
}

func TestAWorkloadsEventIsInItsNamespace(t *testing.T) {
	e := withCart(t)
	e.admitted(renamedPool)
	e.kubectl("delete", "--raw", "/api/v1/namespaces/shop/events")
	e.webhook()
	events := func(namespace string) string {
		return e.kubectl("get", "events", "-n", namespace, "-o", "jsonpath={.items[*].message}").Stdout
	}
	e.await("an Event in the namespace", func() bool { return strings.Contains(events("shop"), "(plumbline: workload-no-pool)") })
	e.expect(testenv.Output{Stdout: events("shop")}, 0, "shop/cart")
	e.expect(testenv.Output{Stdout: events("default")}, 0, "!shop/cart")
}

// heldBody passes nothing on while isHeld is set, and keeps the connection open.
type heldBody struct {
	io.ReadCloser
	isHeld *atomic.Bool
}

func (b heldBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	_ = testenv.Await("the release", func() bool { return !b.isHeld.Load() }) // the test has failed by then
	return n, err
}

// behindProxy returns a kubeconfig for a proxy on loopback, and a switch that holds back the watches of pods.
func (e env) behindProxy() (kubeconfig string, isHeld *atomic.Bool) {
	target, err := url.Parse(e.Config.Host)
	e.must(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(e.Config)
	e.must(err)
	isHeld = new(atomic.Bool)
	proxy.ModifyResponse = func(response *http.Response) error {
		if asked := response.Request.URL; strings.HasSuffix(asked.Path, "/pods") && asked.Query().Has("watch") {
			response.Body = heldBody{response.Body, isHeld}
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	e.Cleanup(func() {
		isHeld.Store(false)
		server.Close()
	})
	return e.file("kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c,
contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}`, server.URL)), isHeld
}

func TestAPodCacheThatIsBehindRefusesNothing(t *testing.T) {
	e := withCart(t)
	kubeconfig, isHeld := e.behindProxy()
	server := e.webhook("--kubeconfig", kubeconfig, "--config", e.file("config.yaml", "rules: {workload-stranded: error}\n"))
	e.refused(renamedPool, "workload-stranded", "shop/cart")

	isHeld.Store(true)
	e.kubectl("delete", "-n", "shop", "pod/cart-1", "--force")
	e.expect(e.apply(renamedPool, "--dry-run=server"), 0, "not-checked", "!workload-stranded", "!shop/cart")
	e.expect(e.Kubectl("", "delete", "nodepool/web", "--dry-run=server"), 0, "not-checked", "!workload-stranded")
	if server.Sum("plumbline_unchecked_total") == 0 {
		t.Error("the metrics count no unchecked write")
	}

	isHeld.Store(false)
	e.await("the cache to catch up", func() bool {
		return !strings.Contains(e.expect(e.apply(renamedPool, "--dry-run=server"), 0, "!shop/cart").Stderr, "not-checked")
	})
}

func TestAMadeUpReviewNamesNoWorkload(t *testing.T) {
	e := withCart(t)
	server := e.webhook()
	review := func(operation, uid string) testenv.Output {
		withUID := func(pool string) []byte {
			return JSON(t, strings.Replace(pool, "name: web", fmt.Sprintf("name: web, uid: %q", uid), 1))
		}
		object := withUID(renamedPool)
		if operation == "DELETE" {
			object = []byte("null")
		}
		body := fmt.Sprintf(`{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "1", "name": "web", "dryRun": true,
"kind": {"group": "karpenter.sh", "version": "v1", "kind": "NodePool"}, "operation": %q, "object": %s, "oldObject": %s}}`, operation, object, withUID(shopPool))
		response, err := testenv.Client(server.CA).Post("https://"+server.Address+"/validate", "application/json", strings.NewReader(body))
		e.must(err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		e.must(err)
		return testenv.Output{Stdout: string(answer), Status: response.StatusCode}
	}
	for _, operation := range []string{"UPDATE", "DELETE"} {
		e.expect(review(operation, e.get("nodepool/web", ".metadata.uid")), http.StatusOK, "shop/cart")
		for _, uid := range []string{"", "0b0b0b0b-0000-4000-8000-000000000009"} {
			e.expect(review(operation, uid), http.StatusOK, `"allowed":true`, "!cart", "!shop/")
		}
	}
}
