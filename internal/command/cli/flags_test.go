package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

func TestFlagsOfKubectlAndHelm(t *testing.T) {
	inFolder(t, map[string]string{
		"chart/Chart.yaml":          "{apiVersion: v2, name: pools, version: 1.0.0}",
		"chart/values.yaml":         "arch: amd64\n",
		"chart/templates/pool.yaml": strings.Replace(Web("@arch In ARCH"), "ARCH", "{{ .Values.arch }}", 1),
		"x86.yaml":                  "arch: x86\n",
		"broken.YAML":               "arch:\u00a0x86\n",
		"good.yaml":                 Web(),
		"bad.yaml":                  Pool("bad", "@arch In x86"),
	})
	for command, want := range map[string]struct {
		status int
		says   string
	}{
		"check -f bad.yaml":                        {1, "invalid-value"},
		"check good.yaml -f bad.yaml":              {1, "2 objects checked"},
		"check chart":                              {0, "0 errors"},
		"check chart -f x86.yaml":                  {1, "with x86.yaml"},
		"check chart -f broken.YAML":               {2, "values file broken.YAML"},
		"check chart -f missing.yaml":              {2, "no values file"},
		"check chart --set arch=x86":               {1, "with --set"},
		"check chart -f x86.yaml --set arch=arm64": {0, "0 errors"},
		"check chart --set arhc=x86 --strict":      {1, `--set "arhc", so it was not used`},
		"check chart --set arch":                   {2, "write key=value"},
		"diff -f good.yaml -f good.yaml":           {0, "touches none"},
		"explain nodepool/web -f good.yaml":        {0, `NodePool "web" allows`},
		"check good.yaml --context prod":           {2, "add --cluster"},
		"diff good.yaml bad.yaml --as bob":         {2, "add --cluster"},
		"explain good.yaml --context prod":         {2, "add --cluster"},
		"preflight --to 1.8.6 . --context prod":    {2, "leave out the paths"},
		"fix --to 1.8.6 . --context prod":          {2, "leave it out"},
		"check bad.yaml --color always":            {1, "\x1b[1;31merror:"},
		"explain good.yaml --color always":         {0, "\x1b[1mNodePool"},
		"rules limit --color always":               {0, "\x1b[1;32m+"},
		"check good.yaml --color sometimes":        {2, "auto, always or never"},
	} {
		if out := run(t, "", command); out.status != want.status || !strings.Contains(out.stdout+out.stderr, want.says) {
			t.Errorf("%s: want %q and status %d, got %+v", command, want.says, want.status, out)
		}
	}
}

func TestTheLastValuesFileWinsWhicheverFlagNamesIt(t *testing.T) {
	inFolder(t, map[string]string{
		"chart/Chart.yaml":          "{apiVersion: v2, name: pools, version: 1.0.0}",
		"chart/templates/pool.yaml": strings.Replace(Web("@arch In ARCH"), "ARCH", "{{ .Values.arch }}", 1),
		"bad.yaml":                  "arch: x86\n",
		"good.yaml":                 "arch: arm64\n",
	})
	for command, want := range map[string]int{
		"check chart -f bad.yaml --values good.yaml": 0,
		"check chart --values bad.yaml -f good.yaml": 0,
		"check chart -f good.yaml --values bad.yaml": 1,
		"check chart --values good.yaml -f bad.yaml": 1,
	} {
		if out := run(t, "", command); out.status != want {
			t.Errorf("%s: want status %d, got %+v", command, want, out)
		}
	}
}

// inFakeCluster has two contexts for a server that lists one pool, and refuses all else. It returns the last request.
func inFakeCluster(t *testing.T) func() *http.Request {
	var last *http.Request
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		last = r
		if !strings.HasSuffix(r.URL.Path, "/nodepools") {
			http.Error(w, "no", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"items": [%s]}`, json.RawMessage(JSON(t, Web())))
	}))
	t.Cleanup(server.Close)
	inFolder(t, map[string]string{"kubeconfig": "{current-context: dev, clusters: [{name: c, cluster: {server: '" + server.URL + "'}}], " +
		"contexts: [{name: dev, context: {cluster: c}}, {name: prod, context: {cluster: c}}]}"})
	t.Setenv("KUBECONFIG", "kubeconfig")
	return func() *http.Request {
		mu.Lock()
		defer mu.Unlock()
		return last
	}
}

func TestACommandThatReadsAClusterNamesItsContext(t *testing.T) {
	last := inFakeCluster(t)
	if out := run(t, "", "check --cluster"); out.status != 2 || !strings.Contains(out.stderr, "(context dev)") {
		t.Errorf("got %+v", out)
	}
	out := run(t, "", "explain --context prod --as bob --as-group admins --request-timeout 7s")
	asked := last()
	if !strings.Contains(out.stderr, "(context prod)") || asked.Header.Get("Impersonate-User") != "bob" ||
		asked.Header.Get("Impersonate-Group") != "admins" || asked.URL.Query().Get("timeout") != "7s" {
		t.Errorf("got %+v after %+v", out, asked)
	}
}

func TestCompletionOfContextsAndNames(t *testing.T) {
	inFakeCluster(t)
	for typed, want := range map[string]string{
		"check --context p":  "dev\nprod\n:4\n",
		"explain nodep":      "nodepool/\n:2\n",
		"explain nodepool/w": "nodepool/web\n:4\n",
		"explain node/":      ":4\n",
		"explain some/path":  ":0\n",
	} {
		if got := run(t, "", "__complete "+typed).stdout; got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}
