package tree_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/internal/testing/testrepo"
)

const chartFile = "apiVersion: v2\nname: pools\nversion: 0.1.0\n"

func read(t *testing.T, options tree.Options) []string {
	t.Helper()
	if options.Paths == nil {
		options.Paths = []string{"."}
	}
	var lines []string
	for doc, err := range tree.Read(t.Context(), options) {
		if doc == nil || doc.Statement == nil {
			lines = append(lines, testrepo.Describe(doc, err))
		}
	}
	return lines
}

func indented(text, indent string) string { return strings.ReplaceAll(text, "\n", "\n"+indent) }

func TestRead(t *testing.T) {
	web := testrepo.Pool("web")
	templated := testrepo.Pool("{{ .Values.name }}")
	const flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: "
	const patch = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: other}\nspec: {weight: 1}\n"
	for name, c := range map[string]struct {
		files    testrepo.Files
		paths    []string
		settings tree.Settings
		want     []string
	}{
		"unrelated broken files": {files: testrepo.Files{
			"a.yaml": "a: [", "b.json": "{/* c */}", "c.yaml": "{{ if }}\nkarpenter.sh/do-not-disrupt: true", "d.tf": "resource {",
			"e/Chart.yaml": "[", "f/kustomization.yaml": "[", "README.md": web, ".terraform/pool.yaml": web, "pool_test.go": web,
		}},
		"a named broken file": {files: testrepo.Files{"a.yaml": "a: ["}, paths: []string{"a.yaml"}, want: []string{"error a.yaml:1: this is not valid YAML..."}},
		"a broken pool":       {files: testrepo.Files{"a.yaml": web + "\tweight: 1"}, want: []string{"error a.yaml:11: this is not valid YAML..."}},
		"a file given twice":  {files: testrepo.Files{"a.yaml": web}, paths: []string{"./a.yaml", "."}, want: []string{"NodePool web in ./a.yaml"}},
		"exclude": {
			files:    testrepo.Files{"docs/a/p.yaml": web, "x/testdata/p.yaml": web, "x/p.old.yaml": web, "x/p.yaml": web},
			settings: tree.Settings{Exclude: []string{"./docs/**", "testdata/", "*.old.yaml"}},
			want:     []string{"NodePool web in x/p.yaml"},
		},
		"exclude from the walked folder": {files: testrepo.Files{"x/docs/p.yaml": web}, paths: []string{"x"}, settings: tree.Settings{Exclude: []string{"docs/*"}}},
		"pods that can run anywhere": {
			files:    testrepo.Files{"a.yaml": "kind: Pod\nspec: {containers: []}", "b.yaml": "kind: Pod\nspec: {containers: [], nodeSelector: {a: b}}"},
			settings: tree.Settings{SkipFreePods: true},
			want:     []string{"Pod  in b.yaml"},
		},
		"Jinja":                    {files: testrepo.Files{"p.j2": testrepo.Pool("'{{ name }}'")}, want: []string{"unread p.j2:2: the NodePool in this Jinja template ...: jinja2 p.j2 VARIABLES.yaml | plumbline check -"}},
		"a template in no chart":   {files: testrepo.Files{"p.yaml": templated}, want: []string{"unread p.yaml:2: the NodePool in this Helm template..."}},
		"a name that needs quotes": {files: testrepo.Files{"a $(b).jsonnet": web}, want: []string{"unread ...jsonnet 'a $(b).jsonnet' | plumbline check -"}},
		"envsubst":                 {files: testrepo.Files{"p.yaml.tpl": testrepo.Pool("${NAME}")}, want: []string{"NodePool ${NAME} in p.yaml.tpl, guessed"}},
		"markers to be replaced": {
			files: testrepo.Files{"p.yaml": testrepo.Pool("<<TEAM>>-__SIZE__")},
			want:  []string{`note p.yaml:4: "<<TEAM>>" looks like a placeholder...`, "NodePool ${TEAM}-${SIZE} in p.yaml"},
		},
		"words to be replaced": {
			files: testrepo.Files{"p.yaml": testrepo.Pool("'TEAM_NAME-$size-#{zone}#-${POOL_NAME}'")},
			want:  []string{`note p.yaml:4: "TEAM_NAME" looks like a placeholder...`, "NodePool ${TEAM_NAME}-${size}-${zone}-${POOL_NAME} in p.yaml"},
		},
		"a mistake in capitals": {files: testrepo.Files{"p.yaml": testrepo.Pool("ON_DEMAND")}, want: []string{"NodePool ON_DEMAND in p.yaml"}},
		"input of other tools that parses": {
			files: testrepo.Files{"a.yaml": web + "sops:\n  version: 3\n", "b.yaml": testrepo.Pool("#@ data.values.name"), "c.yaml": testrepo.Pool("{name}")},
			want:  []string{"unread a.yaml:2: ...sops --decrypt a.yaml...", "unread b.yaml:2: ...ytt -f b.yaml...", "unread c.yaml:2: ..."},
		},
		"an example, a Makefile and generated types": {
			files: testrepo.Files{"Makefile": web, "imports/karpenter.sh.ts": web, "p.yaml.example": web},
			want:  []string{"unread Makefile:2: ...", "NodePool web in p.yaml.example, guessed"},
		},
		"a patch that nothing lists": {
			files: testrepo.Files{"dispatch.yaml": patch, "patches/a.yaml": patch, "weight-patch.yaml": patch},
			want:  []string{"NodePool other in dispatch.yaml", "NodePool other in patches/a.yaml, partial", "NodePool other in weight-patch.yaml, partial"},
		},
		"values for a chart from elsewhere": {
			files: testrepo.Files{"eksctl.yaml": "karpenter: {}\nnodePools:\n- system\n", "v.yaml": "karpenter:\n  nodePools:\n    web: {}\n"},
			want:  []string{"note v.yaml:2: this file has a pool's settings..."},
		},
		"a chart with further values": {
			files: testrepo.Files{"Chart.yaml": chartFile, "values-prod.yaml": "enabled: true", "templates/p.yaml": "{{ if .Values.enabled }}\n" + web + "{{ end }}"},
			want:  []string{"unread templates/p.yaml:3: ...(--values values-prod.yaml)...", "note values-prod.yaml:1: these values were not checked..."},
		},
		"further values for other templates": {
			files: testrepo.Files{"Chart.yaml": chartFile, "values-prod.yaml": "replicas: 2", "templates/p.yaml": web},
			want:  []string{"NodePool web in templates/p.yaml ..."},
		},
		"patches that Flux applies": {
			files: testrepo.Files{
				"a.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {patches: [{target: {kind: NodePool}}]}",
				"b.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {healthChecks: [{kind: NodePool}], patches: [{target: {kind: Job}}]}",
			},
			want: []string{"note a.yaml:2: the patches in this Kustomization were not applied...", "Kustomization  in a.yaml", "Kustomization  in b.yaml"},
		},
		"a template whose kind is a value": {
			files: testrepo.Files{
				"Chart.yaml": chartFile, "values.yaml": "kind: NodePool", "templates/b.yaml": testrepo.Pool("b"),
				"templates/a.yaml": strings.NewReplacer("NodePool", "{{ .Values.kind }}", "karpenter.sh/v1", `{{ print "karpenter.sh" }}/v1`).Replace(web + "  weight: 1\n  replicas: 1\n"),
			},
			want: []string{"NodePool web in templates/a.yaml ...", "NodePool b in templates/b.yaml ..."},
		},
		"Terraform variables": {
			files: testrepo.Files{
				"a/main.tf": "variable \"pool\" {}\nresource \"kubectl_manifest\" \"a\" { yaml_body = var.pool }", "a/prod.tfvars": "pool = <<E\n" + web + "E\n",
				"b/prod.tfvars": "pool = <<E\n" + web + "E\n",
			},
			want: []string{"NodePool web in a/main.tf from Terraform module a with prod.tfvars, guessed", "unread b/prod.tfvars:3: ..."},
		},
		"markers in a named file": {files: testrepo.Files{"p.yaml": testrepo.Pool("<TEAM>")}, paths: []string{"p.yaml"}, want: []string{`note p.yaml:4: "<TEAM>" looks like a placeholder...`, "NodePool ${TEAM} in p.yaml"}},
		"objects in a HelmRelease": {
			files: testrepo.Files{"r.yaml": "kind: HelmRelease\nspec:\n  values:\n    resources:\n    - " + indented(web, "      ")},
			want:  []string{"HelmRelease ...", "NodePool web in r.yaml from values in r.yaml, guessed, partial"},
		},
		"objects in a string of values": {
			files: testrepo.Files{"r.yaml": "values: |\n  extraObjects:\n  - " + indented(web, "    ")},
			want:  []string{"NodePool web in r.yaml from values in r.yaml, guessed, partial"},
		},
		"only the overlays are built": {
			files: testrepo.Files{"base/kustomization.yaml": "resources: [p.yaml]", "base/p.yaml": web, "dev/kustomization.yaml": "resources: [../base]", "prod/kustomization.yaml": "resources: [../base]"},
			want:  []string{"NodePool web in base/p.yaml from kustomization dev", "NodePool web in base/p.yaml from kustomization prod"},
		},
		"a base that is an environment too": {
			files:    testrepo.Files{"prod/kustomization.yaml": "resources: [p.yaml]", "prod/p.yaml": web, "dev/kustomization.yaml": "resources: [../prod]"},
			settings: tree.Settings{Environments: []config.Environment{{Name: "prod", Paths: []string{"prod"}}}},
			want:     []string{"NodePool web in prod/p.yaml from kustomization dev", "NodePool web in prod/p.yaml from kustomization prod"},
		},
		"a base that is listed with its overlay": {
			files:    testrepo.Files{"base/kustomization.yaml": "resources: [p.yaml]", "base/p.yaml": web, "dev/kustomization.yaml": "resources: [../base]"},
			settings: tree.Settings{Environments: []config.Environment{{Name: "dev", Paths: []string{"base", "dev"}}}},
			want:     []string{"NodePool web in base/p.yaml from kustomization dev"},
		},
		"files that Flux applies, and an overlay uses": {
			files: testrepo.Files{"prod/sync.yaml": flux + "{path: ./prod/}", "prod/pools/p.yaml": web, "dev/kustomization.yaml": "resources: [../prod/pools/p.yaml]"},
			want:  []string{"NodePool web in prod/pools/p.yaml from kustomization dev", "NodePool web in prod/pools/p.yaml"},
		},
		"a base that Argo CD applies": {
			files: testrepo.Files{
				"app.yaml":                "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: {source: {path: prod}}",
				"prod/kustomization.yaml": "resources: [p.yaml]", "prod/p.yaml": web, "dev/kustomization.yaml": "resources: [../prod]",
			},
			want: []string{"NodePool web in prod/p.yaml from kustomization prod", "NodePool web in prod/p.yaml from kustomization dev"},
		},
		"a base to which Flux adds what is no component": {
			files: testrepo.Files{
				"sync.yaml":               flux + "{path: ./base, components: [../dev]}",
				"base/kustomization.yaml": "resources: [p.yaml]", "base/p.yaml": web, "dev/kustomization.yaml": "resources: [../base]",
			},
			want: []string{
				"unbuilt sync.yaml:1: ...flux build kustomization...",
				"NodePool web in base/p.yaml from kustomization base", "NodePool web in base/p.yaml from kustomization dev",
			},
		},
		"a chart that Helmfile installs": {
			files: testrepo.Files{
				"c/Chart.yaml": chartFile, "c/templates/p.yaml": web,
				"helmfile.yaml.gotmpl": "releases:\n  - name: pools\n    chart: ./c\n", "other/helmfile.yaml": "releases:\n  - chart: ./c\n",
			},
			want: []string{`NodePool web in c/templates/p.yaml from Helm chart c as the Helmfile release "pools" installs it`},
		},
		"a pool beside a class that is a template": {
			files: testrepo.Files{"p.yaml": web + "---\napiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nspec: {role: {{ ROLE }}}\n"},
			want:  []string{"note p.yaml:13: the EC2NodeClass in this template was not checked...", "NodePool web in p.yaml, guessed"},
		},
		"a base outside the paths": {
			files: testrepo.Files{"base/kustomization.yaml": "resources: [p.yaml]", "base/p.yaml": web, "dev/kustomization.yaml": "resources: [../base]"},
			paths: []string{"dev/kustomization.yaml"},
			want:  []string{"NodePool web in base/p.yaml from kustomization dev"},
		},
		"a failed build": {
			files: testrepo.Files{"kustomization.yaml": "resources: [p.yaml, other.yaml]", "p.yaml": web, "other.yaml": "a: ["},
			want:  []string{"unbuilt kustomization.yaml:1: this kustomization does not build...", "NodePool web in p.yaml"},
		},
		"a kustomization that does not parse": {
			files: testrepo.Files{"kustomization.yaml": "resources: [", "p.yaml": web},
			want:  []string{"unbuilt kustomization.yaml:1: this kustomization does not build...", "NodePool web in p.yaml"},
		},
		"a pool beside a template": {files: testrepo.Files{"p.yaml": web + "---\nkind: Service\nspec: {{ .spec }}\n"}, want: []string{"NodePool web in p.yaml, guessed"}},
		"gaps that outlast a build": {
			files: testrepo.Files{"kustomization.yaml": "resources: [p.yaml, q.yaml]", "p.yaml": testrepo.Pool("__A__"), "q.yaml": testrepo.Pool("'{{ b }}'")},
			want:  []string{"unread q.yaml:2: the NodePool in this template...", `note p.yaml:4: "__A__" looks like a placeholder...`, "NodePool ${A} in p.yaml from kustomization ."},
		},
		"a template for Terraform": {files: testrepo.Files{"p.yaml": web + "      ${indent(6, extra)}\n  weight: 1\n"}, want: []string{"unread p.yaml:2: ..."}},
		"a failed build with patches": {
			files: testrepo.Files{"kustomization.yaml": "resources: [p.yaml]\npatches: [{path: q.yaml}]", "p.yaml": web, "q.yaml": patch},
			want:  []string{"unbuilt kustomization.yaml:1: ...", "NodePool web in p.yaml, guessed, partial", "NodePool other in q.yaml, partial"},
		},
		"a patch for a remote base": {
			files: testrepo.Files{"kustomization.yaml": "resources: ['https://127.0.0.1/base']\npatches: [{target: {kind: NodePool}, patch: '- {op: remove, path: /spec/weight}'}]"},
			want:  []string{"note kustomization.yaml:1: this kustomization was built without https://127.0.0.1/base..."},
		},
		"a chart that does not load": {
			files: testrepo.Files{"Chart.yaml": "name: [", "templates/p.yaml": templated},
			want:  []string{"unread templates/p.yaml:2: this file was not checked, since its chart cannot be rendered..."},
		},
		"a subchart": {
			files: testrepo.Files{"Chart.yaml": chartFile, "values.yaml": "pools: {name: web}", "charts/a/Chart.yaml": chartFile, "charts/a/templates/p.yaml": templated},
			want:  []string{"NodePool web in charts/a/templates/p.yaml from Helm chart ., guessed"},
		},
		"a chart in each environment": {
			files: testrepo.Files{"c/Chart.yaml": chartFile, "c/templates/p.yaml": templated, "dev.yaml": "name: a", "prod.yaml": "name: b"},
			settings: tree.Settings{Environments: []config.Environment{
				{Name: "dev", Paths: []string{"c"}, Values: []string{"dev.yaml"}},
				{Name: "prod", Paths: []string{"c*"}, Values: []string{"prod.yaml"}},
			}},
			want: []string{"NodePool a ... with dev.yaml", "NodePool b ... with prod.yaml"},
		},
		"values that no chart reads": {files: testrepo.Files{"v.yaml": "a: b"}, settings: tree.Settings{Values: []string{"v.yaml"}}, want: []string{"unread v.yaml:1: no chart ..."}},
		"a misspelt environment": {
			settings: tree.Settings{Environments: []config.Environment{{Name: "dev", Paths: []string{"dve"}}}},
			want:     []string{`unread ...the environment "dev" lists "dve"...`},
		},
		"Terraform": {
			files: testrepo.Files{"main.tf": `resource "kubectl_manifest" "a" { yaml_body = templatefile("p.tftpl", {name = "web"}) }`, "p.tftpl": testrepo.Pool("${name}")},
			want:  []string{"NodePool web in p.tftpl from Terraform module ."},
		},
		"another working folder": {files: testrepo.Files{"old/a/p.yaml": web, "old/b/p.yaml": web}, settings: tree.Settings{Dir: "old", Exclude: []string{"b/*"}}, want: []string{"NodePool web in old/a/p.yaml"}},
	} {
		t.Run(name, func(t *testing.T) {
			testrepo.Enter(t, c.files)
			testrepo.Expect(t, read(t, tree.Options{Paths: c.paths, Settings: c.settings}), c.want...)
		})
	}
}

func TestMarkersInStandardInputStay(t *testing.T) {
	options := tree.Options{Paths: []string{"-"}, Stdin: strings.NewReader(testrepo.Pool("<TEAM>"))}
	testrepo.Expect(t, read(t, options), "NodePool <TEAM> in ...")
}

func TestLinks(t *testing.T) {
	outside := t.TempDir()
	testrepo.Enter(t, testrepo.Files{"shared/p.txt": testrepo.Pool("web")})
	err := errors.Join(
		os.WriteFile(filepath.Join(outside, "p.yaml"), []byte(testrepo.Pool("outside")), 0o600),
		os.Symlink("nowhere", "dangling.yaml"),
		os.Symlink("shared/p.txt", "inside.yaml"),
		os.Symlink(".", "loop"),
		os.Symlink(outside, "folder"),
		os.Symlink(filepath.Join(outside, "p.yaml"), "outside.yaml"),
	)
	if err != nil {
		t.Fatal(err)
	}
	testrepo.Expect(t, read(t, tree.Options{}), "note folder:0: this link to a folder was not followed...", "unread outside.yaml:0: ...", "NodePool web in inside.yaml")
	testrepo.Expect(t, read(t, tree.Options{Paths: []string{"folder"}}), "NodePool outside in folder/p.yaml")
}
