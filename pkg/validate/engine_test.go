package validate_test

import (
	"context"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestRuleListIsWellFormed(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range validate.Rules() {
		isKebabCase := strings.Trim(rule.Name, "abcdefghijklmnopqrstuvwxyz-") == ""
		if seen[rule.Name] || !isKebabCase || rule.Summary == "" || rule.Karpenter == "" || rule.Example.Failing == "" {
			t.Errorf("%s is repeated, badly named or undocumented", rule.Name)
		}
		seen[rule.Name] = true
	}
}

func TestCannotLaunchFollowsTheConsequence(t *testing.T) {
	engine := ruletest.Engine(t, level("requirement-conflict", validate.Off))
	for name, c := range map[string]struct {
		pool         string
		cannotLaunch bool
	}{
		"a silenced contradiction":        {Web("@arch In amd64", "@arch In arm64"), true},
		"nodes launch without the label":  {Web("team In a", "team In b"), false},
		"no known type has the value":     {Web("aws:family In m99z"), true},
		"another value of the list works": {Web("aws:family In m99z,m7i"), false},
	} {
		t.Run(name, func(t *testing.T) {
			obstacle := engine.Obstacle(t.Context(), Decode(t, c.pool), model.NewWorld(nil, model.Facts{}))
			if (obstacle != nil) != c.cannotLaunch {
				t.Errorf("got %+v", obstacle)
			}
		})
	}
}

func TestAStoredPoolIsCheckedAgainstTheCRDsAndTheTarget(t *testing.T) {
	engine := ruletest.Engine(t, validate.Options{})
	world := World(t, Web("aws:tenancy In default"))
	old := Release(t, "aws/1.0.8")
	if got := ruletest.Verdicts(engine.Audit(validate.Cluster{World: world, Installed: old.Schema}).Findings); got != "warning key-not-allowed" {
		t.Errorf("under older CRDs: %q", got)
	}
	if got := ruletest.Verdicts(engine.Audit(validate.Cluster{World: world, Target: old.ID}).Findings); !strings.Contains(got, "warning target-refuses") {
		t.Errorf("with an older target: %q", got)
	}
}

func TestAPanicCostsOnlyItsObject(t *testing.T) {
	broken := Decode(t, Pool("broken"))
	broken.Node = nil
	world := model.NewWorld([]*model.Object{broken, Decode(t, Web("@arch In x86"))}, model.Facts{})
	result := ruletest.Engine(t, validate.Options{}).Audit(validate.Cluster{World: world})
	if got := ruletest.Verdicts(result.Findings); got != "warning not-checked, error invalid-value" || len(result.Panics) != 1 {
		t.Errorf("got %q and %d panics", got, len(result.Panics))
	}
}

func TestAStoppedCheckRunsNoMoreRules(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	change := validate.Change{Written: []validate.Input{{Object: Decode(t, Web("@arch In x86"))}}}
	if findings := ruletest.Engine(t, validate.Options{}).Judge(ctx, change, validate.Circumstances{}).Findings; findings != nil {
		t.Error(findings)
	}
}
