//go:build compat

package compat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const releasedValues = "charts/plumbline/values.yaml"

func TestEveryChartValueIsStillThere(t *testing.T) {
	paths := func(text []byte) []string {
		var values any
		must(t, yaml.Unmarshal(text, &values))
		return keyPaths("", values)
	}
	old := strings.Join(paths([]byte(released(t, releasedValues))), "\n")
	for _, lost := range lostFrom(paths(read(t, "../../../"+releasedValues)), []byte(old)) {
		t.Errorf("the last release had this value, and it is gone: %s", lost)
	}
}

func keyPaths(path string, value any) (found []string) {
	children, _ := value.(map[string]any)
	for key, child := range children {
		found = append(found, path+"."+key)
		found = append(found, keyPaths(path+"."+key, child)...)
	}
	return found
}

// TestTheChartWithOnlyTheOldValues renders as `helm upgrade --reuse-values` does, which ignores the new chart's defaults.
func TestTheChartWithOnlyTheOldValues(t *testing.T) {
	chart := filepath.Join(t.TempDir(), "plumbline")
	must(t, os.CopyFS(chart, os.DirFS("../../charts/plumbline")))
	must(t, os.WriteFile(filepath.Join(chart, "values.yaml"), []byte(released(t, releasedValues)), 0o600))

	for _, c := range []struct {
		name   string
		values []string
		want   []string
	}{
		{
			name: "as they came",
			want: []string{"--ca-secret=plumbline-ca", "resources: [pods"},
		},
		{
			name:   "with every option on",
			values: []string{"--values", "values-all.yaml"},
			want: []string{
				"cert-manager.io/inject-ca-from: plumbline/guard", "secretName: guard-tls", "failurePolicy: Fail", "--to=aws/1.8.6",
				"path: /mutate-node", "kind: NetworkPolicy", "kind: ServiceMonitor", "hostNetwork: true", "name: guard-controller",
				"alert: PlumblineDown", "alert: PlumblineAdmitsUnchecked", "alert: PlumblineOpenErrors", "alert: PlumblineCertificateExpiring",
			},
		},
		{
			name:   "during a handover",
			values: []string{"--values", "values-all.yaml", "--set", "certificates.certManager.handover=true"},
			want:   []string{"secretName: guard-tls", "resources: [mutatingwebhookconfigurations"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			args := []string{"template", "plumbline", chart, "--namespace", "plumbline", "--kube-version", "1.29.0"}
			out := run(t, fromMake(t, "HELM"), append(args, c.values...)...)
			if out.status != 0 {
				t.Fatal(out)
			}
			for _, want := range c.want {
				if !strings.Contains(out.stdout, want) {
					t.Errorf("the rendering lacks %q", want)
				}
			}
			// A value that is missing leaves one of these behind.
			for _, never := range []string{"<no value>", "<nil>", "%!"} {
				if strings.Contains(out.stdout, never) {
					t.Errorf("the rendering has %q", never)
				}
			}
		})
	}
}
