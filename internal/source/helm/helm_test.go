package helm_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/source/helm"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
	"github.com/plumbline-k8s/plumbline/internal/testing/testrepo"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

const (
	chartFile = "apiVersion: v2\nname: pools\nversion: 0.1.0\n"
	webPool   = "NodePool web in c/templates/pool.yaml from Helm chart c, guessed"
)

func open(t *testing.T, files testrepo.Files) *manifest.Repository {
	t.Helper()
	all := testrepo.Files{"c/Chart.yaml": chartFile, "c/values.yaml": "name: web\n", "c/templates/pool.yaml": testrepo.Pool("{{ .Values.name }}")}
	maps.Copy(all, files)
	return testrepo.Open(t, all)
}

func render(t *testing.T, repo *manifest.Repository, options helm.Options) manifest.Output {
	t.Helper()
	process := &worker.Process{Limits: worker.DefaultLimits()}
	defer process.Close()
	out, err := helm.Render(t.Context(), process, repo, "c", options)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestRender(t *testing.T) {
	const needsCommon = chartFile + "dependencies: [{name: common, version: 1.0.0, repository: 'oci://127.0.0.1/charts'}]\n"
	for name, c := range map[string]struct {
		files  testrepo.Files
		values string
		want   []string
	}{
		"defaults are a guess":     {want: []string{webPool}},
		"given values are certain": {values: "name: api", want: []string{"NodePool api in c/templates/pool.yaml from Helm chart c with prod.yaml"}},
		"another chart's values":   {values: "replicas: 3", want: []string{webPool}},
		"unrelated templates fail": {
			files: testrepo.Files{"c/templates/a.yaml": `{{ fail "no" }}`, "c/templates/b.yaml": "{{ if }}", "c/templates/c.yaml": "a: [", "c/templates/d.yaml": "{{ nosuch }}"},
			want:  []string{webPool, "unbuilt c/templates/b.yaml:1: this template does not parse, so Helm installs none of the chart..."},
		},
		"the pool's template fails": {
			files: testrepo.Files{"c/templates/pool.yaml": testrepo.Pool("{{ .Values.a.b }}")},
			want:  []string{"unread c/templates/pool.yaml:4: this file's NodePool was not checked, since the chart fails with its default values: it reads .b of a value that is not set... | plumbline check -"},
		},
		"switched off": {
			files: testrepo.Files{"c/templates/pool.yaml": "{{ if .Values.on }}\n" + testrepo.Pool("web") + "{{ end }}"},
			want:  []string{"unread c/templates/pool.yaml:3: the chart renders no NodePool from this file with its default values...helm template c -f FILE | plumbline check -"},
		},
		"missing dependency": {
			files: testrepo.Files{"c/Chart.yaml": needsCommon, "c/templates/pool.yaml": testrepo.Pool("web\n  labels:\n    team: a\n    {{- include \"common.labels\" . | nindent 4 }}")},
			want:  []string{webPool, "note c/Chart.yaml:1: this chart was rendered without common..."},
		},
		"dependency in the repository, under two names": {
			files: testrepo.Files{
				"c/Chart.yaml":            chartFile + "dependencies:\n- {name: sub, alias: a, version: 1.0.0, repository: 'file://../sub'}\n- {name: sub, alias: b, version: 1.0.0, repository: 'file://../sub'}\n",
				"c/values.yaml":           "name: web\na: {name: one}\nb: {name: two}\n",
				"sub/Chart.yaml":          "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
				"sub/templates/pool.yaml": testrepo.Pool("{{ .Values.name }}"),
			},
			want: []string{"NodePool one in sub/templates/pool.yaml...", "NodePool two in sub/templates/pool.yaml...", webPool},
		},
		"objects in the values": {
			files: testrepo.Files{
				"c/values.yaml":         "extraObjects:\n- " + strings.ReplaceAll(testrepo.Pool("web"), "\n", "\n  "),
				"c/templates/pool.yaml": "{{- range .Values.extraObjects }}\n---\n{{ toYaml . }}\n{{- end }}",
			},
			want: []string{"NodePool web in c/values.yaml from Helm chart c, guessed"},
		},
		"lookup makes given values a guess": {
			files:  testrepo.Files{"c/templates/pool.yaml": testrepo.Pool(`{{ .Values.name }}{{ len (lookup "v1" "Node" "" "") }}`)},
			values: "name: api",
			want:   []string{"NodePool api0 in ..., guessed"},
		},
		"what only an install knows is unknown": {
			files: testrepo.Files{"c/templates/pool.yaml": testrepo.Pool(`{{ required "set it" .Values.cluster }}-{{ getHostByName "localhost" }}`)},
			want:  []string{"NodePool ${required}-${getHostByName} in ..."},
		},
		"a blank default is unknown": {files: testrepo.Files{"c/values.yaml": `name: ""`}, want: []string{"NodePool ${value} in ..."}},
		"another template fails with the user's values": {
			files:  testrepo.Files{"c/templates/a.yaml": "\n" + `{{ fail "name a region" }}`},
			values: "name: api",
			want:   []string{"NodePool api in ...", `unbuilt c/templates/a.yaml:2: the chart fails with prod.yaml, so Helm installs none of it: it says "name a region"...`},
		},
		"a complaint that holds a value": {
			files:  testrepo.Files{"c/templates/a.yaml": `{{ required (printf "no key for %s" .Values.name) .Values.key }}`},
			values: "name: api",
			want:   []string{"NodePool api in ...", "unbuilt c/Chart.yaml:1: ...it finds fault with the values..."},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var options helm.Options
			if c.values != "" {
				values, err := helm.ParseValues("prod.yaml", []byte(c.values))
				if err != nil {
					t.Fatal(err)
				}
				options.Values = append(options.Values, values)
			}
			testrepo.Expect(t, testrepo.DescribeOutput(render(t, open(t, c.files), options)), c.want...)
		})
	}
}

func TestCapabilitiesFollowTheRelease(t *testing.T) {
	const name = `p-{{ .Capabilities.APIVersions.Has "karpenter.sh/v1" }}-{{ .Capabilities.APIVersions.Has "karpenter.sh/v1alpha1/NodeOverlay" }}`
	repo := open(t, testrepo.Files{"c/templates/pool.yaml": testrepo.Pool(name)})
	testrepo.Expect(t, testrepo.DescribeOutput(render(t, repo, helm.Options{})), "NodePool p-true-true ...")
	old, err := release.Parse("aws/1.1.0")
	if err != nil {
		t.Fatal(err)
	}
	testrepo.Expect(t, testrepo.DescribeOutput(render(t, repo, helm.Options{Release: old})), "NodePool p-true-false ...")
}

func TestFieldsAreFoundInTheTemplate(t *testing.T) {
	template := "{{/* pools */}}\n" + testrepo.Pool("{{ .Values.name }}") + "  limits:\n    {{- toYaml (dict \"cpu\" 1) | nindent 4 }}\n  weight: {{ add 1 2 }}\n"
	doc := render(t, open(t, testrepo.Files{"c/templates/pool.yaml": template}), helm.Options{}).Documents[0]
	for field, want := range map[string]int{"metadata.name": 5, "spec.template.spec.requirements[0]": 11, "spec.limits[cpu]": 12, "spec.weight": 14} {
		if got := doc.Locate(field).Line; got != want {
			t.Errorf("%s is on line %d, want %d", field, got, want)
		}
	}
}

func TestEndlessTemplatesAreStopped(t *testing.T) {
	for name, template := range map[string]string{
		"one huge call": `{{ repeat 99999999999 "x" }}`,
		"loop":          "{{ range 99999999999 }}{{ end }}",
		"recursion":     `{{ define "a" }}{{ if lt . 60 }}{{ template "a" (add1 .) }}{{ template "a" (add1 .) }}{{ end }}{{ end }}{{ template "a" 0 }}`,
	} {
		t.Run(name, func(t *testing.T) {
			repo := open(t, testrepo.Files{"c/templates/a.yaml": template})
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			_, err := helm.Render(ctx, &worker.Process{Limits: worker.DefaultLimits()}, repo, "c", helm.Options{})
			if !errors.Is(err, worker.ErrStopped) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestLinksOutOfTheRepositoryAreNotRead(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(outside, []byte("leaked"), 0o600); err != nil {
		t.Fatal(err)
	}
	repo := open(t, testrepo.Files{"c/inside": "in", "c/templates/pool.yaml": testrepo.Pool(`p-{{ .Files.Get "out" }}-{{ .Files.Get "in" }}`)})
	if err := errors.Join(os.Symlink(outside, "c/out"), os.Symlink("inside", "c/in")); err != nil {
		t.Fatal(err)
	}
	testrepo.Expect(t, testrepo.DescribeOutput(render(t, repo, helm.Options{})), "NodePool p--in in ...")
}
