package cli_test

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

func TestFormats(t *testing.T) {
	for _, format := range []string{"text", "json", "sarif", "junit", "github"} {
		var out output
		t.Run(format, func(t *testing.T) { // outside the checkout, which would change the paths
			folder := t.TempDir()
			if err := os.CopyFS(filepath.Join(folder, "testdata/in"), os.DirFS("testdata/in")); err != nil {
				t.Fatal(err)
			}
			t.Chdir(folder)
			out = run(t, "", "check testdata/in -o "+format)
		})
		golden.Check(t, "check."+format, out.stdout)
		if out.status != 1 || strings.ContainsAny(out.stdout, "\x1b\r") {
			t.Errorf("%s: status %d, or a control character got through", format, out.status)
		}
	}
	if err := xml.Unmarshal([]byte(read(t, "testdata/check.junit")), new(struct{})); err != nil {
		t.Error(err)
	}
}

// TestSARIFValidates judges our own bytes by the schema that go-sarif carries.
func TestSARIFValidates(t *testing.T) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3").Output()
	if err != nil {
		t.Fatal(err)
	}
	source := read(t, filepath.Join(strings.TrimSpace(string(dir)), "pkg/report/v210/sarif/schema.go"))
	schema, err := jsonschema.UnmarshalJSON(strings.NewReader(source[strings.Index(source, "`")+1 : strings.LastIndex(source, "`")]))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("sarif.json", schema); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"check testdata/in", "check -", "check ../../../examples/clean.yaml", "preflight --from 1.9.0 --to 1.0.8 ../../../examples"} {
		written := run(t, "", command+" -o sarif").stdout
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(written))
		if err == nil {
			_, err = sarif.FromString(written)
		}
		if err == nil {
			err = compiler.MustCompile("sarif.json").Validate(log)
		}
		if err != nil {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func summarise(found []finding.Finding) string {
	var all []string
	for _, f := range found {
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.File)))
	}
	return strings.Join(all, ", ")
}

func TestFilesAreAPartialWorld(t *testing.T) {
	price := func(name string, parts ...string) string { return Overlay(name, append(parts, "price: '1'")...) }
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"nothing":          {map[string]string{"a.yaml": "kind: Pod", "b.txt": Pool("a", "@arch In x86"), ".git/c.yaml": "["}, "error no-objects"},
		"any case":         {map[string]string{"a.YML": Pool("a", "@arch In x86"), "b.Json": "[ }"}, "error invalid-value a.YML"},
		"another NodePool": {map[string]string{"a.yaml": "{apiVersion: hypershift.openshift.io/v1beta1, kind: NodePool}", "b.yaml": Class}, ""},
		"no pool at all":   {map[string]string{"a.yaml": Stream(Claim("c", "labels: {@pool: web}"), price("o", "@pool In web"))}, ""},
		"some pool":        {map[string]string{"a.yaml": Claim("c", "labels: {@pool: web}"), "b.yaml": Pool("other")}, "warning nodeclaim-pool-missing a.yaml"},
		"a tie, once":      {map[string]string{"a.yaml": price("a"), "b.yaml": price("b"), "p.yaml": Pool("web")}, "error overlay-tie a.yaml"},
		"a dumped claim":   {map[string]string{"a.yaml": Claim("c", Owned, "team In a", "team In b")}, "warning requirement-conflict a.yaml"},
		"placeholders": {map[string]string{"a.yaml": Stream(Class, Pool("'${NAME}'", "@arch In ${ARCH}", "@arch In arm64", "aws:cpu Gt ${CPU}", "weight: '${WEIGHT}'", "expireAfter: '${TTL}'",
			"limits: {cpu: '${CPU}'}", "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: '${CLASS}'}"), Claim("c", "labels: {@pool: web}"), price("a", "weight: '${W}'"), price("b"))}, ""},
		"environments": {map[string]string{
			"prod/pool.yaml": Pool("web", "@arch In arm64"), "prod/a.yaml": price("a", "weight: 1"), "prod/b.yaml": price("b", "weight: 2", "@pool In web", "@arch In arm64"),
			"test/pool.yaml": Pool("web", "@arch In amd64"), "test/a.yaml": price("a", "weight: 2"), "test/c.yaml": price("c", "weight: 1"),
			"base/d.yaml": price("d", "weight: 9", "@pool In web", "@arch In amd64"),
		}, "warning overlay-contradicts-pool base/d.yaml"},
		"a Kustomize patch": {map[string]string{
			"base/pool.yaml": Pool("web"), "prod/kustomization.yaml": "patches: [{path: patches/limits.yaml}]",
			"prod/patches/limits.yaml": "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: web}, spec: {limits: {cpu: -1}}}",
		}, "warning not-read prod/kustomization.yaml, error limit prod/patches/limits.yaml"},
		"a tie within one": {map[string]string{"prod/all.yaml": Stream(Pool("web"), price("a"), price("b")), "test/all.yaml": Stream(Pool("web"), price("a"))}, "error overlay-tie prod/all.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, c.files)
			if got := findings(t, "", "check ."); summarise(got) != c.want {
				t.Errorf("got %v, want %q", got, c.want)
			}
		})
	}
}

func TestStrictAndRelease(t *testing.T) {
	for _, c := range []struct {
		flags, object string
		status        int
	}{
		{"", Pool("a", "limits: {gpu: 1}"), 0}, {"--strict", Pool("a", "limits: {gpu: 1}"), 1}, {"--strict", Pool("a", "team Exists"), 0},
		{"--release 1.9.0", Pool("a", "aws:cpu Gte 2"), 0}, {"--release v1.8.6", Pool("a", "aws:cpu Gte 2"), 1}, {"--release aws/1.2.1", Pool("a", "@capacity In reserved"), 1},
	} {
		if out := run(t, c.object, "check - "+c.flags); out.status != c.status {
			t.Errorf("%s: %+v", c.flags, out)
		}
	}
}

func TestOwnCatalog(t *testing.T) {
	inFolder(t, map[string]string{
		"etc/config.yaml": "catalog: types.yaml\n",
		"etc/types.yaml":  "nodeClassGroup: karpenter.azure.com\ntypes: [{name: Standard_D2s_v5, labels: {kubernetes.io/arch: amd64}}]\n",
	})
	pool := Pool("a", "@arch In arm64", "nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass, name: a}")
	if without, with := findings(t, pool, "check -"), findings(t, pool, "check - --config etc/config.yaml"); len(without) > 0 || summarise(with) != "warning no-instance-type <stdin>" {
		t.Errorf("without a catalog %v, with one %v", without, with)
	}
}

func TestExplain(t *testing.T) {
	input := Stream(
		Pool("web", "aws:category In t", "aws:ebs-bandwidth Gt 1000", "@arch In arm64", "labels: {team: a}", "weight: 5",
			"disruption: {consolidateAfter: 1m, budgets: [{nodes: 20%}, {nodes: '3', schedule: '0 22 * * *', duration: 4h}, {nodes: '0', reasons: [Drifted], schedule: '15 8 * * fri', duration: 64h}]}"),
		Pool("amd", "@arch In amd64"), Pool("teams", "team Exists"), Pool("paused", "limits: {cpu: 0}"), Pool("static", "replicas: 2"), Pool("broken", "aws:family In p5", "@arch In arm64"),
		Overlay("arm", "@arch In arm64", "team In a", "priceAdjustment: '-10%'", "weight: 2"), Overlay("big", "priceAdjustment: '-20%'", "weight: 9", "aws:cpu Gt 4"), Overlay("all", "price: '1'", "weight: 2"),
	)
	var all strings.Builder
	for _, subject := range []string{"", "nodepool/web --timezone Europe/Oslo --date 2026-03-26", "overlay arm"} {
		fmt.Fprintf(&all, "$ explain %s\n%s\n", subject, run(t, input, "explain "+subject+" -").stdout)
	}
	golden.Check(t, "explain.txt", all.String())
}

func TestPreflight(t *testing.T) {
	var claims []string
	for i := range 50 {
		claims = append(claims, Claim(fmt.Sprint("c", i), Owned, "aws:cpu Gte 2"))
	}
	const beta = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: nodepools.karpenter.sh}, spec: {group: karpenter.sh, names: {kind: NodePool}}, status: {storedVersions: [v1beta1, v1]}}"
	var all strings.Builder
	for _, c := range []struct{ flags, input string }{
		{"--from 1.9.0 --to 1.8.6 --kubernetes 1.31", Stream(claims...)},
		{"--from 1.0.14 --to 1.12.0", Stream(beta, Pool("web"))},
		{"--from 1.11.1 --to 1.2.8", Stream(Pool("web", "@capacity In reserved", "limits: {nodes: 4}"))},
		{"--from 1.9.0 --to 1.10.0", Stream(Pool("old-fault", "@arch In x86", "expireAfter: 1d"))},
		{"--from 1.0.8 --to 0.37.0", Stream(Class)},
		{"--to 1.4.0", Stream(Pool("web", "expireAfter: 500ms"))},
	} {
		fmt.Fprintf(&all, "$ preflight %s\n%s\n", c.flags, run(t, c.input, "preflight - "+c.flags).stdout)
	}
	golden.Check(t, "preflight.txt", all.String())
}
