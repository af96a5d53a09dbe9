package chart

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

// packaged does to the chart what hack/release does. With no digest, it is as in a clone.
func packaged(t *testing.T, digest string) string {
	t.Helper()
	chart := copyOf(t, "../../charts/plumbline")
	if digest != "" {
		file := filepath.Join(chart, "Chart.yaml")
		must(0, os.WriteFile(file, append(must(os.ReadFile(file)), "annotations:\n  plumbline/image-digest: "+digest+"\n"...), 0o600))
	}
	helm(t, "package", chart, "--version", "9.0.0", "--app-version", "9.0.0", "--destination", chart)
	return filepath.Join(chart, "plumbline-9.0.0.tgz")
}

func helm(t *testing.T, args ...string) []byte {
	t.Helper()
	out, err := exec.Command(must(testenv.Tool("helm")), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return out
}

func TestThePackagedImage(t *testing.T) {
	digestOf := func(digit string) string { return "sha256:" + strings.Repeat(digit, 64) }
	released, own := digestOf("b"), digestOf("c")
	// An upgrade with --reuse-values takes the earlier chart's defaults for values.
	reused := filepath.Join(t.TempDir(), "values.yaml")
	must(0, os.WriteFile(reused, helm(t, "show", "values", packaged(t, digestOf("a"))), 0o600))
	for name, c := range map[string]struct {
		digest string
		flags  []string
		want   string
	}{
		"an install":                   {released, nil, "plumbline@" + released},
		"the earlier release's values": {released, []string{"--values", reused}, "plumbline@" + released},
		"a mirror":                     {released, []string{"--set", "image.repository=mirror.example/plumbline"}, "mirror.example/plumbline@" + released},
		"the user's tag":               {released, []string{"--set", "image.tag=patched"}, "plumbline:patched"},
		"the user's digest":            {released, []string{"--set", "image.digest=" + own}, "plumbline@" + own},
		"a chart without a digest":     {"", nil, "plumbline:9.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			out := helm(t, append([]string{"template", "plumbline", packaged(t, c.digest), "--namespace", "plumbline", "--kube-version", "1.29.0"}, c.flags...)...)
			if got := decode(t, out).pod().Containers[0].Image; got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
