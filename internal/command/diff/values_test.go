package diff_test

import (
	"strings"
	"testing"
)

// A weight may be at most 100.
const (
	sound, faulty = "50", "500"
	weightFault   = "schema-violation web in ..."
)

const weightPatch = `patches: [{target: {kind: NodePool}, patch: '[{"op": "replace", "path": "/spec/weight", "value": @@}]'}]`

func tfRelease(arguments string) string {
	return "resource \"helm_release\" \"pools\" {\nname = \"pools\"\nchart = \"${path.module}/c\"\n" + arguments + "\n}\n"
}

func helmfile(release string) string {
	return "releases:\n- {name: pools, chart: ./c, " + release + "}\n"
}

var (
	weightModule = "variable \"weight\" { default = 1 }\n" + resource("web", "", weighted("${var.weight}"))
	unit         = "terraform { source = \"../../m\" }\n"
)

// In each repository, the gap is the weight with which the pool reaches a cluster.
func TestTheValuesOfADeployerAreCertain(t *testing.T) {
	const parameter = `path: c, helm: {parameters: [{name: weight, value: "{{ weight }}"}]}`
	each(t, map[string]files{
		"Argo CD valueFiles":    with(chart, files{"app.yaml": argo("path: c, helm: {valueFiles: [../a.yaml, ../b.yaml]}"), "a.yaml": "weight: 700", "b.yaml": "weight: @@"}),
		"Argo CD optional file": with(chart, files{"app.yaml": argo("path: c, helm: {ignoreMissingValueFiles: true, valueFiles: [/a.yaml, absent.yaml]}"), "a.yaml": "weight: @@"}),
		"Argo CD values":        with(chart, files{"app.yaml": argo("path: c, helm: {valueFiles: [../a.yaml], values: 'weight: @@'}"), "a.yaml": "weight: 700"}),
		"Argo CD valuesObject":  with(chart, files{"app.yaml": argo("path: c, helm: {values: 'weight: 700', valuesObject: {weight: @@}}")}),
		"Argo CD parameters":    with(chart, files{"app.yaml": argo("path: c, helm: {valuesObject: {weight: 700}, parameters: [{name: weight, value: '@@'}]}")}),
		"Argo CD defaults":      with(chart, files{"app.yaml": argo("path: c"), "c/values.yaml": "weight: @@"}),
		"Argo CD $values": with(chart, files{
			"app.yaml": application("pools", "sources: [{path: c, helm: {valueFiles: [$values/envs/a.yaml]}}, {ref: values}]"), "envs/a.yaml": "weight: @@",
		}),
		"Argo CD patches": {"app.yaml": argo("path: k, kustomize: {" + weightPatch + "}"), "k/kustomization.yaml": "resources: [p.yaml]", "k/p.yaml": weighted("700")},

		"a list generator": with(chart, files{"set.yaml": applicationSet("{list: {elements: [{weight: '@@'}]}}", parameter)}),
		"a Git generator of directories": with(chart, files{
			"set.yaml":         applicationSet("{git: {directories: [{path: envs/*}, {path: envs/old, exclude: true}]}}", "path: c, helm: {valueFiles: ['/{{ path }}/v.yaml']}"),
			"envs/prod/v.yaml": "weight: @@", "envs/old/v.yaml": "weight: 700",
		}),
		"a Git generator of files": with(chart, files{
			"set.yaml":         applicationSet("{git: {files: [{path: envs/*/c.json}]}}", `path: c, helm: {values: "weight: {{ .pool.weight }}"}`),
			"envs/prod/c.json": `{"pool": {"weight": @@}}`, "envs/prod/other.json": `{"pool": {"weight": 700}}`,
		}),
		"a matrix": with(chart, files{
			"set.yaml":         applicationSet("{matrix: {generators: [{list: {elements: [{env: prod}]}}, {git: {files: [{path: 'envs/{{ env }}/c.yaml'}]}}]}}", parameter),
			"envs/prod/c.yaml": "weight: @@", "envs/dev/c.yaml": "weight: 700",
		}),

		"Flux patches":    {"sync.yaml": flux("path: ./k, " + weightPatch), "k/p.yaml": weighted("700")},
		"Flux substitute": {"sync.yaml": flux("path: ./k, postBuild: {substitute: {w: '@@'}}"), "k/p.yaml": weighted("${w}")},
		"Flux default":    {"sync.yaml": flux("path: ./k, postBuild: {substitute: {a: b}}"), "k/p.yaml": weighted("${w:=@@}")},
		"Flux substituteFrom": {
			"sync.yaml": flux("path: ./k, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}"), "k/p.yaml": weighted("${w}"),
			"vars.yaml": configMap("vars", "w: '@@'") + configMap("other", "w: '700'"),
		},
		"HelmRelease values":     with(chart, files{"r.yaml": helmRelease("valuesFrom: [{kind: ConfigMap, name: v}], values: {weight: @@}"), "v.yaml": configMap("v", "values.yaml: 'weight: 700'")}),
		"HelmRelease valuesFrom": with(chart, files{"r.yaml": helmRelease("valuesFrom: [{kind: ConfigMap, name: v}]"), "v.yaml": configMap("v", "values.yaml: 'weight: @@'")}),
		"HelmRelease targetPath": with(chart, files{
			"r.yaml": helmRelease("valuesFrom: [{kind: ConfigMap, name: v, valuesKey: w, targetPath: weight}]"), "v.yaml": configMap("v", "w: '@@'"),
		}),
		"HelmRelease and a patch": with(chart, files{
			"base/r.yaml": helmRelease("values: {weight: 700}"), "base/kustomization.yaml": "resources: [r.yaml]",
			"prod/kustomization.yaml": "resources: [../base]\n" + `patches: [{target: {name: pools}, patch: '[{"op": "replace", "path": "/spec/values/weight", "value": @@}]'}]`,
		}),
		"HelmRelease and a generator": with(chart, files{
			"k/r.yaml": helmRelease("valuesFrom: [{kind: ConfigMap, name: v}]"), "k/v.yaml": "weight: @@",
			"k/kustomization.yaml": "resources: [r.yaml]\nconfigMapGenerator: [{name: v, files: [values.yaml=v.yaml]}]\ngeneratorOptions: {disableNameSuffixHash: true}",
		}),
		"HelmRelease and a generator with a hash": with(chart, files{
			"k/r.yaml": helmRelease("valuesFrom: [{kind: ConfigMap, name: v}]"), "k/v.yaml": "weight: @@",
			"k/kustomization.yaml": "resources: [r.yaml]\nconfigMapGenerator: [{name: v, files: [values.yaml=v.yaml]}]\nconfigurations: [names.yaml]",
			"k/names.yaml":         "nameReference: [{kind: ConfigMap, version: v1, fieldSpecs: [{path: spec/valuesFrom/name, kind: HelmRelease}]}]",
		}),

		"Helmfile values": with(chart, files{"helmfile.yaml": helmfile("values: [a.yaml, {weight: @@}]"), "a.yaml": "weight: 700"}),
		"Helmfile set":    with(chart, files{"helmfile.yaml": helmfile("values: [{weight: 700}], set: [{name: weight, value: @@}]")}),
		"Helmfile environments": with(chart, files{
			"helmfile.yaml.gotmpl": "environments:\n  dev: {values: [{w: 2}]}\n  prod: {values: [prod.yaml]}\n---\n" + helmfile("values: [v.yaml.gotmpl]"),
			"prod.yaml":            "w: @@", "v.yaml.gotmpl": "weight: {{ .Values.w }}",
		}),
		"helmCharts valuesInline": with(chart, files{"kustomization.yaml": "helmGlobals: {chartHome: .}\nhelmCharts: [{name: c, valuesInline: {weight: @@}}]"}),
		"helmCharts valuesFile":   with(chart, files{"kustomization.yaml": "helmGlobals: {chartHome: .}\nhelmCharts: [{name: c, valuesFile: v.yaml}]", "v.yaml": "weight: @@"}),

		"helm_release values":     with(chart, files{"main.tf": tfRelease(`values = [yamlencode({ weight = 700 }), file("v.yaml")]`), "v.yaml": "weight: @@"}),
		"helm_release set blocks": with(chart, files{"main.tf": tfRelease("values = [\"weight: 700\"]\nset {\nname = \"weight\"\nvalue = @@\n}")}),
		"helm_release set list":   with(chart, files{"main.tf": tfRelease(`set = [{ name = "weight", value = "@@" }]`)}),
		"terraform.tfvars":        {"main.tf": weightModule, "terraform.tfvars": "weight = @@"},
		"auto.tfvars":             {"main.tf": weightModule, "terraform.tfvars": "weight = 700", "a.auto.tfvars.json": `{"weight": @@}`},
		"Terragrunt inputs":       {"m/main.tf": weightModule, "live/prod/terragrunt.hcl": unit + "locals { w = @@ }\ninputs = { weight = local.w }"},
		"Terragrunt include": {
			"m/main.tf": weightModule, "live/root.hcl": "inputs = { weight = @@ }",
			"live/prod/terragrunt.hcl": unit + `include "root" { path = find_in_parent_folders("root.hcl") }`,
		},
		"Terragrunt inputs over an include": {
			"m/main.tf": weightModule, "live/root.hcl": "inputs = { weight = 700 }",
			"live/prod/terragrunt.hcl": unit + "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\ninputs = { weight = @@ }",
		},

		"the text of a Terraform template": {"main.tf": "variable \"cpu\" {}\n" + resource("web", "", weighted(gap)+"  limits: {cpu: \"${var.cpu}\"}\n")},
	}, func(t *testing.T, content files) {
		good, bad := filled(content, sound), filled(content, faulty)
		expect(t, check(t, good, newest))
		expect(t, check(t, bad, newest), "error "+weightFault)
		expect(t, compare(t, good, bad, newest), "error "+weightFault)
		expect(t, compare(t, bad, good, newest))
	})
}

func TestWhatCannotBeWorkedOutIsNoError(t *testing.T) {
	faultyChart := with(chart, files{"c/values.yaml": "weight: 500"})
	type row struct {
		files files
		want  []string
	}
	assumed := []string{"warning " + weightFault}
	each(t, map[string]row{
		"a chart that nothing installs": {faultyChart, assumed},
		"a cluster generator": {files: with(faultyChart, files{
			"set.yaml": applicationSet("{clusters: {}}", `path: c, helm: {parameters: [{name: weight, value: "{{ metadata.labels.weight }}"}]}`),
		})},
		"a values file for each cluster": {with(faultyChart, files{"set.yaml": applicationSet("{clusters: {}}", "path: c, helm: {valueFiles: ['{{ name }}.yaml']}")}), assumed},
		"values from a Secret":           {with(faultyChart, files{"r.yaml": helmRelease("valuesFrom: [{kind: Secret, name: v}]")}), assumed},
		"variables from a Secret": {files: files{
			"sync.yaml": flux("path: ./k, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}"), "k/p.yaml": weighted("${w:=500}"),
		}},
		"a value from another resource": {files: with(faultyChart, files{"main.tf": tfRelease(`set = [{ name = "weight", value = aws_ssm_parameter.w.value }]`)})},
		"an input from another unit":    {files: files{"m/main.tf": weightModule, "live/prod/terragrunt.hcl": unit + "inputs = { weight = dependency.a.outputs.w }"}},
		"a file for -var-file":          {files{"main.tf": weightModule, "terraform.tfvars": "weight = 2", "prod.tfvars": "weight = 500"}, assumed},
		"an example of variables":       {files: files{"main.tf": weightModule, "terraform.tfvars": "weight = 2", "example.tfvars": "weight = 500"}},
		"a resource that is switched off": {files{
			"main.tf": "variable \"on\" {}\n" + resource("web", "count = var.on ? 1 : 0", weighted(faulty)), "terraform.tfvars": "on = false",
		}, []string{"... " + weightFault}},
	}, func(t *testing.T, c row) { expect(t, check(t, c.files, newest), c.want...) })
}

func TestAFaultInATemplatesOwnTextIsCertain(t *testing.T) {
	type row struct{ operator, severity string }
	each(t, map[string]row{
		"spelt out":      {"Within", "error"},
		"from a default": {"{{ .Values.operator }}", "warning"},
	}, func(t *testing.T, c row) {
		template := strings.Replace(pool("{{ .Values.name }}"), "operator: In", "operator: "+c.operator, 1)
		content := with(chart, files{"c/values.yaml": "{name: web, operator: Within}", "c/templates/p.yaml": template})
		expect(t, check(t, content, newest), c.severity+" schema-violation web in ...")
	})
}

func TestAnEditToValuesForAChartFromElsewhereIsNamed(t *testing.T) {
	t.Parallel()
	content := files{
		"app.yaml": application("pools", "sources: [{repoURL: example.com/charts, chart: pools, helm: {valueFiles: [$values/v.yaml]}}, {ref: values}]"),
		"v.yaml":   "karpenter:\n  nodePools:\n    web: {weight: @@}\n", "other.yaml": "replicas: 1",
	}
	before := filled(content, "1")
	expect(t, compare(t, before, filled(content, "2"), newest), "warning not-...v.yaml: ...")
	expect(t, compare(t, before, with(before, files{"other.yaml": "replicas: 2"}), newest))
}

func TestAWorkloadNeedsAPoolAtItsDestination(t *testing.T) {
	t.Parallel()
	content := files{
		"apps.yaml": application("pools", "source: {path: k}, destination: {name: east}") + application("shop", "source: {path: w}, destination: {name: @@}"),
		"k/p.yaml":  pool("web"),
		"w/d.yaml": object("apps/v1", "Deployment", "cart",
			"spec: {template: {spec: {containers: [{name: a}], nodeSelector: {karpenter.sh/nodepool: gpu}}}}"),
	}
	expect(t, check(t, filled(content, "east"), newest), "warning workload-no-pool cart in ...")
	expect(t, check(t, filled(content, "west"), newest))
}

func TestAChartsSchemaStopsItsInstall(t *testing.T) {
	t.Parallel()
	content := with(chart, files{
		"app.yaml":             argo("path: c, helm: {valuesObject: {weight: @@}}"),
		"c/values.schema.json": `{"type": "object", "properties": {"weight": {"type": "integer", "maximum": 10}}}`,
	})
	expect(t, check(t, filled(content, "10"), newest))
	expect(t, check(t, filled(content, "11"), newest), "...schema...")
}

func TestOneNameForTwoObjects(t *testing.T) {
	type row struct {
		files       files
		isDuplicate bool
	}
	twice := func(second, deployers string) files {
		return files{"k/a.yaml": weighted("1"), second: weighted("2"), "app.yaml": deployers}
	}
	to := func(folder, cluster string) string {
		return application(folder, "source: {path: "+folder+"}, destination: {name: "+cluster+"}")
	}
	each(t, map[string]row{
		"one folder":         {twice("k/b.yaml", argo("path: k")), true},
		"a subfolder":        {twice("k/sub/b.yaml", argo("path: k")), false},
		"recurse":            {twice("k/sub/b.yaml", argo("path: k, directory: {recurse: true}")), true},
		"excluded":           {twice("k/sub/b.yaml", argo("path: k, directory: {recurse: true, exclude: 'sub/*'}")), false},
		"another excluded":   {twice("k/sub/b.yaml", argo("path: k, directory: {recurse: true, exclude: 'other/*'}")), true},
		"included":           {twice("k/b.yaml", argo("path: k, directory: {include: '{a,b}.yaml'}")), true},
		"not included":       {twice("k/b.yaml", argo("path: k, directory: {include: '{a,c}.yaml'}")), false},
		"Flux recurses":      {twice("k/sub/b.yaml", flux("path: ./k")), true},
		"one destination":    {twice("l/b.yaml", to("k", "east")+to("l", "east")), true},
		"two destinations":   {twice("l/b.yaml", to("k", "east")+to("l", "west")), false},
		"Flux, two clusters": {twice("l/b.yaml", flux("path: ./k, kubeConfig: {secretRef: {name: east}}")+flux("path: ./l, kubeConfig: {secretRef: {name: west}}")), false},
		"a copy left aside":  {twice("l/b.yaml", to("k", "east")), false},
	}, func(t *testing.T, c row) {
		var want []string
		if c.isDuplicate {
			want = []string{"... duplicate-object web in ..."}
		}
		expect(t, check(t, c.files, newest), want...)
	})
}
