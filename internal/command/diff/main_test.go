package diff_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/internal/testing/program"
	"github.com/plumbline-k8s/plumbline/internal/testing/testrepo"
)

func TestMain(m *testing.M) {
	tree.ServeIfChild()
	program.Main(m)
}

type files = testrepo.Files

const (
	newest = "--release=1.14.1"
	// gone as a file's content deletes it.
	gone = "(gone)"
	// gap is where a test puts in the text that varies.
	gap = "@@"
)

// with lays sets of files over each other.
func with(layers ...files) files {
	all := files{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	maps.DeleteFunc(all, func(_, content string) bool { return content == gone })
	return all
}

func filled(content files, text string) files {
	all := files{}
	for name, written := range content {
		all[name] = strings.ReplaceAll(written, gap, text)
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir string, content files) string {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o700))
	for name, text := range content {
		testrepo.Write(t, files{filepath.Join(dir, name): text})
	}
	return dir
}

func check(t *testing.T, content files, args ...string) program.Report {
	t.Helper()
	return program.RunJSON(t, write(t, t.TempDir(), content), append([]string{"check", "."}, args...)...)
}

func compare(t *testing.T, before, after files, args ...string) program.Report {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "old"), before)
	write(t, filepath.Join(dir, "new"), after)
	return program.RunJSON(t, dir, append([]string{"diff", "old", "new"}, args...)...)
}

// expect holds the errors and warnings, as "severity rule name in file: message", against patterns.
func expect(t *testing.T, report program.Report, want ...string) {
	t.Helper()
	var lines []string
	for _, f := range report.Findings {
		if f.Severity != "note" {
			lines = append(lines, f.Severity+" "+f.Rule+" "+f.Name+" in "+filepath.ToSlash(f.File)+": "+f.Message)
		}
	}
	testrepo.Expect(t, lines, want...)
}

func each[Case any](t *testing.T, cases map[string]Case, run func(*testing.T, Case)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, c)
		})
	}
}

var pool = testrepo.Pool

func weighted(weight string) string { return pool("web") + "  weight: " + weight + "\n" }

func annotated(object, annotation string) string {
	return strings.Replace(object, "metadata:\n", "metadata:\n  annotations: {"+annotation+"}\n", 1)
}

const chartFile = "apiVersion: v2\nname: pools\nversion: 0.1.0\n"

// chart has the pool web, whose weight is a value.
var chart = files{"c/Chart.yaml": chartFile, "c/values.yaml": "weight: 1\n", "c/templates/p.yaml": weighted("{{ .Values.weight }}")}

func object(apiVersion, kind, name, rest string) string {
	return "---\napiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: " + name + "}\n" + rest + "\n"
}

func application(name, spec string) string {
	return object("argoproj.io/v1alpha1", "Application", name, "spec: {"+spec+"}")
}

func argo(source string) string { return application("pools", "source: {"+source+"}") }

func applicationSet(generator, source string) string {
	return object("argoproj.io/v1alpha1", "ApplicationSet", "pools",
		"spec:\n  generators: ["+generator+"]\n  template:\n    metadata: {name: pools}\n    spec: {source: {"+source+"}}")
}

func flux(spec string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "pools", "spec: {sourceRef: {kind: GitRepository, name: flux-system}, "+spec+"}")
}

func helmRelease(spec string) string {
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "pools", "spec: {chart: {spec: {chart: ./c, sourceRef: {kind: GitRepository, name: flux-system}}}, "+spec+"}")
}

func configMap(name, data string) string { return object("v1", "ConfigMap", name, "data: {"+data+"}") }

// resource is a Terraform resource that applies an object.
func resource(label, arguments, object string) string {
	return "resource \"kubectl_manifest\" \"" + label + "\" {\n" + arguments + "\nyaml_body = <<E\n" + object + "E\n}\n"
}
