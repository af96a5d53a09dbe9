package preflight_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/plumbline-k8s/plumbline/internal/command/preflight"
	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// journey is a Move with the release that it starts from.
type journey struct {
	preflight.Move
	from release.ID
}

// move reads "FROM TO", where FROM may be "?".
func move(t *testing.T, releases string) journey {
	t.Helper()
	from, to, _ := strings.Cut(releases, " ")
	m := journey{Move: preflight.Move{Engine: ruletest.Engine(t, validate.Options{})}}
	var err error
	m.To, err = release.Parse(to)
	if err == nil && from != "?" {
		m.from, err = release.Parse(from)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func check(t *testing.T, m journey, objects ...string) *report.Report {
	t.Helper()
	r, err := m.Run(t.Context(), inventory.Request{Release: m.from, Paths: []string{"-"}, Stdin: strings.NewReader(fixture.Stream(objects...))})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func class(name, fields string) string {
	return "{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: " + name + "}, " +
		"spec: {role: node, subnetSelectorTerms: [{id: subnet-1}], securityGroupSelectorTerms: [{id: sg-1}], " + fields + "}}"
}

func aliased(alias, fields string) string {
	return class("main", "amiSelectorTerms: [{alias: "+alias+"}], "+fields)
}

func betaClass(fields string) string {
	return strings.Replace(class("main", fields), "/v1,", "/v1beta1,", 1)
}

func controller(version, variable, value string) string {
	const written = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: karpenter, labels: {app.kubernetes.io/name: karpenter}}, " +
		"spec: {template: {spec: {containers: [{image: 'controller:%s', env: [{name: %s, value: %q}]}]}}}}"
	return fmt.Sprintf(written, version, variable, value)
}

func strippedPool(change string) string {
	return fixture.Pool("web", `own annotations: {plumbline/stripped: '{"version":1,"changes":[`+change+`]}'}`)
}

const reservations = "capacityReservationSelectorTerms: [{id: cr-1}]"

func TestFindings(t *testing.T) {
	const (
		raid      = "instanceStorePolicy: RAID0"
		flexLabel = `{"from":"labels","key":"karpenter.k8s.aws/instance-capability-flex","operator":"In","values":["false"]}`
		flexEntry = `{"from":"requirements","key":"karpenter.k8s.aws/instance-capability-flex","operator":"In","values":["false"]}`
		rewritten = `{"from":"requirements","key":"rack","operator":"Gte","values":["2"],"became":"Gt 1"}`
	)
	pool := fixture.Pool("web")
	converted := fixture.Pool("web", `own annotations: {compatibility.karpenter.sh/v1beta1-kubelet-conversion: '{"maxPods":30}'}`)
	keyed := fixture.Claim("c", "karpenter.k8s.aws/ec2nodeclass In main")
	var messages strings.Builder
	for _, c := range []struct {
		name, releases string
		objects        []string
		want           string
	}{
		{"a plain upgrade", "1.9.0 1.10.0", []string{pool, fixture.Class}, ""},
		{"an old fault", "1.9.0 1.10.0", []string{fixture.Pool("web", "expireAfter: 1d")}, ""},
		{"a refused claim", "1.0.9 1.0.8", []string{keyed}, "error target-refuses"},
		{"a claim that is stuck already", "1.0.8 1.0.7", []string{keyed}, "warning claims-stuck"},
		{"claims that are not seen", "1.9.0 1.8.6", []string{pool}, "warning claims-not-checked"},
		{"a missing kind", "aws/1.7.4 1.6.8", []string{fixture.Overlay("deal", "price: '1'")}, "warning target-lacks-kind"},
		{"a field that is lost for good", "1.8.6 1.7.4", []string{fixture.Pool("web", "replicas: 2")}, "error target-prunes"},
		{"a field that can be put back", "1.8.6 1.7.4", []string{aliased("al2023@v1", "ipPrefixCount: 1")}, "warning target-prunes"},
		{"a stricter controller", "1.4.0 1.5.1", []string{fixture.Pool("web", "@capacity In ondemand")}, "error target-controller-refuses"},
		{"reserved, once Azure checks it", "azure/1.12.0 1.12.1", []string{fixture.Pool("web", fixture.AzureRef, "@capacity In reserved")}, "error target-controller-refuses"},
		{"a bound that starts to crash", "1.9.0 1.8.6", []string{fixture.Claim("c", "rack Lt 0")}, "error target-controller-refuses"},
		{"a bound that does not", "1.9.0 1.8.6", []string{fixture.Claim("c", "rack Lt 1")}, ""},
		{"a regression", "1.8.3 1.8.4", []string{pool}, "warning release-avoid"},
		{"a skipped step", "aws/0.37.7 1.1.0", []string{pool}, "error upgrade-path"},

		{"the kubelet annotation", "1.0.14 1.1.10", []string{converted}, "error target-controller-refuses"},
		{"the kubelet annotation at a restart", "1.2.0 1.2.1", []string{converted}, "error target-controller-refuses"},
		{"the kubelet annotation, ignored", "1.0.14 1.6.8", []string{converted}, "warning release-drift"},
		{"the kubelet annotation, still read", "1.0.13 1.0.14", []string{converted}, ""},
		{"the kubelet annotation, long ignored", "1.6.8 1.7.4", []string{converted}, "note release-drift"},

		{"an unknown alias", "? 1.8.6", []string{aliased("windows2025@latest", "")}, "error target-refuses"},
		{"a known alias", "? 1.9.0", []string{aliased("windows2025@latest", "")}, ""},
		{"an expression", "? 1.14.1", []string{aliased("al2023@v1", "kubelet: {maxPods: vcpus * 8}")}, "error target-refuses"},
		{"a setting that is no longer ignored", "1.14.1 1.15.3", []string{aliased("bottlerocket@v1.50.0", "kubelet: {podsPerCore: 2}")}, "error target-controller-refuses"},
		{"a setting that is applied", "1.14.1 1.15.3", []string{aliased("al2023@v1", "kubelet: {podsPerCore: 2}")}, ""},

		{"RAID0 on an old image", "1.0.14 1.1.10", []string{aliased("bottlerocket@v1.21.1", raid)}, "error target-controller-refuses"},
		{"RAID0 on a new image", "1.0.14 1.1.10", []string{aliased("bottlerocket@v1.22.0", raid)}, ""},
		{"RAID0 on some image", "1.0.14 1.1.10", []string{class("main", "amiFamily: Bottlerocket, amiSelectorTerms: [{id: ami-1}], "+raid)}, "warning release-drift"},
		{"RAID0 that is lost", "1.1.10 1.0.14", []string{aliased("bottlerocket@v1.22.0", raid)}, "warning release-drift"},
		{"Ubuntu by default", "0.37.7 1.0.14", []string{betaClass("amiFamily: Ubuntu")}, "error target-controller-refuses, warning release-drift"},
		{"Ubuntu by ID", "0.37.7 1.0.14", []string{betaClass("amiFamily: Ubuntu, amiSelectorTerms: [{id: ami-1}]")}, "warning release-drift"},
		{"one name for all Neuron devices", "1.0.14 1.1.10", []string{fixture.Pool("web", "aws:accelerator-name In inferentia")}, "warning release-drift"},
		{"reservations that go unused", "1.6.8 1.5.8", []string{aliased("al2023@v1", reservations)}, "warning release-drift, note release-drift"},

		{"a gate that is lost", "? 1.14.1", []string{pool, controller("1.15.3", "FEATURE_GATES", "TerminateFirstDrift=true")}, "warning release-drift, note release-drift"},
		{"a gate that was off", "? 1.14.1", []string{pool, controller("1.15.3", "FEATURE_GATES", "TerminateFirstDrift=false")}, "note release-drift"},
		{"drift can no longer be off", "? 1.0.14", []string{pool, controller("0.37.7", "FEATURE_GATES", "Drift=false")}, "warning release-drift"},
		{"drift was on", "? 1.0.14", []string{pool, controller("0.37.7", "FEATURE_GATES", "Drift=true")}, ""},
		{"best effort is lost", "? 1.5.8", []string{pool, controller("1.6.8", "MIN_VALUES_POLICY", "BestEffort")}, "warning release-drift, note release-drift"},

		{"a stripped label returns", "1.6.8 1.7.4", []string{strippedPool(flexLabel)}, "warning stripped, note release-drift"},
		{"a stripped requirement returns", "1.6.8 1.7.4", []string{strippedPool(flexEntry)}, "warning stripped, note release-drift"},
		{"it is still refused", "1.6.7 1.6.8", []string{strippedPool(flexLabel)}, ""},
		{"it was stripped for a target", "1.7.3 1.7.4", []string{strippedPool(flexLabel)}, ""},
		{"a bound means the same", "1.8.6 1.9.0", []string{strippedPool(rewritten)}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings := check(t, move(t, c.releases), c.objects...).Findings
			if got := ruletest.Verdicts(findings); got != c.want {
				t.Errorf("got %q, want %q:\n%v", got, c.want, findings)
			}
			for _, f := range findings {
				line := fmt.Sprintf("%s: %s\n", f.Severity, f)
				if !strings.Contains(messages.String(), line) {
					messages.WriteString(line)
				}
			}
		})
	}
	golden.Check(t, "findings.txt", messages.String())
}

func TestRepositories(t *testing.T) {
	const chart = "apiVersion: v2\nname: pools\nversion: 1.0.0\n"
	refused := fixture.Pool("web", "rack Gte 2")
	for _, c := range []struct {
		name          string
		files         map[string]string
		want, verdict string
	}{
		{
			name: "a base of two overlays is reported once",
			files: map[string]string{
				"base/pool.yaml": refused, "base/kustomization.yaml": "resources: [pool.yaml]",
				"dev/kustomization.yaml": "resources: [../base]", "prod/kustomization.yaml": "resources: [../base]",
			},
			want: "error target-refuses", verdict: "Not safe",
		},
		{
			name:  "a chart's defaults prove nothing",
			files: map[string]string{"Chart.yaml": chart, "values.yaml": "operator: Gte", "templates/pool.yaml": strings.Replace(refused, "Gte", "{{ .Values.operator }}", 1)},
			want:  "warning target-refuses", verdict: "Not fully checked",
		},
		{
			name:  "what cannot be read is not safe",
			files: map[string]string{"Chart.yaml": chart, "templates/pool.yaml": "apiVersion: karpenter.sh/v1\nkind: NodePool\n{{ if }}"},
			want:  "error not-read, error no-objects", verdict: "Not checked",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := fstest.MapFS{}
			for name, content := range c.files {
				files[name] = &fstest.MapFile{Data: []byte(content)}
			}
			root := t.TempDir()
			err := os.CopyFS(root, files)
			if err != nil {
				t.Fatal(err)
			}
			r, err := move(t, "? aws/1.8.6").Run(t.Context(), inventory.Request{Paths: []string{root}})
			if err != nil {
				t.Fatal(err)
			}
			if ruletest.Verdicts(r.Findings) != c.want || !strings.HasPrefix(r.Verdict, c.verdict) {
				t.Errorf("got %v: %s", r.Findings, r.Verdict)
			}
		})
	}
}

func TestSteps(t *testing.T) {
	pool := fixture.Pool("web")
	reserving := class("reserved", "amiSelectorTerms: [{alias: al2023@v1}], "+reservations)
	var all strings.Builder
	for _, c := range []struct {
		name, releases string
		kubernetes     int
		objects        []string
	}{
		{name: "no class is seen", releases: "1.5.8 1.12.2", objects: []string{pool}},
		{name: "classes are named", releases: "1.5.8 1.10.2", objects: []string{fixture.Class, reserving}},
		{name: "no class is concerned", releases: "1.9.0 1.10.2", objects: []string{fixture.Class}},
		{name: "to v1", releases: "0.37.7 1.0.14", objects: []string{betaClass("amiFamily: Custom, amiSelectorTerms: [{id: ami-1}]")}},
		{name: "a downgrade", releases: "1.9.0 1.8.6", objects: []string{fixture.Pool("web", "rack Gte 2"), fixture.Claim("c", "rack Gte 2")}},
		{name: "too new a Kubernetes", releases: "1.0.14 1.0.8", kubernetes: 34, objects: []string{pool}},
		{name: "unknown patch releases", releases: "1.14.9 1.14.7", objects: []string{pool}},
	} {
		m := move(t, c.releases)
		m.Kubernetes = c.kubernetes
		r := check(t, m, c.objects...)
		fmt.Fprintf(&all, "# %s\n%s\n%s\n- %s\n\n", c.name, r.Title, r.Verdict, strings.Join(r.Steps, "\n- "))
	}
	golden.Check(t, "steps.txt", all.String())
}
