package cli_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
)

func TestFixKeepsEverythingElse(t *testing.T) {
	source := read(t, "testdata/fix.yaml")
	windows := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
	var diff string
	t.Run("files", func(t *testing.T) {
		inFolder(t, map[string]string{"a.yaml": source, "windows.yaml": windows(source)})
		if err := os.Symlink("a.yaml", "link.yaml"); err != nil {
			t.Fatal(err)
		}
		if diff = run(t, "", "fix --to 1.0.8 --strip all a.yaml").stdout; read(t, "a.yaml") != source {
			t.Fatal("the file was written without --write")
		}
		if out := run(t, "", "fix --to 1.0.8 --strip all --write link.yaml windows.yaml"); out.status != 0 {
			t.Fatal(out.stderr)
		}
		fixed := read(t, "a.yaml")
		if info, _ := os.Stat("a.yaml"); read(t, "windows.yaml") != windows(fixed) || info.Mode() != 0o640 {
			t.Error("the encoding, the line ends or the mode changed")
		}
		if again, checked := run(t, "", "fix --to 1.0.8 --strip all a.yaml"), run(t, "", "check --release 1.0.8 a.yaml"); again.stdout != "" || checked.status != 0 {
			t.Errorf("after the fix: %s%s", again.stdout, checked.stdout)
		}
	})
	golden.Check(t, "fix.diff", diff)
}

func TestFixLeavesWhatItCannotDo(t *testing.T) {
	const head = "apiVersion: karpenter.sh/v1\nkind: NodeClaim\nmetadata: {name: c}\nspec:\n  " + fixture.ClassRef + "\n  requirements:\n"
	for want, source := range map[string]string{
		"Quote it":             head + "  - {key: a, operator: Gte, values: [2]}\n",
		"Balanced":             fixture.Pool("web", "disruption: {consolidateAfter: 1m, consolidationPolicy: Balanced}"),
		"plumbline/strip: all": head + "  - {key: karpenter.k8s.aws/instance-tenancy, operator: In, values: [dedicated]}\n",
		"by hand":              head + "  - {key: a, operator: Gte, values: &shared ['2']}\n  - {key: b, operator: In, values: *shared}\n",
		"would lose bytes":     head + "  - {key: a, operator: Gte, values: ['2']} # caf\xe9\n",
	} {
		inFolder(t, map[string]string{"a.yaml": source})
		if out := run(t, "", "fix --to 1.8.6 --write a.yaml"); out.status != 1 || !strings.Contains(out.stderr, want) || read(t, "a.yaml") != source {
			t.Errorf("%s: %+v", want, out)
		}
	}
}

func TestFixEditsWhatIsWrittenPlainlyAndNamesTheRest(t *testing.T) {
	const pool = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: NAME}\nspec:\n  template:\n    spec:\n      " + fixture.ClassRef +
		"\n      requirements:\n      - {key: karpenter.k8s.aws/instance-cpu, operator: Gte, values: ['4']}\n"
	named := func(name string) string { return strings.Replace(pool, "NAME", name, 1) }
	files := map[string]string{
		"base/kustomization.yaml": "resources: [pool.yaml]",
		"base/pool.yaml":          named("base"),
		"prod/kustomization.yaml": "resources: [../base]\npatches:\n- target: {kind: NodePool}\n  patch: |\n" +
			"    - {op: add, path: /spec/template/spec/requirements/-, value: {key: karpenter.k8s.aws/instance-memory, operator: Gte, values: ['4096']}}",
		"old-mac.yaml":              strings.ReplaceAll(named("mac"), "\n", "\r"),
		"chart/Chart.yaml":          "{apiVersion: v2, name: pools, version: 1.0.0}",
		"chart/templates/pool.yaml": named("{{ .Chart.Name }}"),
		"live/pool.yaml":            named("applied"),
		"live/main.tf": `resource "kubectl_manifest" "applied" { yaml_body = file("pool.yaml") }` +
			"\n" + `resource "kubectl_manifest" "inline" {` + "\nyaml_body = <<YAML\n" + named("inline") + "YAML\n}\n",
	}
	inFolder(t, files)
	out := run(t, "", "fix --to 1.8.6 --write .")
	for file, before := range files {
		wantChanged := file == "base/pool.yaml" || file == "live/pool.yaml" || file == "old-mac.yaml"
		if changed := read(t, file) != before; changed != wantChanged {
			t.Errorf("%s changed: %t", file, changed)
		}
	}
	for _, want := range []string{"rendered from: Helm chart chart", "rendered from: Terraform module live", "rendered from: kustomization prod", "Changed 3 files."} {
		if out.status != 1 || strings.Count(out.stderr, want) != 1 {
			t.Errorf("want %q, got status %d:\n%s", want, out.status, out.stderr)
		}
	}
}

func TestFixTakesItsEnvironmentsTarget(t *testing.T) {
	inFolder(t, map[string]string{
		"plumbline.yaml": "environments: [{name: old, paths: [.], targetRelease: aws/1.8.6}, {name: new, paths: [.], targetRelease: aws/1.9.0}]",
		"pool.yaml":      fixture.Web("aws:cpu Gte 4"),
	})
	for flags, changes := range map[string]bool{"--environment old": true, "--environment new": false, "--environment old --to aws/1.9.0": false} {
		if out := run(t, "", "fix . "+flags); out.status != 0 || strings.Contains(out.stdout, "Gt,") != changes {
			t.Errorf("%s: got %+v", flags, out)
		}
	}
}
