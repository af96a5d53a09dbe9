package changes_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestReleasedNodes(t *testing.T) {
	const warned, noted = "warning nodes-replaced", "note nodes-replaced"
	engine := ruletest.Engine(t, validate.Options{Policy: validate.Policy{Rules: map[string]finding.Severity{"budget-never-lifts": validate.Off}}})
	shut, open := Budgets("{nodes: '0'}"), Budgets("{nodes: '1'}")
	consolidating := func(policy, after string) string {
		return Web("disruption: {consolidationPolicy: " + policy + ", consolidateAfter: " + after + "}")
	}
	var messages strings.Builder
	for _, c := range []struct {
		name, before, after string
		nodes               int
		inFiles, atApply    string
	}{
		{"a budget of 0 is lifted", shut, open, 3, noted, warned},
		{"in a pool without nodes", shut, open, 0, noted, ""},
		{"for drift alone", Budgets("{nodes: 0%, reasons: [Drifted]}, {nodes: '1'}"), open, 3, noted, warned},
		{"for part of the day", shut, Budgets("{nodes: '1'}, {nodes: '0', schedule: '0 9 * * *', duration: 8h}"), 3, noted, warned},
		{"a budget is raised", open, Budgets("{nodes: '2'}"), 3, "", ""},
		{"a budget is shut", open, shut, 3, "", ""},

		{"consolidation is switched on", consolidating("WhenEmptyOrUnderutilized", "Never"), consolidating("WhenEmptyOrUnderutilized", "5m"), 3, noted, warned},
		{"for nodes with pods too", consolidating("WhenEmpty", "5m"), consolidating("WhenEmptyOrUnderutilized", "5m"), 3, noted, warned},
		{"a policy that never applies", consolidating("WhenEmpty", "Never"), consolidating("WhenEmptyOrUnderutilized", "Never"), 3, "", ""},
		{"behind a budget of 0", strings.Replace(shut, "1m", "Never", 1), shut, 3, "", ""},

		{"a static pool is scaled down", Web("replicas: 3"), Web("replicas: 1"), 3, warned, warned},
		{"it is scaled up", Web("replicas: 3"), Web("replicas: 4"), 3, "", ""},
	} {
		claims := []*model.Object{}
		for range c.nodes {
			claims = append(claims, node(t, "amd64"))
		}
		world := occupied(World(t, c.before), ClusterWorkloads(t), map[string][]*model.Object{"web": claims})
		inFiles := engine.Compare(changeOfFiles(t, list(c.before), list(c.after)), validate.Circumstances{Occasion: validate.InChange}).Findings
		atApply := engine.Review(validate.Input{Object: Decode(t, c.after), Stored: Decode(t, c.before), World: world}, "").Findings
		fmt.Fprintf(&messages, "# %s\n", c.name)
		for _, f := range atApply {
			fmt.Fprintf(&messages, "%s: %s: %s\n", f.Severity, f.Object(), f)
		}
		t.Run(c.name, func(t *testing.T) {
			if ruletest.Verdicts(inFiles) != c.inFiles || ruletest.Verdicts(atApply) != c.atApply {
				t.Errorf("got %v in files and %v at apply, want %q and %q", inFiles, atApply, c.inFiles, c.atApply)
			}
		})
	}
	golden.Check(t, "released.txt", messages.String())
}
