package validate_test

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func level(rule string, severity finding.Severity) validate.Options {
	return validate.Options{Policy: validate.Policy{Rules: map[string]finding.Severity{rule: severity}}}
}

func TestPolicy(t *testing.T) {
	const bad = "@arch In x86"
	fromKarpenter := validate.Options{Policy: validate.Policy{KarpenterUsers: []string{"sender"}}}
	ruletest.Run(t, "policy.txt",
		ruletest.Create("lowered", "note invalid-value", Web(bad)).With(level("invalid-value", finding.Note)),
		ruletest.Create("off", "", Web(bad)).With(level("invalid-value", validate.Off)),
		ruletest.Create("raised", "error limit", Web("limits: {gpu: 1}")).With(level("limit", finding.Error)),
		ruletest.Create("warn only", "warning invalid-value", Web(bad)).With(validate.Options{Policy: validate.Policy{WarnOnly: true}}),
		ruletest.Create("exempt", "warning invalid-value", Web(bad)).With(validate.Options{Policy: validate.Policy{ExemptUsers: []string{"sender"}}}),
		ruletest.Create("Karpenter's claim", "warning invalid-value", Claim("c", bad)).With(fromKarpenter),
		ruletest.Create("Karpenter's pool", "error invalid-value", Web(bad)).With(fromKarpenter),
		ruletest.Create("owned, and raised", "warning invalid-value", Claim("c", bad, Owned)).With(level("invalid-value", finding.Error)),
		ruletest.Create("ignored", "", Web(bad, "own annotations: {plumbline/ignore: invalid-value}")),
		ruletest.Create("ignore misspelt", "warning annotation-invalid", Web("own annotations: {plumbline/ignore: invalid-values}")),
		ruletest.Create("a rival that is being deleted", "", Web(), Price("a", "deletionTimestamp: '2026-01-01T00:00:00Z'"), Price("b")),
	)
}

func TestOccasions(t *testing.T) {
	for _, c := range []struct {
		name, rule    string
		found, want   finding.Severity
		circumstances validate.Circumstances
	}{
		{"the target warns at apply", "target-refuses", finding.Warning, finding.Warning, validate.Circumstances{Occasion: validate.OnCreate}},
		{"the target blocks a move", "target-refuses", finding.Warning, finding.Error, validate.Circumstances{Occasion: validate.BeforeMove}},
		{"a pruned field warns before a move", "target-prunes", finding.Warning, finding.Warning, validate.Circumstances{Occasion: validate.BeforeMove}},
		{"a pruned field is left to do in a fix", "target-prunes", finding.Warning, finding.Error, validate.Circumstances{Occasion: validate.InFix}},
		{"a new error refuses an update", "key-not-allowed", finding.Error, finding.Error, validate.Circumstances{Occasion: validate.OnUpdate}},
		{"an unchanged spec is never refused", "key-not-allowed", finding.Error, finding.Warning, validate.Circumstances{Occasion: validate.OnUpdate, SpecUnchanged: true}},
		{"an error needs certain input", "key-not-allowed", finding.Error, finding.Warning, validate.Circumstances{Doubt: "It is a guess."}},
		{"a raised warning refuses a create", "limit", finding.Warning, finding.Error, validate.Circumstances{Occasion: validate.OnCreate}},
		{"a raised warning may be old on an update", "limit", finding.Warning, finding.Warning, validate.Circumstances{Occasion: validate.OnUpdate}},
		{"an unchecked write is never refused", "not-checked", finding.Warning, finding.Warning, validate.Circumstances{Occasion: validate.OnCreate}},
	} {
		t.Run(c.name, func(t *testing.T) {
			policy := validate.Policy{Rules: map[string]finding.Severity{"limit": finding.Error, "not-checked": finding.Error}}
			got := policy.Judge(Decode(t, Web()), c.circumstances, finding.Finding{Rule: c.rule, Severity: c.found})
			if len(got) != 1 || got[0].Severity != c.want {
				t.Errorf("got %v, want one %s", got, c.want)
			}
		})
	}
}

func TestAFaultThatRestsOnADoubtfulObjectWarns(t *testing.T) {
	world := World(t, Web(), Price("a", "@arch In arm64"))
	world.Overlays()[0].Source = &model.Source{Assumption: func(field.Path) string { return "It may be for another cluster." }}
	engine := ruletest.Engine(t, validate.Options{})
	findings := engine.Check(validate.Input{Object: Decode(t, Price("b", "capacity: {example.com/x: -1}")), World: world}).Findings
	if ruletest.Verdicts(findings) != "error overlay-capacity, warning overlay-tie" || !strings.HasSuffix(findings[1].Remedy, "another cluster.") {
		t.Error(findings)
	}
}

func TestNotCheckedCanBeTurnedOffAfterAFailedRead(t *testing.T) {
	pool := Decode(t, Web())
	for severity, want := range map[finding.Severity]string{finding.Warning: "warning not-checked", validate.Off: ""} {
		findings := level("not-checked", severity).Policy.Judge(pool, validate.Circumstances{Occasion: validate.OnCreate}, input.NotCompared(pool))
		if got := ruletest.Verdicts(findings); got != want {
			t.Errorf("set to %s: got %q, want %q", severity, got, want)
		}
	}
}
