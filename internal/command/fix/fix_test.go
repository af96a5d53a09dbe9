package fix

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
)

// tooNew is a label that the target of these tests does not allow.
const tooNew = "karpenter.k8s.aws/instance-tenancy"

func pool(name string) string {
	return `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: ` + name + `, annotations: {plumbline/strip: all}}
spec:
  template:
    metadata: # for every node
      # Ask before changing these.
      labels:
        # Flex types throttle.
        ` + tooNew + `: "false" # so none of them
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements:
        - {key: kubernetes.io/arch, operator: In, values: [arm64]}
`
}

func pools(count int) string {
	var all strings.Builder
	for i := range count {
		all.WriteString("---\n" + pool(fmt.Sprint("pool-", i)))
	}
	return all.String()
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func inFolder(tb testing.TB, files map[string]string) {
	tb.Helper()
	tb.Chdir(tb.TempDir())
	for name, content := range files {
		must(tb, os.WriteFile(name, []byte(content), 0o644))
	}
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	return string(data)
}

// plannerFor reads the working folder.
func plannerFor(tb testing.TB) *planner {
	tb.Helper()
	settings, err := config.Load(config.Sources{Target: "aws/1.0.8"})
	must(tb, err)
	in, err := inventory.Read(tb.Context(), inventory.Request{Paths: []string{"."}})
	must(tb, err)
	return newPlanner(in, settings)
}

func plan(tb testing.TB, p *planner) ([]Rewrite, *report.Report) {
	tb.Helper()
	rewrites, r, err := p.plan()
	must(tb, err)
	return rewrites, r
}

func TestCommentsOutliveTheLastLabel(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": pool("web")})
	rewrites, _ := plan(t, plannerFor(t))
	must(t, Write(rewrites))
	want := `  template:
    # for every node
      # Ask before changing these.
      # Flex types throttle.
      # so none of them
    spec:
`
	if got := read(t, "a.yaml"); !strings.Contains(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestTheDiffOfALargeFileHasOnlyTheChangedLines(t *testing.T) {
	const count = 200
	inFolder(t, map[string]string{"a.yaml": pools(count)})
	rewrites, _ := plan(t, plannerFor(t))
	diff := rewrites[0].Diff
	if strings.Count(diff, "\n@@ ") != count || strings.Contains(diff, "-kind") {
		t.Errorf("got:\n%.3000s", diff)
	}
}

func TestStoppingMidwaySaysWhatWasWritten(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": pool("a"), "b.yaml": pool("b"), "c.yaml": pool("c")})
	rewrites, _ := plan(t, plannerFor(t))
	must(t, os.WriteFile("b.yaml", []byte("# saved from an editor\n"), 0o644))

	err := Write(rewrites)
	const want = "cannot write b.yaml: it has changed since it was read. Already changed: a.yaml. Not changed: b.yaml, c.yaml"
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	if read(t, "a.yaml") == pool("a") || read(t, "b.yaml") != "# saved from an editor\n" || read(t, "c.yaml") != pool("c") {
		t.Error("the files are not as the message says")
	}
	entries, err := os.ReadDir(".")
	if err != nil || len(entries) != 3 {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
}

func TestAPanicCostsOnlyItsObject(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": pools(2)})
	p := plannerFor(t)
	p.planStripping = func(in mutate.Input) mutate.Result {
		if in.Object.Name == "pool-0" {
			panic("a bug")
		}
		return mutate.Plan(in)
	}
	rewrites, r := plan(t, p)
	must(t, Write(rewrites))
	got := read(t, "a.yaml")
	if !strings.Contains(got, pool("pool-0")) || strings.Count(got, tooNew) != 1 {
		t.Errorf("got:\n%s", got)
	}
	if r.Findings[0].Rule != "not-checked" || r.Findings[0].Name != "pool-0" {
		t.Errorf("got %+v", r.Findings)
	}
}

func TestRenderedObjectsAreNamedAndLeft(t *testing.T) {
	for name, c := range map[string]struct {
		guessed bool
		want    finding.Severity
	}{
		"certain":       {guessed: false, want: finding.Error},
		"from defaults": {guessed: true, want: finding.Warning},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"a.yaml": pool("web")})
			p := plannerFor(t)
			doc := inventory.DocumentOf(p.objects[0].Source)
			doc.Rendering = &manifest.Rendering{Tool: manifest.Helm, Folder: "charts/pools"}
			doc.Guessed = c.guessed
			p.objects[0].Source.Assumption = doc.Assumption
			rewrites, r := plan(t, p)
			if len(rewrites) != 0 || len(r.Findings) != 1 {
				t.Fatalf("got %d rewrites and %+v", len(rewrites), r.Findings)
			}
			f := r.Findings[0]
			if f.Severity != c.want || f.Rendering != "Helm chart charts/pools" || !strings.Contains(f.Remedy, "by hand") {
				t.Errorf("got %+v", f)
			}
		})
	}
}

// BenchmarkLargeFile reports how much longer one file takes at ten times the size. Every pool in it is changed.
func BenchmarkLargeFile(b *testing.B) {
	const small = 300
	elapsed := func(count int) float64 {
		inFolder(b, map[string]string{"pools.yaml": pools(count)})
		start := b.Elapsed()
		rewrites, _ := plan(b, plannerFor(b))
		must(b, Write(rewrites))
		return (b.Elapsed() - start).Seconds()
	}
	elapsed(1) // loads the release table
	var smallTime, largeTime float64
	for b.Loop() {
		smallTime += elapsed(small)
		largeTime += elapsed(10 * small)
	}
	b.ReportMetric(largeTime/smallTime, "times")
}
