package diff_test

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

var (
	removed   = []string{"warning pool-removed gpu in ..."}
	recreated = []string{"warning ... gpu in ...deletes and creates it..."}
)

func TestRemoval(t *testing.T) {
	type row struct {
		before, edits files
		want          []string
	}
	gpu := pool("gpu")
	folder := func(deployer, gpu string) files {
		return files{"app.yaml": deployer, "k/web.yaml": pool("web"), "k/gpu.yaml": gpu}
	}
	moveTo := func(name, gpu string) files { return files{"k/gpu.yaml": gone, name: gpu} }
	listed := files{"k/kustomization.yaml": "resources: [web.yaml, gpu.yaml]", "k/web.yaml": pool("web"), "k/gpu.yaml": gpu}
	overlay := files{
		"base/kustomization.yaml": "resources: [gpu.yaml]", "base/gpu.yaml": gpu,
		"prod/kustomization.yaml": "resources: [web.yaml, ../base]", "prod/web.yaml": pool("web"),
	}
	unpruned := annotated(gpu, "argocd.argoproj.io/sync-options: Prune=false")
	forced := annotated(gpu, "argocd.argoproj.io/sync-options: 'Force=true,Replace=true'")
	replaced := annotated(gpu, "argocd.argoproj.io/sync-options: Replace=true")
	disabled := annotated(gpu, "kustomize.toolkit.fluxcd.io/prune: disabled")
	const limit = "  limits: {cpu: 100}\n"
	switchable := func(gpu string) files {
		return with(chart, files{"c/templates/gpu.yaml": "{{ if .Values.gpu }}\n" + gpu + "{{ end }}", "app.yaml": helmRelease("values: {gpu: true}")})
	}
	generated := func(elements string) files {
		set := applicationSet("{list: {elements: ["+elements+"]}}", "path: '{{ name }}'")
		return files{"set.yaml": strings.Replace(set, "    metadata: {name: pools}", "    metadata: {name: '{{ name }}'}", 1), "web/p.yaml": pool("web"), "gpu/p.yaml": gpu}
	}
	released := func(isInstalled string) files {
		return with(chart, files{
			"g/Chart.yaml": chartFile, "g/templates/p.yaml": gpu,
			"helmfile.yaml": helmfile("") + "- {name: gpu, chart: ./g, installed: " + isInstalled + "}",
		})
	}
	off := files{"app.yaml": helmRelease("values: {gpu: false}")}
	terraform := func(text string) files { return files{"web.tf": resource("web", "", pool("web")), "gpu.tf": text} }
	edit := func(text string) files { return files{"gpu.tf": text} }
	forEach := func(names string) string { return resource("p", "for_each = toset(["+names+"])", pool("${each.key}")) }
	moved := func(from, to string) string { return "moved {\nfrom = " + from + "\nto = " + to + "\n}\n" }
	forgotten := func(from, destroy string) string {
		return "removed {\nfrom = " + from + "\nlifecycle { destroy = " + destroy + " }\n}\n"
	}
	plain := resource("gpu", "", gpu)
	called := with(terraform(`module "a" { source = "./m" }`), files{"m/main.tf": plain})
	const callB = "module \"b\" { source = \"./m\" }\n"

	each(t, map[string]row{
		"a line leaves resources":     {listed, files{"k/kustomization.yaml": "resources: [web.yaml]"}, removed},
		"resources in another order":  {listed, files{"k/kustomization.yaml": "resources: [gpu.yaml, web.yaml]"}, nil},
		"an overlay drops its base":   {overlay, files{"prod/kustomization.yaml": "resources: [web.yaml]"}, removed},
		"an overlay takes the object": {overlay, files{"prod/kustomization.yaml": "resources: [web.yaml, gpu.yaml]", "prod/gpu.yaml": gpu}, nil},
		"an overlay goes, and its base stays": {
			with(overlay, files{"prod/kustomization.yaml": "resources: [../base]", "prod/web.yaml": gone}), files{"prod/kustomization.yaml": gone}, nil,
		},
		"a base gains an overlay": {with(overlay, files{"prod/kustomization.yaml": "resources: [web.yaml]"}), overlay, nil},

		"out of Argo CD's path":       {folder(argo("path: k"), gpu), moveTo("archive/gpu.yaml", gpu), removed},
		"renamed in Argo CD's path":   {folder(argo("path: k"), gpu), moveTo("k/big.yaml", gpu), nil},
		"into a subfolder":            {folder(argo("path: k"), gpu), moveTo("k/sub/gpu.yaml", gpu), removed},
		"into a subfolder, recursing": {folder(argo("path: k, directory: {recurse: true}"), gpu), moveTo("k/sub/gpu.yaml", gpu), nil},
		"excluded":                    {folder(argo("path: k"), gpu), files{"app.yaml": argo("path: k, directory: {exclude: gpu.yaml}")}, removed},
		"no longer included":          {folder(argo("path: k"), gpu), files{"app.yaml": argo("path: k, directory: {include: 'w*'}")}, removed},
		"still included":              {folder(argo("path: k"), gpu), files{"app.yaml": argo("path: k, directory: {include: '*.yaml'}")}, nil},
		"Prune=false":                 {folder(argo("path: k"), unpruned), moveTo("archive/gpu.yaml", unpruned), nil},
		"Force and Replace":           {folder(argo("path: k"), forced), files{"k/gpu.yaml": forced + limit}, recreated},
		"Force and Replace, no edit":  {folder(argo("path: k"), forced), files{"k/web.yaml": pool("web") + limit}, nil},
		"Replace alone":               {folder(argo("path: k"), replaced), files{"k/gpu.yaml": replaced + limit}, nil},

		"out of Flux's path": {folder(flux("path: ./k, prune: true"), gpu), moveTo("archive/gpu.yaml", gpu), removed},
		"prune: false":       {folder(flux("path: ./k, prune: false"), gpu), moveTo("archive/gpu.yaml", gpu), nil},
		"prune: disabled":    {folder(flux("path: ./k, prune: true"), disabled), moveTo("archive/gpu.yaml", disabled), nil},
		"the Kustomization goes": {
			files{"app.yaml": flux("path: ./k, prune: true"), "k/gpu.yaml": gpu, "web.yaml": argo("path: w"), "w/web.yaml": pool("web")}, files{"app.yaml": gone}, removed,
		},
		"a Kustomization that does not prune goes": {
			files{"app.yaml": flux("path: ./k, prune: false"), "k/gpu.yaml": gpu, "web.yaml": argo("path: w"), "w/web.yaml": pool("web")}, files{"app.yaml": gone}, nil,
		},

		"a generator loses an element":   {generated("{name: web}, {name: gpu}"), generated("{name: web}"), removed},
		"elements in another order":      {generated("{name: web}, {name: gpu}"), generated("{name: gpu}, {name: web}"), nil},
		"Helmfile no longer installs it": {released("true"), released("false"), removed},
		"Helmfile no longer lists it":    {released("true"), files{"helmfile.yaml": helmfile("")}, nil},

		"values switch it off":  {switchable(gpu), off, removed},
		"resource-policy: keep": {switchable(annotated(gpu, "helm.sh/resource-policy: keep")), off, nil},

		"count loses it":                 {terraform(resource("gpu", "count = 1", gpu)), edit(resource("gpu", "count = 0", gpu)), removed},
		"for_each loses it":              {terraform(forEach(`"gpu", "arm"`)), edit(forEach(`"arm"`)), removed},
		"for_each in another order":      {terraform(forEach(`"gpu", "arm"`)), edit(forEach(`"arm", "gpu"`)), nil},
		"its module call goes":           {called, edit(""), removed},
		"its module call is renamed":     {called, edit(callB), recreated},
		"its module call is moved":       {called, edit(callB + moved("module.a", "module.b")), nil},
		"another address":                {terraform(plain), edit(resource("big", "", gpu)), recreated},
		"another file":                   {terraform(plain), files{"gpu.tf": gone, "big.tf": plain}, nil},
		"moved":                          {terraform(plain), edit(resource("big", "", gpu) + moved("kubectl_manifest.gpu", "kubectl_manifest.big")), nil},
		"another is moved":               {terraform(plain), edit(resource("big", "", gpu) + moved("kubectl_manifest.gp", "kubectl_manifest.big")), recreated},
		"moved into for_each":            {terraform(plain), edit(forEach(`"gpu"`) + moved("kubectl_manifest.gpu", `kubectl_manifest.p["gpu"]`)), nil},
		"count is added":                 {terraform(plain), edit(resource("gpu", "count = 1", gpu)), nil}, // Terraform moves it to [0] by itself
		"removed, and not destroyed":     {terraform(plain), edit(forgotten("kubectl_manifest.gpu", "false")), nil},
		"removed, and destroyed":         {terraform(plain), edit(forgotten("kubectl_manifest.gpu", "true")), removed},
		"a module that is not destroyed": {called, edit(forgotten("module.a", "false")), nil},
		"removed in another root module": {terraform(plain), files{"gpu.tf": gone, "other/main.tf": resource("arm", "", pool("arm")) + forgotten("kubectl_manifest.gpu", "false")}, removed},
	}, func(t *testing.T, c row) { expect(t, compare(t, c.before, with(c.before, c.edits), newest), c.want...) })
}

func TestAPlanIsAChange(t *testing.T) {
	type row struct {
		actions []string
		stays   bool
		want    []string
	}
	each(t, map[string]row{
		"delete":         {[]string{"delete"}, false, removed},
		"replace":        {[]string{"delete", "create"}, true, recreated},
		"create, delete": {[]string{"create", "delete"}, true, recreated},
		"forget":         {[]string{"forget"}, false, nil},
		"no-op":          {[]string{"no-op"}, true, nil},
	}, func(t *testing.T, c row) {
		change := func(name string, actions []string, stays bool) map[string]any {
			written, err := yaml.YAMLToJSON([]byte(pool(name)))
			must(t, err)
			state := map[string]any{"manifest": json.RawMessage(written)}
			change := map[string]any{"actions": actions, "before": state, "after": nil}
			if stays {
				change["after"] = state
			}
			return map[string]any{"address": "kubernetes_manifest." + name, "mode": "managed", "type": "kubernetes_manifest", "name": name, "change": change}
		}
		plan, err := json.Marshal(map[string]any{
			"applyable": true, "format_version": "1.2", "terraform_version": "1.11.4",
			"resource_changes": []any{change("web", []string{"no-op"}, true), change("gpu", c.actions, c.stays)},
		})
		must(t, err)
		expect(t, check(t, files{"plan.json": string(plan)}, "plan.json", newest), c.want...)
	})
}
