package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// verdictsByFile writes findings as "warning pool-removed old/web.yaml".
func verdictsByFile(found []finding.Finding) string {
	var all []string
	for _, f := range found {
		all = append(all, fmt.Sprintf("%s %s %s", f.Severity, f.Rule, filepath.ToSlash(f.File)))
	}
	return strings.Join(all, ", ")
}

var (
	fastPool = Web("labels: {lane: fast}")
	slowPool = Web("labels: {lane: slow}")
	fastCart = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: cart}, spec: {template: {spec: {nodeSelector: {lane: fast}, containers: [{name: cart}]}}}}"
)

const (
	chartFile    = "apiVersion: v2\nname: pools\nversion: 1.0.0\n"
	brokenPool   = "apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: [\n"
	overlayOfTwo = "resources: [../base]\n"
)

func TestDiffOfFolders(t *testing.T) {
	chartTemplate := Web("labels: {lane: '{{ .Values.lane }}'}")
	terraform := func(pool string) string {
		return "resource \"kubectl_manifest\" \"web\" {\n  yaml_body = <<-YAML\n    " + pool + "\n  YAML\n}\n"
	}
	type files = map[string]string
	for name, c := range map[string]struct {
		both, old, new files
		flags, want    string
	}{
		"nothing changes": {both: files{"web.yaml": Web("@arch In x86"), "broken.yaml": brokenPool}},
		"a file is moved": {old: files{"web.yaml": fastPool}, new: files{"pools/web.yaml": fastPool}},
		"a file is deleted": {
			both: files{"other.yaml": Pool("other")}, old: files{"web.yaml": fastPool},
			want: "warning pool-removed old/web.yaml",
		},
		"only one environment strands": {
			both: files{"dev/web.yaml": fastPool, "apps/cart.yaml": fastCart}, old: files{"prod/web.yaml": fastPool}, new: files{"prod/web.yaml": slowPool},
			want: "warning workload-stranded new/prod/web.yaml, warning nodes-replaced new/prod/web.yaml",
		},
		"a second environment is added": {both: files{"prod/web.yaml": fastPool, "prod/gpu.yaml": Pool("gpu")}, new: files{"dev/web.yaml": slowPool}},
		"an environment is deleted": {
			both: files{"prod/web.yaml": fastPool}, old: files{"dev/web.yaml": slowPool},
			want: "warning pool-removed old/dev/web.yaml",
		},
		"an environment is renamed": {both: files{"prod/web.yaml": fastPool}, old: files{"dev/web.yaml": slowPool}, new: files{"test/web.yaml": slowPool}},
		"a pool moves between declared environments": {
			both: files{"plumbline.yaml": "environments: [{name: a, paths: [a]}, {name: b, paths: [b]}]"},
			old:  files{"a/web.yaml": fastPool, "b/x.yaml": Pool("x")}, new: files{"b/web.yaml": fastPool, "b/x.yaml": Pool("x"), "a/y.yaml": Pool("arm", "@arch In arm64")},
			flags: "--config new/plumbline.yaml", want: "warning pool-removed old/a/web.yaml",
		},
		"a file stops parsing": {old: files{"web.yaml": fastPool}, new: files{"web.yaml": brokenPool}, want: "error file-unreadable new/web.yaml"},
		"it did not parse before either": {
			old: files{"web.yaml": brokenPool}, new: files{"web.yaml": "# edited\n" + brokenPool},
			want: "warning file-unreadable new/web.yaml",
		},
		"an old violation": {
			old: files{"web.yaml": Web("expiresAfter: 1h")}, new: files{"web.yaml": Web("expiresAfter: 1h", "weight: 2")},
		},
		"an old fault of a claim": {both: files{"claim.yaml": Claim("c", "@arch In x86")}, new: files{"web.yaml": Web()}},
		"a base of two overlays": {
			both: files{"base/kustomization.yaml": "resources: [web.yaml]\n", "a/kustomization.yaml": overlayOfTwo, "b/kustomization.yaml": overlayOfTwo},
			old:  files{"base/web.yaml": fastPool}, new: files{"base/web.yaml": slowPool},
			want: "warning nodes-replaced new/base/web.yaml",
		},
		"a chart's values": {
			both: files{"Chart.yaml": chartFile, "templates/web.yaml": chartTemplate, "values.yaml": "lane: none"},
			old:  files{"prod.yaml": "lane: fast"}, new: files{"prod.yaml": "lane: slow"},
			flags: "--values prod.yaml", want: "warning nodes-replaced new/templates/web.yaml",
		},
		"values that were not given": {
			both: files{"Chart.yaml": chartFile, "templates/web.yaml": chartTemplate, "values.yaml": "lane: none", "values-dev.yaml": "lane: fast"},
			old:  files{"values-prod.yaml": "lane: fast"}, new: files{"values-prod.yaml": "lane: slow"},
			want: "warning not-read new/values-prod.yaml",
		},
		"a chart stops rendering": {
			both: files{"Chart.yaml": chartFile, "templates/web.yaml": chartTemplate}, old: files{"values.yaml": "lane: fast"}, new: files{"values.yaml": "lane: ["},
			want: "warning not-read new/templates/web.yaml",
		},
		"a chart's pool is switched off": {
			both: files{"Chart.yaml": chartFile, "templates/web.yaml": "{{ if .Values.web }}\n" + Web() + "\n{{ end }}"}, old: files{"values.yaml": "web: true"},
			want: "warning pool-removed old/templates/web.yaml, warning not-read new/templates/web.yaml",
		},
		"an overlay stops building": {
			both: files{"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": fastPool},
			old:  files{"a/kustomization.yaml": overlayOfTwo + "namePrefix: a-\n"}, new: files{"a/kustomization.yaml": overlayOfTwo + "namePrefix: a-\npatches: [{path: none.yaml}]\n"},
			want: "warning not-read new/a/kustomization.yaml",
		},
		"an overlay builds again": {
			both: files{"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": fastPool},
			old:  files{"a/kustomization.yaml": overlayOfTwo + "namePrefix: a-\npatches: [{path: none.yaml}]\n"}, new: files{"a/kustomization.yaml": overlayOfTwo + "namePrefix: a-\n"},
		},
		"a Terraform module": {old: files{"main.tf": terraform(fastPool)}, new: files{"main.tf": terraform(slowPool)}, want: "warning nodes-replaced new/main.tf"},
		"an excluded folder": {both: files{"web.yaml": Web()}, new: files{"docs/bad.yaml": Pool("bad", "@arch In x86")}, flags: "--exclude docs/**"},
	} {
		t.Run(name, func(t *testing.T) {
			all := files{}
			for side, own := range map[string]files{"old/": c.old, "new/": c.new} {
				for _, set := range []files{c.both, own} {
					for path, content := range set {
						all[side+path] = content
					}
				}
			}
			inFolder(t, all)
			found := findings(t, "", "diff old new "+c.flags)
			if got := verdictsByFile(found); got != c.want {
				t.Errorf("got %q, want %q:\n%v", got, c.want, found)
			}
			wantsFailure := strings.Contains(c.want, "error ")
			if status := run(t, "", "diff old new "+c.flags).status; (status == 1) != wantsFailure {
				t.Errorf("exit status %d", status)
			}
		})
	}
}

func TestDiffSaysThatAChartHadOnlyItsDefaults(t *testing.T) {
	const hint = "default values only"
	tainting := "{{ if .Values.tainted }}\n" + Web("taints: [{key: a, effect: NoSchedule}]") + "\n{{ else }}\n" + Web() + "\n{{ end }}"
	inFolder(t, map[string]string{
		"old/Chart.yaml": chartFile, "old/templates/web.yaml": Web(),
		"new/Chart.yaml": chartFile, "new/templates/web.yaml": tainting, "given.yaml": "tainted: false",
	})
	if out := run(t, "", "diff old new").stdout; !strings.Contains(out, hint) {
		t.Errorf("with the defaults: %s", out)
	}
	if out := run(t, "", "diff old new --values given.yaml").stdout; strings.Contains(out, hint) {
		t.Errorf("with values: %s", out)
	}

	// A lookup makes a rendering uncertain too, whatever its values.
	looking := `{{ $found := lookup "v1" "Namespace" "" "shop" }}` + "\n" + tainting
	inFolder(t, map[string]string{"Chart.yaml": chartFile, "templates/web.yaml": looking, "given.yaml": "tainted: false"})
	if out := run(t, "", "diff . . --values given.yaml").stdout; strings.Contains(out, hint) || !strings.Contains(out, "1 object checked") {
		t.Errorf("with values and a lookup: %s", out)
	}
}

func git(t *testing.T, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v: %s", args, err, out)
	}
}

func TestDiffWithACommit(t *testing.T) {
	inFolder(t, map[string]string{
		"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": fastPool, "prod/kustomization.yaml": "resources: [../base, cart.yaml]\n", "prod/cart.yaml": fastCart,
		"retired/old.yaml": Pool("old", "taints: [{key: old, effect: NoSchedule}]"), ".gitattributes": "*.yaml export-ignore\n",
	})
	git(t, "init", "-q")
	git(t, "add", ".")
	git(t, "commit", "-q", "-m", "Start")
	git(t, "tag", "start")
	if err := errors.Join(os.WriteFile("base/web.yaml", []byte(slowPool), 0o600), os.RemoveAll("retired")); err != nil {
		t.Fatal(err)
	}
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	const edit = "warning workload-stranded base/web.yaml, warning nodes-replaced base/web.yaml"
	const removal = "warning pool-removed start:retired/old.yaml"
	for command, want := range map[string]string{"diff --git start": strings.Replace(edit, ", ", ", "+removal+", ", 1), "diff --git start prod": edit, "diff --git start retired": removal} {
		if got := verdictsByFile(findings(t, "", command)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	for command, want := range map[string]string{
		"diff --git nowhere": "has no commit", "diff --git=--output=x": "has no commit", "diff --git start missing": "now or in that commit", "diff --git start ..": "outside the repository",
	} {
		if out := run(t, "", command); out.status != 2 || !strings.Contains(out.stderr, want) {
			t.Errorf("%s: got %+v, want %q", command, out, want)
		}
	}
	t.Chdir("prod")
	if got, want := verdictsByFile(findings(t, "", "diff --git start")), strings.ReplaceAll(edit, " base/", " ../base/"); got != want {
		t.Errorf("from a folder: got %q, want %q", got, want)
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v %v", left, err)
	}
}

func TestDiffPassesOverAFileThatTheCloneLacks(t *testing.T) {
	inFolder(t, map[string]string{"web.yaml": Web(), "empty.png": ""})
	git(t, "init", "-q")
	git(t, "add", ".")
	git(t, "commit", "-q", "-m", "Start")
	const emptyBlob = ".git/objects/e6/9de29bb2d1d6434b8b29ae775ad8c2e48c5391"
	if err := os.Remove(emptyBlob); err != nil {
		t.Fatal(err)
	}
	if out := run(t, "", "diff --git HEAD"); out.status != 0 || !strings.Contains(out.stdout, "are not compared: empty.png") {
		t.Errorf("got %+v", out)
	}
}

func TestAPatchReleaseThatIsJudgedAsItsNeighbourIsNamed(t *testing.T) {
	inFolder(t, map[string]string{"web.yaml": Web(), "config.yaml": "release: aws/1.14.9"})
	for _, command := range []string{"check web.yaml --release aws/1.14.9", "diff web.yaml web.yaml --config config.yaml", "fix --to aws/1.14.9 web.yaml"} {
		if out := run(t, "", command); out.status != 0 || !strings.Contains(out.stderr, "judges it as aws/1.14.") {
			t.Errorf("%s: %+v", command, out)
		}
	}
}
