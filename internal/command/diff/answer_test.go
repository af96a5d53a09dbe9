package diff

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestTheAnswerComesFirst(t *testing.T) {
	const fast, slow, amd = "labels: {lane: fast}", "labels: {lane: slow}", "@arch In amd64"
	const chartFile = "{apiVersion: v2, name: debug, version: 1.0.0}"
	const inChart = "apiVersion: v1\nkind: Pod\nmetadata: {name: debug}\nspec:\n  nodeSelector:\n    lane: {{ lower \"FAST\" }}\n  containers: [{name: a}]\n"
	type files = map[string]string
	one := func(objects ...string) files { return files{"all.yaml": Stream(append(objects, Class)...)} }
	cart := Deployment("cart", "nodeSelector: {lane: fast}")
	var shown strings.Builder
	for _, c := range []struct {
		name          string
		before, after files
		want          string
	}{
		{"a stranding", one(Web(fast), cart), one(Web(slow), cart), `This change strands Deployment "shop/cart" and drifts the nodes of web.`},
		{"a roll", one(Web(fast)), one(Web(slow)), "This change replaces the nodes of web."},
		{"a narrowing", one(Web()), one(Web(amd)), "This change replaces the affected nodes of web."},
		{"a class's image", one(Web(), Pool("batch")), files{"all.yaml": strings.Replace(Stream(Web(), Pool("batch"), Class), "al2023@", "bottlerocket@", 1)}, "This change replaces the nodes of batch and web."},
		{"a removal", one(Web(), Pool("old")), one(Web()), "This change drains the nodes of old at once."},
		{"a new pool that cannot launch", one(Web()), one(Web(), Pool("new", "@arch In x86")), "This change keeps new from launching nodes and brings in 1 error."},
		{"an object that is refused", one(Web()), one(Web("weight: 1000")), `This change brings 1 error into NodePool "web".`},
		{"another architecture", one(Web(fast, amd), cart), one(Web(fast), cart), `This change lets Deployment "shop/cart" land on another sort of node.`},
		{"a harmless edit", one(Web()), one(Web("weight: 3")), `This change edits NodePool "web", and no harm was found.`},
		{"a warning", one(Web()), one(Web("disruption: {consolidateAfter: 1m, budgets: [{nodes: '5', reasons: []}]}")), `This change edits NodePool "web", with `},
		{
			"one of two environments", files{"dev/a.yaml": Stream(Web(fast)), "prod/a.yaml": Stream(Web(fast))},
			files{"dev/a.yaml": Stream(Web(fast, "weight: 3")), "prod/a.yaml": Stream(Web(slow))}, "This change replaces the nodes of web in prod.",
		},
		{"an edit after which nothing launches", one(Web()), one(Web("@capacity In ondemand")), "This change keeps web from launching nodes, drifts the affected nodes of web and brings in 1 error."},
		{
			"a class that cannot launch", one(Web()), files{"all.yaml": Stream(Web(), strings.Replace(Class, "role:", "blockDeviceMappings: [{ebs: {volumeSize: 50Gi}}], role:", 1))},
			"This change keeps web from launching nodes, drifts the nodes of web",
		},
		{
			"one guessed environment loses its class", files{"a/p.yaml": Web(), "a/c.yaml": Class, "b/p.yaml": Web(), "b/c.yaml": Class},
			files{"a/p.yaml": Web(), "a/c.yaml": Class, "b/p.yaml": Web()}, "This change keeps web from launching nodes in b.",
		},
		{
			"a guessed environment goes with its workloads", files{"a/p.yaml": Web(fast), "a/w.yaml": cart, "b/p.yaml": Web(fast), "b/w.yaml": cart},
			files{"a/p.yaml": Web(fast), "a/w.yaml": cart}, "This change drains the nodes of web at once in b.",
		},
		{
			"a chart of workloads alone", files{"p.yaml": Web(fast), "c/Chart.yaml": chartFile, "c/templates/d.yaml": inChart},
			files{"p.yaml": Web(slow), "c/Chart.yaml": chartFile, "c/templates/d.yaml": inChart}, `This change strands Pod "debug"`,
		},
		{"many alike", one(Web()), one(Web(), Pool("a"), Pool("b"), Pool("c"), Pool("d"), Pool("e"), Pool("f")), "This change adds 6 objects, and no harm was found. NodePool Change Nodes Workloads each of 6 added"},
		{"nothing", one(Web()), one(Web()), touchesNothing},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			var request inventory.Request
			for side, written := range map[string]files{"old": c.before, "new": c.after} {
				for name, content := range written {
					if _, isDeclared := written["prod/a.yaml"]; isDeclared {
						request.Sources.Environments = []config.Environment{{Name: "dev", Paths: []string{"dev"}}, {Name: "prod", Paths: []string{"prod"}}}
					}
					path := filepath.Join(side, name)
					if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
						t.Fatal("cannot write", path)
					}
				}
			}
			before, after := Sides(request, "old", "new")
			r, err := Differ{Engine: ruletest.Engine(t, validate.Options{})}.Read(t.Context(), before, after)
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			if err := r.Write(&out, "text", terminal.Screen{Width: 80}); err != nil {
				t.Fatal(err)
			}
			if !strings.HasPrefix(strings.Join(strings.Fields(out.String()), " "), c.want) {
				t.Errorf("want %q first, got:\n%s", c.want, &out)
			}
			fmt.Fprintf(&shown, "# %s\n%s\n", c.name, &out)
		})
	}
	golden.Check(t, "answers.txt", shown.String())
}

func TestCountedNodesAreAddedUpOnce(t *testing.T) {
	replaces := func(pool string, nodes, of int) finding.Impact {
		return finding.Impact{Kind: finding.Replaces, Pool: pool, Nodes: nodes, PoolNodes: of}
	}
	for want, impacts := range map[string][]finding.Impact{
		"the 12 nodes":      {replaces("web", 12, 12), replaces("web", 3, 12)},
		"7 of the 16 nodes": {replaces("web", 3, 12), replaces("batch", 4, 4)},
		"the nodes":         {replaces("web", 12, 12), replaces("batch", 0, 0)},
	} {
		if got := nodesOf(impacts); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
