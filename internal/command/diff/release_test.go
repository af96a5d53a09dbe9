package diff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
	"github.com/plumbline-k8s/plumbline/internal/testing/testrepo"
)

const registry = "public.ecr.aws/karpenter"

var installedByArgo = files{"install.yaml": application("karpenter", "source: {repoURL: "+registry+", chart: karpenter, targetRevision: @@}")}

func tfInstall(version string) string {
	return "resource \"helm_release\" \"k\" {\nrepository = \"oci://" + registry + "\"\nchart = \"karpenter\"\nversion = " + version + "\n}\n"
}

func releaseOf(t *testing.T, report program.Report) (release, from string) {
	t.Helper()
	if len(report.Environments) != 1 {
		t.Fatalf("want one environment: %s", report)
	}
	return report.Environments[0].Release, report.Environments[0].ReleaseFrom
}

func TestTheReleaseIsTheOneThatIsInstalled(t *testing.T) {
	type row struct {
		files     files
		isAssumed bool
	}
	const fluxRelease, fluxSource = "helm.toolkit.fluxcd.io/v2", "source.toolkit.fluxcd.io/v1"
	each(t, map[string]row{
		"Argo CD":        {files: installedByArgo},
		"the CRDs alone": {files: files{"install.yaml": application("crds", "source: {repoURL: "+registry+", chart: karpenter-crd, targetRevision: @@}")}},
		"a HelmRepository": {files: files{"install.yaml": object(fluxSource, "HelmRepository", "k", "spec: {url: 'oci://"+registry+"'}") +
			object(fluxRelease, "HelmRelease", "k", "spec: {chart: {spec: {chart: karpenter, version: @@, sourceRef: {kind: HelmRepository, name: k}}}}")}},
		"an OCIRepository": {files: files{"install.yaml": object(fluxSource, "OCIRepository", "k", "spec: {url: 'oci://"+registry+"/karpenter', ref: {tag: @@}}") +
			object(fluxRelease, "HelmRelease", "k", "spec: {chartRef: {kind: OCIRepository, name: k}}")}},
		"Helmfile":             {files: files{"helmfile.yaml": "releases: [{name: k, chart: 'oci://" + registry + "/karpenter', version: @@}]"}},
		"helmCharts":           {files: files{"i/kustomization.yaml": "helmCharts: [{name: karpenter, repo: 'oci://" + registry + "', version: @@}]"}},
		"a chart's dependency": {files: files{"i/Chart.yaml": chartFile + "dependencies: [{name: karpenter, repository: 'oci://" + registry + "', version: @@}]"}},
		"helm_release":         {files: files{"i/main.tf": tfInstall(`"@@"`)}},
		"terraform.tfvars":     {files: files{"i/main.tf": "variable \"v\" { default = \"1.0.0\" }\n" + tfInstall("var.v"), "i/terraform.tfvars": `v = "@@"`}},
		"Terragrunt":           {files: files{"m/main.tf": "variable \"v\" {}\n" + tfInstall("var.v"), "live/prod/terragrunt.hcl": unit + `inputs = { v = "@@" }`}},
		"a variable's default": {files{"i/main.tf": "variable \"v\" { default = \"@@\" }\n" + tfInstall("var.v")}, true},
		"a mirror":             {files{"install.yaml": application("k", "source: {repoURL: example.com/charts, chart: karpenter, targetRevision: @@}")}, true},
		"the controller": {files: files{"install.yaml": object("apps/v1", "Deployment", "karpenter, labels: {app.kubernetes.io/name: karpenter}",
			"spec: {template: {spec: {containers: [{name: controller, image: '"+registry+"/controller:@@'}]}}}")}},
	}, func(t *testing.T, c row) {
		content := with(filled(c.files, "1.5.0"), files{"p.yaml": pool("web")})
		release, from := releaseOf(t, check(t, content))
		if !strings.Contains(release, "1.5.0") || strings.Contains(from, "assumed") != c.isAssumed {
			t.Errorf("got %s from %s", release, from)
		}
		if release, _ := releaseOf(t, check(t, content, newest)); !strings.Contains(release, "1.14.1") {
			t.Errorf("got %s in spite of the flag", release)
		}
	})
}

func TestEachDestinationHasItsOwnRelease(t *testing.T) {
	t.Parallel()
	cluster := func(name, version string) string {
		to := "destination: {name: " + name + "}, "
		return application("karpenter-"+name, to+"source: {repoURL: "+registry+", chart: karpenter, targetRevision: "+version+"}") +
			application("pools-"+name, to+"source: {path: k}")
	}
	var got []string
	for _, e := range check(t, files{"apps.yaml": cluster("east", "1.5.0") + cluster("west", "1.14.1"), "k/p.yaml": pool("web")}).Environments {
		got = append(got, e.Name+" "+e.Release)
	}
	testrepo.Expect(t, got, "east ...1.5.0", "west ...1.14.1")
}

func TestAnotherChartStatesNoRelease(t *testing.T) {
	t.Parallel()
	release, from := releaseOf(t, check(t, files{
		"p.yaml": pool("web"), "install.yaml": application("k", "source: {repoURL: "+registry+", chart: karpenter-pools, targetRevision: 1.5.0}"),
	}))
	if strings.Contains(release, "1.5.0") {
		t.Errorf("got %s from %s", release, from)
	}
}

func TestAFieldThatTheInstalledReleaseLacks(t *testing.T) {
	type row struct {
		install files
		want    []string
	}
	byDefault := files{"i/main.tf": "variable \"v\" { default = \"@@\" }\n" + tfInstall("var.v")}
	each(t, map[string]row{
		"stated":             {filled(installedByArgo, "1.5.0"), []string{"error unknown-field web in ..."}},
		"assumed":            {filled(byDefault, "1.5.0"), []string{"warning unknown-field web in ..."}},
		"before all we know": {filled(installedByArgo, "0.16.3"), []string{"warning not-read ...0.16.3...", "error no-objects ..."}},
	}, func(t *testing.T, c row) {
		expect(t, check(t, with(c.install, files{"p.yaml": pool("web") + "  replicas: 2\n"})), c.want...)
	})
}

func TestMovingTheReleaseGivesPreflightsFindings(t *testing.T) {
	t.Parallel()
	old := strings.NewReplacer("karpenter.sh/v1", "karpenter.sh/v1beta1", "group: karpenter.k8s.aws, kind: EC2NodeClass, ", "").Replace(pool("web"))
	old += object("karpenter.k8s.aws/v1beta1", "EC2NodeClass", "main", "spec: {role: node, amiFamily: AL2, subnetSelectorTerms: [{id: subnet-0a1}], securityGroupSelectorTerms: [{id: sg-0a1}]}")
	at := func(version, pool string) files { return with(filled(installedByArgo, version), files{"p.yaml": pool}) }
	errorsOf := func(report program.Report) (rules []string) {
		for _, f := range report.Findings {
			if f.Severity == "error" {
				rules = append(rules, f.Rule)
			}
		}
		slices.Sort(rules)
		return slices.Compact(rules)
	}
	want := errorsOf(program.RunJSON(t, write(t, t.TempDir(), files{"p.yaml": old}), "preflight", "--from=0.37.0", "--to=1.5.0", "."))
	got := errorsOf(compare(t, at("0.37.0", old), at("1.5.0", old)))
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("diff has the errors %v, and preflight %v", got, want)
	}
	expect(t, compare(t, at("0.37.0", old), at("0.37.0", old)))
	expect(t, compare(t, at("1.13.0", pool("web")), at("1.14.1", pool("web"))))
}
