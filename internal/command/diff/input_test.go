package diff_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

func TestWhatDoesNotRenderIsAWarning(t *testing.T) {
	type row struct {
		files       files
		good, wrong string
	}
	each(t, map[string]row{
		"a misspelt base": {files{"base/kustomization.yaml": "resources: [p.yaml]", "base/p.yaml": pool("web"), "prod/kustomization.yaml": "resources: [../@@]"}, "base", "bsae"},
		"a template that does not parse": {
			with(chart, files{"c/templates/other.yaml": "{{ if .Values.a }}@@"}), "{{ end }}", "",
		},
	}, func(t *testing.T, c row) {
		expect(t, check(t, filled(c.files, c.good), newest))
		expect(t, check(t, filled(c.files, c.wrong), newest), "warning not-...")
	})
}

const secret = "hunter2-Zq9"

func TestASecretIsNotShown(t *testing.T) {
	type row struct {
		files files
		// mention shows that the fault itself was told.
		mention string
	}
	fromFile := func(call string) files {
		return files{
			"main.tf":    resource("web", "", pool("web")+"  disruption: {consolidateAfter: 1m, consolidationPolicy: \"${trimspace("+call+")}\"}\n"),
			".gitignore": ".env\nprivate/\n", ".env": secret, "private/token": secret,
		}
	}
	each(t, map[string]row{
		"a Secret that runs into a pool": {files{"p.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: " + secret + "}\n" + pool("web")}, "p.yaml"},
		"misspelt user data": {files{"p.yaml": object("karpenter.k8s.aws/v1", "EC2NodeClass", "main", "spec:\n  role: node\n  amiSelectorTerms: [{alias: al2023@v20240807}]\n"+
			"  subnetSelectorTerms: [{id: subnet-0a1}]\n  securityGroupSelectorTerms: [{id: sg-0a1}]\n  userDate: "+secret)}, "userDate"},
		"a value as the name of a template": {with(chart, files{"c/values.yaml": "password: " + secret, "c/templates/p.yaml": weighted("{{ include .Values.password . }}")}), "p.yaml"},
		"a file that Git ignores":           {fromFile(`file(".env")`), "consolidationPolicy"},
		"a template in an ignored folder":   {fromFile(`templatefile("private/token", {})`), "consolidationPolicy"},
	}, func(t *testing.T, c row) {
		dir := inGit(t, c.files)
		if result := program.Run(t, dir, "check", ".", newest); !strings.Contains(result.Output(), c.mention) {
			t.Errorf("no mention of %q by %s", c.mention, result)
		}
		runs := [][]string{{"fix", ".", newest}}
		for _, format := range program.Formats() {
			runs = append(runs, []string{"check", ".", newest, "-o", format})
		}
		for _, args := range runs {
			if result := program.Run(t, dir, args...); strings.Contains(result.Output(), secret) {
				t.Errorf("the secret is shown by %s", result)
			}
		}
	})
}

func inGit(t *testing.T, content files) string {
	t.Helper()
	dir := write(t, t.TempDir(), content)
	if result := program.Wait(t, program.Command(t, dir, "git", "init", "--quiet")); result.Status != 0 {
		t.Fatal(result)
	}
	return dir
}

func TestTerraformReadsAnIgnoredManifest(t *testing.T) {
	t.Parallel()
	dir := inGit(t, files{".gitignore": "p.yaml", "p.yaml": weighted(faulty), "main.tf": resource("gpu", "", pool("gpu")) + `resource "kubectl_manifest" "a" { yaml_body = file("p.yaml") }`})
	expect(t, program.RunJSON(t, dir, "check", ".", newest), "error schema-violation web in p.yaml: ...500...")
}

func TestTerraformShowsAFileThatGitDoesNotIgnore(t *testing.T) {
	t.Parallel()
	dir := inGit(t, files{"weight": faulty, "main.tf": resource("web", "", weighted(`${file("weight")}`))})
	expect(t, program.RunJSON(t, dir, "check", ".", newest), "error schema-violation web in main.tf: ...500...")
}

func TestAnAbsoluteLinkIsAWarning(t *testing.T) {
	t.Parallel()
	dir := write(t, t.TempDir(), files{"p.yaml": pool("web"), "gpu.txt": pool("gpu")})
	must(t, os.Symlink(filepath.Join(dir, "gpu.txt"), filepath.Join(dir, "gpu.yaml")))
	expect(t, program.RunJSON(t, dir, "check", ".", newest), "warning not-read  in gpu.yaml: ...")
}

func TestExcludeStartsAtTheConfig(t *testing.T) {
	type row struct {
		pattern, file, workDir string
		want                   []string
	}
	found := []string{"error " + weightFault}
	each(t, map[string]row{
		"at the top":               {"test/**", "test/p.yaml", ".", nil},
		"deeper":                   {"test/**", "prod/test/p.yaml", ".", found},
		"from inside":              {"k/sub/**", "k/sub/p.yaml", "k", nil},
		"from inside, another one": {"k/other/**", "k/sub/p.yaml", "k", found},
		"the working folder":       {"k/**", "k/p.yaml", "k", []string{"... no-objects ..."}},
	}, func(t *testing.T, c row) {
		dir := inGit(t, files{configFile: `exclude: ["` + c.pattern + `"]`, c.file: weighted(faulty), "k/gpu.yaml": pool("gpu")})
		expect(t, program.RunJSON(t, filepath.Join(dir, c.workDir), "check", ".", newest), c.want...)
	})
}

const configFile = "plumbline.yaml"

func TestAMisnamedConfigIsAnError(t *testing.T) {
	t.Parallel()
	result := program.Run(t, inGit(t, files{"plumbline.yml": "exclude: [a]", "p.yaml": pool("web")}), "check", ".")
	if result.Status != 2 || !strings.Contains(strings.ToLower(result.Stderr), "rename") {
		t.Error(result)
	}
}
