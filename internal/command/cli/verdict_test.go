package cli_test

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
)

func deployment(version, gates string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: karpenter, labels: {app.kubernetes.io/name: karpenter}}, spec: {template: {spec: " +
		"{containers: [{image: 'karpenter:" + version + "', env: [{name: FEATURE_GATES, value: '" + gates + "'}]}]}}}}"
}

func TestFixFollowsThePolicy(t *testing.T) {
	inFolder(t, map[string]string{"pool.yaml": fixture.Web("replicas: 3"), "lenient.yaml": "rules: {target-prunes: off}"})
	if strict := run(t, "", "fix --to aws/1.7.4 pool.yaml"); strict.status != 1 {
		t.Errorf("by default: %+v", strict)
	}
	if lenient := run(t, "", "fix --to aws/1.7.4 pool.yaml --config lenient.yaml"); lenient.status != 0 || strings.Contains(lenient.stderr, "target-prunes") {
		t.Errorf("with the rule off: %+v", lenient)
	}
}

func TestExplainAgreesWithCheck(t *testing.T) {
	tied := fixture.Stream(fixture.Web(), fixture.Price("a"), fixture.Price("b", "aws:tenancy In default"))
	gateOff := deployment("1.14.1", "NodeOverlay=false,StaticCapacity=false")
	for name, c := range map[string]struct{ input, command, want, never string }{
		"a tie":                             {tied, "explain nodeoverlay/a -", "b wins the tie", "feature gate"},
		"a rival that the release refuses":  {tied, "explain nodeoverlay/a - --release aws/1.8.6", "a wins", "b wins"},
		"overlays are off":                  {fixture.Stream(gateOff, fixture.Web(), fixture.Price("a")), "explain nodepool/web -", "NodeOverlay feature gate is off", "of its"},
		"static pools are off":              {fixture.Stream(gateOff, fixture.Web("replicas: 2")), "explain nodepool/web -", "StaticCapacity feature gate is off", "keeps its replicas"},
		"an AWS key on a pool of Auto Mode": {fixture.Web(fixture.AutoModeRef, "aws:family In m7i"), "explain nodepool/web -", "1306 known", "instance-family In [m7i]  "},
	} {
		t.Run(name, func(t *testing.T) {
			said := run(t, c.input, c.command).stdout
			if !strings.Contains(said, c.want) || strings.Contains(said, c.never) {
				t.Errorf("want %q and never %q in:\n%s", c.want, c.never, said)
			}
		})
	}
}

func TestPreflightDoesNotDependOnTheOrderOfFiles(t *testing.T) {
	claim := fixture.Claim("c", "karpenter.k8s.aws/ec2nodeclass In main")
	running := deployment("1.0.8", "Drift=true")
	for _, input := range []string{fixture.Stream(claim, running), fixture.Stream(running, claim)} {
		if got := ruletest.Verdicts(findings(t, input, "preflight - --to 1.0.7")); got != "warning claims-stuck" {
			t.Errorf("got %q for:\n%s", got, input)
		}
	}
}
