package cli

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

// In the files of a hiding place, these stand for its own secret and its own name.
const (
	secret = "THE-SECRET"
	own    = "THE-NAME"
)

// hidingPlaces maps a name to files that hold a secret, and that give a finding or a change close to it.
type hidingPlaces map[string]files

// canary is a valid label value, and short enough for a message to quote it whole.
func canary(place string) string { return "canary" + strings.ReplaceAll(place, "-", "") + "0" }

// wantNoLeak puts each place in a folder of one repository, so that one run of each command tries them all.
func wantNoLeak(t *testing.T, places hidingPlaces) {
	t.Parallel()
	repo := newRepository(t, files{"base.yaml": pool("base", amd64)})
	for place, contents := range places {
		fill := strings.NewReplacer(secret, canary(place), own, place)
		for name, content := range contents {
			repo.in(place).write(files{name: fill.Replace(content)})
		}
	}
	results := everyOutput(repo)
	for place := range places {
		t.Run(place, func(t *testing.T) {
			if !slices.ContainsFunc(results, func(r program.Result) bool { return strings.Contains(r.Output(), place+"/") }) {
				t.Error("no command says anything of these files, so they prove nothing")
			}
			explained := program.Run(t, repo.dir, "explain", "nodepool/"+place, place)
			wantNowhere(t, canary(place), append(results, explained))
		})
	}
}

func everyOutput(repo folder) []program.Result {
	results := []program.Result{repo.run("explain ."), repo.run("explain . -o json"), repo.run("fix --to aws/1.6.3 .")}
	for _, command := range []string{"check . --release aws/1.14.1", "diff --git HEAD --release aws/1.14.1", "preflight --from aws/1.7.1 --to aws/1.6.3 ."} {
		for _, format := range program.Formats() {
			result := repo.run(command + " -o " + format)
			if result.Status != 0 && result.Status != 1 {
				repo.t.Errorf("could not run: %s", result)
			}
			results = append(results, result)
		}
	}
	return results
}

// wantNowhere also looks for the secret in capitals and in base64.
func wantNowhere(t *testing.T, secret string, results []program.Result) {
	t.Helper()
	encoded := base64.RawStdEncoding.EncodeToString([]byte(secret))
	for _, result := range results {
		for line := range strings.Lines(result.Output()) {
			if strings.Contains(strings.ToLower(line), secret) || strings.Contains(line, encoded) {
				t.Errorf("%s shows: %.300s", strings.Join(result.Args, " "), strings.TrimSpace(line))
				break
			}
		}
	}
}

func TestExcerptsShowNoSecret(t *testing.T) {
	// An excerpt of a long line is cut, so the secret has to be near the fault.
	const jsonSecret = `{"data":{"a":"` + secret + `"},"apiVersion":"v1","kind":"Secret","metadata":{"name":"db"}}`
	faulty := jsonPool(own, "kubernetes.io/arch", "x86")
	wantNoLeak(t, hidingPlaces{
		"list": {"all.json": `{"apiVersion":"v1","kind":"List","items":[` + faulty + "," + jsonSecret + "]}\n"},
		"env": {"all.yaml": documents(pool(own, amd64), `apiVersion: apps/v1
kind: Deployment
metadata: {name: cart}
spec:
  template:
    spec: {nodeSelector: {karpenter.sh/nodepool: none}, containers: [{env: [{name: A, value: `+secret+`}], name: app}]}
`)},
		"release-values": {"release.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: pools}
spec:
  values: {extraObjects: [` + faulty + `], password: ` + secret + "}\n"},
		"user-data":          {"class.yaml": awsClass(own) + "  userData: |\n    apiVersion: node.eks.aws/v1alpha1\n    kind: NodeConfig\n    spec: " + secret + "\n"},
		"user-data-unindent": {"class.yaml": awsClass(own) + "  userData: |\n  #!/bin/bash\n  curl -u agent:" + secret + " -H \"accept: text/plain\" example.com\n"},
		"user-data-margin":   {"class.yaml": awsClass(own) + "  userData: |\n    #!/bin/bash\n    cat <<END\ntoken: " + secret + "\n"},
	})
}

func TestParsersShowNoSecret(t *testing.T) {
	withSecret := func(line string) files {
		return files{"all.yaml": documents(pool(own, amd64), "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  "+line+"\n")}
	}
	wantNoLeak(t, hidingPlaces{
		"alias":  withSecret("password: *" + secret),
		"colon":  withSecret("password: " + secret + ": x"),
		"tag":    withSecret("password: !!int " + secret),
		"as-key": withSecret("password: {[" + secret + "]: x}"),
		"broken-env": {"all.yaml": documents(pool(own, amd64),
			strings.Replace(deployment("cart", ""), "image: app", "env: [{name: A, value: @"+secret+"}]", 1))},
	})
}

func TestRenderersShowNoSecret(t *testing.T) {
	chart := func(values, template string) files {
		return files{"Chart.yaml": chartFile, "values.yaml": values, "templates/all.yaml": documents(pool(own, amd64), template)}
	}
	generator := func(literals string) files {
		return files{"pool.yaml": pool(own, x86), "kustomization.yaml": "resources: [pool.yaml]\nsecretGenerator: [{name: db, literals: [" + literals + "]}]\n"}
	}
	const secretTemplate = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n"
	wantNoLeak(t, hidingPlaces{
		"values-range":    chart("keys: "+secret, secretTemplate+"{{- range .Values.keys }}\n  a: {{ . }}\n{{- end }}\n"),
		"values-fail":     chart("key: "+secret, "{{ fail .Values.key }}\n"),
		"values-syntax":   chart("key: *"+secret, ""),
		"values-rendered": chart("key: '*"+secret+"'", secretTemplate+"  a: {{ .Values.key }}\n"),
		"values-script":   chart("script: export TOKEN="+secret, awsClass(own)+"  userData: |\n{{- range .Values.script }}\n    {{ . }}\n{{- end }}\n"),
		"literal-no-key":  generator(secret),
		"literal-alias":   generator("*" + secret),
	})
}

func TestTerraformShowsNoSensitiveValue(t *testing.T) {
	const variable = "variable \"token\" {\n  type      = string\n  sensitive = true\n}\n"
	module := func(yaml string) files {
		return files{"main.tf": variable + terraformManifest(yaml), "terraform.tfvars": `token = "` + secret + `"`}
	}
	asArch := func(expression string) string {
		return pool(own, strings.Replace(x86, "x86", `"${`+expression+`}"`, 1))
	}
	// Each place also has a fault that rests on no secret, or else it might rightly get no finding.
	withFault := func(contents files) files {
		contents["plain.yaml"] = pool(own+"-plain", x86)
		return contents
	}
	body := fmt.Sprintf("%q", jsonPool(own, "kubernetes.io/arch", secret))
	const output = `{"format_version":"1.2","terraform_version":"1.9.0",`
	const resource = `"address":"kubectl_manifest.pool","mode":"managed","type":"kubectl_manifest",`
	wantNoLeak(t, hidingPlaces{
		"value":    withFault(module(asArch("var.token"))),
		"label":    withFault(module(labelledPool(own, `example.com/licence: "${var.token}=="`, amd64))),
		"name":     withFault(module(pool("${var.token}", x86))),
		"upper":    withFault(module(asArch("upper(var.token)"))),
		"encoded":  withFault(module(asArch("base64encode(var.token)"))),
		"decoded":  withFault(module(asArch(`jsondecode(jsonencode({ a = var.token })).a`))),
		"function": withFault(files{"main.tf": "locals {\n  token = sensitive(\"" + secret + "\")\n}\n" + terraformManifest(asArch("local.token"))}),
		"plan": withFault(files{"plan.json": output + `"resource_changes":[{"address":"kubernetes_manifest.pool","mode":"managed","type":"kubernetes_manifest",` +
			`"change":{"after":{"manifest":` + jsonPool(own, "kubernetes.io/arch", secret) + `},` +
			`"after_sensitive":{"manifest":{"spec":{"template":{"spec":{"requirements":[{"values":[true]}]}}}}}}}]}`}),
		"plan-body": withFault(files{"plan.json": output + `"variables":{"token":{"value":"` + secret + `"}},` +
			`"configuration":{"root_module":{"variables":{"token":{"sensitive":true}}}},` +
			`"resource_changes":[{` + resource + `"change":{"after":{"yaml_body":` + body + `},"after_sensitive":{"yaml_body":true}}}]}`}),
		"state": withFault(files{"state.json": output + `"values":{"root_module":{"resources":[{` + resource +
			`"values":{"yaml_body":` + body + `},"sensitive_values":{"yaml_body":true}}]}}}`}),
	})
}

func TestFixShowsNoSecretAroundItsChange(t *testing.T) {
	const specFirst = "spec: {template: {spec: {nodeClassRef: " + awsClassRef + ", requirements: [" + noFlex + "]}}}\n" +
		"apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: " + own + "}\n"
	const flowSecret = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": "` + secret + `"}}`
	wantNoLeak(t, hidingPlaces{
		"secret-below":    {"all.yaml": documents(pool(own, noFlex), "stringData: {password: "+secret+"}\napiVersion: v1\nkind: Secret\nmetadata: {name: db}\n")},
		"user-data-above": {"all.yaml": documents(awsClass("main")+"  userData: |\n    export TOKEN="+secret+"\n", specFirst)},
		"same-line":       {"all.json": `{"apiVersion":"v1","kind":"List","items":[` + flowSecret + "," + jsonPool(own, flexKey, "false") + "]}\n"},
	})
}

func TestWhatIsNoSecretIsStillShown(t *testing.T) {
	t.Parallel()
	f := newFolder(t, files{
		"plain/pool.yaml":     pool("web", x86),
		"tf/main.tf":          "variable \"arch\" {}\n" + terraformManifest(pool("web", strings.Replace(x86, "x86", "${var.arch}", 1))),
		"tf/terraform.tfvars": `arch = "sparc"`,
	})
	wantShown(t, f.run("check plain"), x86)
	wantShown(t, f.run("check tf"), "sparc")
}
