package check_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/command/check"
	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/testrepo"
)

const chartFile = "apiVersion: v2\nname: pools\nversion: 0.1.0\n"

func poolOn(name, architecture string) string {
	return strings.Replace(testrepo.Pool(name), "amd64", architecture, 1)
}

func overlayNamed(name string, weight int) string {
	return fmt.Sprintf("apiVersion: karpenter.sh/v1alpha1\nkind: NodeOverlay\nmetadata: {name: %s}\nspec: {weight: %d, price: '1', requirements: []}\n", name, weight)
}

// checkFolder checks the working folder, with the configuration file if one is named.
func checkFolder(t testing.TB, configFile string) (*check.Checker, *report.Report) {
	t.Helper()
	settings, err := config.Load(config.Sources{File: configFile})
	if err != nil {
		t.Fatal(err)
	}
	in, err := inventory.Read(t.Context(), inventory.Request{Paths: []string{"."}, Sources: tree.Configured(settings)})
	if err != nil {
		t.Fatal(err)
	}
	checker := &check.Checker{Inventory: in, Engine: settings.Engine}
	r, err := checker.Files(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return checker, r
}

func verdicts(r *report.Report) []string {
	var lines []string
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprintf("%s %s %s:%d", f.Severity, f.Rule, f.File, f.Line))
	}
	return lines
}

func TestVerdictsInRepositories(t *testing.T) {
	web := testrepo.Pool("web")
	a := overlayNamed("a", 1)
	b := overlayNamed("b", 1)
	const (
		devAndProd = "environments: [{name: dev, paths: [dev]}, {name: prod, paths: [prod]}]"
		onBase     = "resources: [../base]\nnamePrefix: "
	)
	for name, c := range map[string]struct {
		files  testrepo.Files
		config string
		want   []string
	}{
		"a tie in one folder":          {files: testrepo.Files{"p.yaml": web, "x/a.yaml": a, "x/b.yaml": b}, want: []string{"error overlay-tie x/a.yaml:4"}},
		"an unknown API version":       {files: testrepo.Files{"p.yaml": strings.Replace(web, "/v1", "/${VERSION}", 1)}},
		"a tie across folders":         {files: testrepo.Files{"p.yaml": web, "dev/a.yaml": a, "prod/b.yaml": b}, want: []string{"warning overlay-tie dev/a.yaml:4"}},
		"no tie across declared ones":  {files: testrepo.Files{"p.yaml": web, "dev/a.yaml": a, "prod/b.yaml": b}, config: devAndProd},
		"a tie within a declared one":  {files: testrepo.Files{"dev/p.yaml": web, "dev/x/a.yaml": a, "dev/y/b.yaml": b, "prod/p.yaml": web}, config: devAndProd, want: []string{"error overlay-tie dev/x/a.yaml:4"}},
		"a tie with a shared overlay":  {files: testrepo.Files{"a.yaml": a, "dev/p.yaml": web, "prod/p.yaml": web, "prod/b.yaml": b}, want: []string{"warning overlay-tie ..."}},
		"a folder in two environments": {files: testrepo.Files{"x/p.yaml": poolOn("web", "x86")}, config: "environments: [{name: a, paths: x}, {name: b, paths: x}]", want: []string{"error invalid-value x/p.yaml:10"}},
		"no tie between two builds of one base": {files: testrepo.Files{
			"base/kustomization.yaml": "resources: [a.yaml, p.yaml]", "base/a.yaml": a, "base/p.yaml": web,
			"dev/kustomization.yaml": onBase + "dev-", "prod/kustomization.yaml": onBase + "prod-",
		}},
		"each environment has its release": {
			files:  testrepo.Files{"dev/p.yaml": web + "  replicas: 1\n", "prod/p.yaml": web + "  replicas: 1\n"},
			config: "environments: [{name: dev, paths: dev}, {name: prod, paths: prod, release: 1.2.1}]",
			want:   []string{"error unknown-field prod/p.yaml:11"},
		},
		"defaults warn and given values prove": {
			files: testrepo.Files{
				"a/Chart.yaml": chartFile, "a/templates/p.yaml": poolOn("a", "{{ .Values.arch }}"), "a/values.yaml": "arch: x86",
				"b/Chart.yaml": chartFile, "b/templates/p.yaml": poolOn("b", "{{ .Values.arch }}"), "prod.yaml": "arch: x86",
			},
			config: "environments: [{name: prod, paths: b, values: prod.yaml}]",
			want:   []string{"warning invalid-value a/templates/p.yaml:10", "error invalid-value b/templates/p.yaml:10"},
		},
		"an unknown map or list is no fault": {files: testrepo.Files{"p.yaml": web + "      taints: ${TAINTS}\n  disruption: ${DISRUPTION}\n  limits: ${LIMITS}\n"}},
		"an excluded folder":                 {files: testrepo.Files{"p.yaml": web, "docs/p.yaml": poolOn("old", "x86")}, config: "exclude: [docs]"},
	} {
		t.Run(name, func(t *testing.T) {
			testrepo.Enter(t, c.files)
			testrepo.Write(t, testrepo.Files{".plumbline.yaml": c.config})
			_, r := checkFolder(t, ".plumbline.yaml")
			testrepo.Expect(t, verdicts(r), c.want...)
		})
	}
}

func mixedRepository() testrepo.Files {
	files := testrepo.Files{
		"base/kustomization.yaml": "resources: [pool.yaml, 'https://127.0.0.1/remote']", "base/pool.yaml": poolOn("web", "x86"),
		"chart/Chart.yaml": chartFile, "chart/values.yaml": "arch: aarch64", "chart/templates/pool.yaml": poolOn("batch", "{{ .Values.arch }}"),
		"chart/templates/gpu.yaml": "{{ if .Values.gpu }}\n" + testrepo.Pool("gpu") + "{{ end }}",
		"ansible/pool.yaml.j2":     testrepo.Pool("{{ name }}"),
		"broken.yaml":              "a: [",
	}
	for i := range 10 {
		files[fmt.Sprintf("clusters/%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../../base]\nnameSuffix: '-%d'", i)
	}
	return files
}

func TestMessagesAboutRenderings(t *testing.T) {
	var out strings.Builder
	t.Run("check", func(t *testing.T) {
		testrepo.Enter(t, mixedRepository())
		_, r := checkFolder(t, "")
		const colour = false
		if err := r.Write(&out, "text", terminal.Screen{Colour: colour}); err != nil {
			t.Fatal(err)
		}
	})
	golden.Check(t, "renderings.txt", out.String())
}

func TestOnlyWhatChangedIsReported(t *testing.T) {
	for changed, want := range map[string][]string{
		"broken.yaml":                   nil,
		"chart/values.yaml":             {"warning invalid-value chart/templates/pool.yaml:10"},
		"./base/pool.yaml":              {"error invalid-value base/pool.yaml:10"},
		"ansible/pool.yaml.j2":          {"warning not-read ansible/pool.yaml.j2:2"},
		"clusters/0/kustomization.yaml": {"error invalid-value base/pool.yaml:10"},
	} {
		t.Run(changed, func(t *testing.T) {
			testrepo.Enter(t, mixedRepository())
			checker, r := checkFolder(t, "")
			checker.KeepChanged(r, check.NewChanged([]string{changed}))
			testrepo.Expect(t, verdicts(r), want...)
		})
	}
}

// BenchmarkEnvironments reports the memory that is still held at the end, which must grow as the environments do.
func BenchmarkEnvironments(b *testing.B) {
	for _, count := range []int{250, 500, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			files := testrepo.Files{}
			for i := range count {
				objects := []string{testrepo.Pool("default"), overlayNamed("discount", 1)}
				for j := range 10 {
					objects = append(objects, testrepo.Pool(fmt.Sprintf("team-%d-%d", i, j)))
				}
				files[fmt.Sprintf("clusters/%d/karpenter.yaml", i)] = strings.Join(objects, "---\n")
			}
			testrepo.Enter(b, files)
			var checker *check.Checker
			for b.Loop() {
				checker, _ = checkFolder(b, "")
			}
			runtime.GC()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "MiB-held")
			if got := len(checker.Environments().All()); got != count {
				b.Errorf("there are %d environments", got)
			}
		})
	}
}

func BenchmarkUnrelatedFiles(b *testing.B) {
	const service = "apiVersion: v1\nkind: Service\nmetadata: {name: app-%d}\nspec:\n  selector: {app: shop}\n  ports: [{port: 80, targetPort: 8080}]\n"
	files := testrepo.Files{"pool.yaml": testrepo.Pool("web")}
	for i := range 50_000 {
		files[fmt.Sprintf("apps/%d/%d.yaml", i/100, i)] = fmt.Sprintf(service, i)
	}
	testrepo.Enter(b, files)
	for b.Loop() {
		if _, r := checkFolder(b, ""); len(r.Checked) != 1 {
			b.Errorf("%d objects were checked", len(r.Checked))
		}
	}
}

func TestAFaultThatOneLineGivesSeveralPoolsIsPrintedOnce(t *testing.T) {
	testrepo.Enter(t, testrepo.Files{"Chart.yaml": chartFile, "templates/p.yaml": "{{ range list `a` `b` }}\n---\n" + poolOn("{{ . }}", "x86") + "{{ end }}"})
	_, r := checkFolder(t, "")
	var out strings.Builder
	if err := r.Write(&out, "text", terminal.Screen{}); err != nil {
		t.Fatal(err)
	}
	if len(r.Findings) != 2 || strings.Count(out.String(), "never x86") != 1 || !strings.Contains(out.String(), "2 NodePools (a, b)") {
		t.Errorf("got %d findings, printed as:\n%s", len(r.Findings), out.String())
	}
}

func BenchmarkTerraformModule(b *testing.B) {
	const resource = "resource \"kubectl_manifest\" \"pool_%d\" {\n  yaml_body = <<YAML\n%sYAML\n}\n"
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var module strings.Builder
			for i := range count {
				fmt.Fprintf(&module, resource, i, testrepo.Pool(fmt.Sprint("pool-", i)))
			}
			testrepo.Enter(b, testrepo.Files{"main.tf": module.String()})
			for b.Loop() {
				if _, r := checkFolder(b, ""); len(r.Checked) != count {
					b.Errorf("%d objects were checked", len(r.Checked))
				}
			}
		})
	}
}
