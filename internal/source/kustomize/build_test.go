package kustomize_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/kustomize"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
	"github.com/plumbline-k8s/plumbline/internal/testing/testrepo"
)

const webPool = "NodePool web in base/pool.yaml from kustomization prod"

// build builds an overlay on a base with one pool.
func build(t *testing.T, overlay string, files testrepo.Files) (kustomize.Result, error) {
	t.Helper()
	all := testrepo.Files{"base/kustomization.yaml": "resources: [pool.yaml]", "base/pool.yaml": testrepo.Pool("web"), "prod/kustomization.yaml": overlay}
	maps.Copy(all, files)
	repo := testrepo.Open(t, all)
	defer func() { _ = repo.Close() }()
	set := kustomize.NewSet(repo)
	process := &worker.Process{Limits: worker.DefaultLimits()}
	defer process.Close()
	return set.Build(t.Context(), process, set.At("prod"), &manifest.Rendering{Tool: manifest.Kustomize, Folder: repo.Path("prod")})
}

func describe(result kustomize.Result, err error) []string {
	if err != nil {
		return []string{"fails: " + strings.Join(strings.Fields(err.Error()), " ")}
	}
	lines := testrepo.DescribeOutput(result.Output)
	for _, omission := range result.Omissions {
		lines = append(lines, omission.Error())
	}
	return lines
}

func TestBuild(t *testing.T) {
	const base = "resources: [../base]\n"
	for name, c := range map[string]struct {
		overlay string
		files   testrepo.Files
		want    []string
	}{
		"prefix":                {overlay: base + "namePrefix: prod-", want: []string{"NodePool prod-web in base/pool.yaml from kustomization prod"}},
		"deprecated fields":     {overlay: "bases: [../base]\ncommonLabels: {a: b}", want: []string{webPool}},
		"absent secret":         {overlay: base + "secretGenerator: [{name: s, envs: [.env], files: [key=key.pem]}]", want: []string{webPool}},
		"helmCharts":            {overlay: base + "helmCharts: [{name: x}]", want: []string{webPool, "prod/kustomization.yaml:1: ...without helmCharts..."}},
		"out of the repository": {overlay: "resources: [../base, ../../other]", want: []string{webPool, "...without ../../other..."}},
		"plugin": {
			overlay: base + "transformers: [t.yaml]",
			files:   testrepo.Files{"prod/t.yaml": "apiVersion: example.com/v1\nkind: Run\nmetadata: {name: t}"},
			want:    []string{webPool + ", guessed, partial", "...without a transformer..."},
		},
		"built-in transformer": {
			overlay: base + "transformers: [t.yaml]",
			files:   testrepo.Files{"prod/t.yaml": "apiVersion: builtin\nkind: SuffixTransformer\nmetadata: {name: t}\nsuffix: -x\nfieldSpecs: [{path: metadata/name}]"},
			want:    []string{"NodePool web-x in base/pool.yaml from kustomization prod"},
		},
		"misspelt key":           {overlay: base + "patchs: []", want: []string{"fails: in prod/kustomization.yaml, ...patchs"}},
		"cycle":                  {overlay: base, files: testrepo.Files{"base/kustomization.yaml": "resources: [../prod]"}, want: []string{"fails: it includes itself"}},
		"a file that is missing": {overlay: "resources: [../base, gpu.yaml]", want: []string{"fails: prod/kustomization.yaml lists gpu.yaml, which the repository does not have"}},
	} {
		t.Run(name, func(t *testing.T) { testrepo.Expect(t, describe(build(t, c.overlay, c.files)), c.want...) })
	}
}

func TestNothingIsDownloaded(t *testing.T) {
	for name, field := range map[string]string{
		"resources":             "resources: [../base, URL]",
		"components":            "components: [URL]",
		"patches":               "patches: [{path: URL}]",
		"patchesStrategicMerge": "patchesStrategicMerge: [URL]",
		"patchesJson6902":       "patchesJson6902: [{path: URL, target: {name: web}}]",
		"replacements":          "replacements: [{path: URL}]",
		"crds":                  "crds: [URL]",
		"configurations":        "configurations: [URL]",
		"openapi":               "openapi: {path: URL}",
		"configMapGenerator":    "configMapGenerator: [{name: a, files: [URL], envs: [URL], env: URL}]",
		"generators":            "generators: [URL]",
		"validators":            "validators: [URL]",
		"transformers":          `transformers: [URL, "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: URL}"]`,
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
			defer server.Close()
			// A file at the path that the URL also spells gets it past any test for existence.
			decoy := "prod/" + strings.Replace(server.URL, "//", "/", 1) + "/x.yaml"
			overlay := "bases: [../base]\n" + strings.ReplaceAll(field, "URL", "'"+server.URL+"/x.yaml'")
			_, _ = build(t, overlay, testrepo.Files{decoy: ""})
		})
	}
}

func TestFieldsAreFoundWhereTheyAreSet(t *testing.T) {
	const overlay = `resources: [../base]
patches:
- path: limits.yaml
- target: {kind: NodePool}
  patch: |
    - op: add
      path: /spec/weight
      value: 5
`
	const limitsPatch = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec:\n  limits: {cpu: 4}\n"
	result, err := build(t, overlay, testrepo.Files{"prod/limits.yaml": limitsPatch})
	if err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string]string{
		"spec.template.spec.requirements[0]": "base/pool.yaml:10",
		"spec.limits[cpu]":                   "prod/limits.yaml:5",
		"spec.weight":                        "prod/kustomization.yaml:7",
		"spec.disruption":                    "base/pool.yaml:5",
	} {
		at := result.Documents[0].Locate(field)
		if got := fmt.Sprintf("%s:%d", at.File, at.Line); got != want {
			t.Errorf("%s is at %s, want %s", field, got, want)
		}
	}
}
