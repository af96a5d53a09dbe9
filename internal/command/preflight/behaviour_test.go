package preflight_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
)

func TestChangesOfBehaviour(t *testing.T) {
	const warned, noted = "warning release-drift", "note release-drift"
	betaPool := func(parts ...string) string {
		return strings.Replace(fixture.Web(append(parts, "nodeClassRef: {name: main}")...), "/v1,", "/v1beta1,", 1)
	}
	oneHop := betaClass("amiFamily: AL2, metadataOptions: {httpPutResponseHopLimit: 1}")
	settings := func(lines string) string {
		return aliased("bottlerocket@v1.50.0", fmt.Sprintf("userData: %q", "[settings.kubernetes]\n"+lines))
	}
	var messages strings.Builder
	for _, c := range []struct {
		name, releases string
		objects        []string
		want           string
	}{
		{"a pool's kubelet", "aws/0.37.7 1.0.14", []string{oneHop, betaPool("kubelet: {maxPods: 30}")}, warned},
		{"the default hop limit", "aws/0.37.7 1.0.14", []string{betaClass("amiFamily: AL2")}, warned},
		{"neither", "aws/0.37.7 1.0.14", []string{oneHop, betaPool()}, ""},
		{"both, short of v1", "aws/0.37.6 0.37.7", []string{betaClass("amiFamily: AL2"), betaPool("kubelet: {maxPods: 30}")}, ""},

		{"a grace period that is held back", "1.3.2 1.3.3", []string{fixture.Web("terminationGracePeriod: 1h")}, noted},
		{"a grace period that no longer is", "1.3.3 1.3.2", []string{fixture.Web("terminationGracePeriod: 1h")}, noted},
		{"no grace period", "1.3.2 1.3.3", []string{fixture.Web()}, ""},
		{"several budgets", "1.6.8 1.7.4", []string{fixture.Web()}, noted},
		{"durations, and the CA in the hash", "1.11.3 1.12.0", []string{fixture.Web()}, warned + ", " + noted},
		{"emptiness by cost", "1.13.0 1.14.1", []string{fixture.Web()}, noted},
		{"a pool that is never emptied", "1.13.0 1.14.1", []string{fixture.Web("disruption: {consolidateAfter: Never}")}, ""},
		{"the hash of 1.15", "1.14.1 1.15.3", []string{fixture.Web(), fixture.Class}, ""},

		{"a setting that comes to be decoded", "1.8.6 1.9.0", []string{settings("log-level = '2'")}, "error target-controller-refuses"},
		{"the same of the right type", "1.8.6 1.9.0", []string{settings("log-level = 2")}, ""},
		{"TOML that is no longer read", "1.14.1 1.13.0", []string{settings("node-labels = {a = 'b',}")}, "error target-controller-refuses"},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings := check(t, move(t, c.releases), c.objects...).Findings
			if got := ruletest.Verdicts(findings); got != c.want {
				t.Errorf("got %q, want %q:\n%v", got, c.want, findings)
			}
			for _, f := range findings {
				fmt.Fprintf(&messages, "%s: %s\n", f.Severity, f)
			}
		})
	}
	golden.Check(t, "behaviour.txt", messages.String())
}
