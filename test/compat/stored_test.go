//go:build compat

package compat

import (
	"net/http"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// TestFilesAndExitStatuses runs each stored file beside a case without it, to show that the file is what makes the difference.
func TestFilesAndExitStatuses(t *testing.T) {
	for _, c := range []struct {
		name, command string
		status        int
		want, never   string
	}{
		{name: "errors found", command: "check faults.yaml", status: 1, want: "[requirement-conflict]"},
		{name: "cannot run", command: "check absent.yaml", status: 2, want: "absent.yaml"},
		{name: "a note passes under strict", command: "check --strict random.yaml", status: 0, want: "[random-label]"},
		{name: "a warning fails under strict", command: "check --strict --catalog catalog.yaml large.yaml", status: 1, want: "[no-instance-type]"},
		{name: "config raises a rule", command: "check --config config.yaml random.yaml", status: 1, want: "[random-label]"},
		{name: "config turns a rule off", command: "check --config config.yaml faults.yaml", status: 0, never: "[requirement-conflict]"},
		{name: "config names the target", command: "fix --config config.yaml strippable.yaml", status: 0, want: "aws/1.8.6"},
		{name: "the built-in catalog", command: "check large.yaml", status: 0, never: "[no-instance-type]"},
		{name: "config names a catalog", command: "check --config config.yaml large.yaml", status: 0, want: "[no-instance-type]"},
		{name: "config excludes a file", command: "check --config environments.yaml faults.yaml random.yaml", status: 0, never: "[requirement-conflict]"},
		{name: "config gives an environment its release", command: "check --config environments.yaml strippable.yaml", status: 1, want: "aws/1.8.6"},
		{name: "the newest release without it", command: "check strippable.yaml", status: 0},
		{name: "a catalog in our format", command: "check --catalog catalog.yaml large.yaml", status: 0, want: "[no-instance-type]"},
		{name: "a catalog from the AWS CLI", command: "check --catalog described.json large.yaml", status: 0, want: "[no-instance-type]"},
		{name: "the ignore annotation", command: "check annotated.yaml", status: 0, never: "[requirement-conflict]"},
		{name: "our annotations are all known", command: "check annotated.yaml", status: 0, never: "[annotation-invalid]"},
		{name: "stripping", command: "fix --to aws/1.8.6 strippable.yaml", status: 0, want: "operator: Gt,"},
		{name: "the strip annotation", command: "fix --to aws/1.8.6 annotated.yaml", status: 1, never: "operator: Gt,"},
	} {
		t.Run(c.name, func(t *testing.T) {
			out := plumbline(t, strings.Fields(c.command)...)
			printed := out.stderr + out.stdout
			if out.status != c.status || !strings.Contains(printed, c.want) {
				t.Errorf("want exit status %d and %q, got %s", c.status, c.want, out)
			}
			if c.never != "" && strings.Contains(printed, c.never) {
				t.Errorf("want no %q, got %s", c.never, out)
			}
		})
	}
}

func TestTheStrippedRecordIsKeptWhenItGrows(t *testing.T) {
	data, err := yaml.YAMLToJSON(read(t, "annotated.yaml"))
	must(t, err)
	pool, err := model.Decode(data)
	must(t, err)
	delete(pool.Annotations, "plumbline/strip")
	id, err := release.Parse("aws/1.8.6")
	must(t, err)
	target, err := id.For("")
	must(t, err)

	patch := mutate.Plan(mutate.Input{Object: pool, Target: &target}).Patch
	if len(patch) == 0 {
		t.Fatal("nothing was stripped")
	}
	var got string
	must(t, yaml.Unmarshal(patch[len(patch)-1].Value, &got))
	const want = `{"version":1,"changes":[` +
		`{"from":"requirements","key":"karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz","operator":"Gt","values":["3000"]},` +
		`{"from":"requirements","key":"karpenter.k8s.aws/instance-generation","operator":"Gte","values":["6"],"became":"Gt 5"}]}`
	if got != want {
		t.Errorf("the record is\n%s\nwant\n%s", got, want)
	}
}

func TestAnEarlierRescueCanBeUndone(t *testing.T) {
	crd, err := yaml.YAMLToJSON(read(t, "rescued.yaml"))
	must(t, err)
	api := http.NewServeMux()
	for path, body := range map[string][]byte{
		"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/nodeclaims.karpenter.sh": crd,
		"/apis/karpenter.sh/v1/nodeclaims":                                                []byte(`{"metadata": {}, "items": []}`),
	} {
		api.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(body) // the command reports an answer that is cut short
		})
	}

	out := plumbline(t, "rescue", "--undo", "--kubeconfig", kubeconfigFor(t, api))
	patch := strings.Join(strings.Fields(out.stdout), "")
	for _, want := range []string{`/operator/enum","value":["In","Gt"]}`, `{"op":"remove","path":"/metadata/annotations/plumbline~1rescue"}`} {
		if out.status != 0 || !strings.Contains(patch, want) {
			t.Errorf("want a patch with %s, got %s", want, out)
		}
	}
}
