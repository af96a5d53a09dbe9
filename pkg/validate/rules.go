package validate

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/plumbline-k8s/plumbline/internal/rules/budgets"
	"github.com/plumbline-k8s/plumbline/internal/rules/changes"
	"github.com/plumbline-k8s/plumbline/internal/rules/claims"
	"github.com/plumbline-k8s/plumbline/internal/rules/classes"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/rules/moves"
	"github.com/plumbline-k8s/plumbline/internal/rules/nodes"
	"github.com/plumbline-k8s/plumbline/internal/rules/overlays"
	"github.com/plumbline-k8s/plumbline/internal/rules/pools"
	"github.com/plumbline-k8s/plumbline/internal/rules/requirements"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/rules/schema"
	"github.com/plumbline-k8s/plumbline/internal/rules/workloads"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// Rule is one kind of finding, with its documentation.
type Rule struct {
	// Name is permanent.
	Name string
	// Severity is the gravest that the rule reports.
	Severity finding.Severity
	// Kinds is nil for a rule that is not about particular kinds.
	Kinds   []string
	Summary string
	// Karpenter says what happens without Plumbline.
	Karpenter string
	Example   Example
}

// Example is an input that a rule reports, and the same input repaired.
type Example struct {
	// Command and RepairedCommand are the arguments of plumbline that come before the file. For "apply", the last object in
	// the input is applied to a cluster that has the others. For "diff", the input is the new side and Before the old.
	Command, RepairedCommand string
	Failing, Repaired        string
	Before                   string
	// Config is the plumbline.yaml that the example needs, if any.
	Config string
}

// allRules is the one list of rules, in the order in which they run. Causes come before their effects.
func allRules() []*rule.Rule {
	return slices.Concat(
		input.Rules(), schema.Rules(), requirements.Rules(), classes.Rules(), pools.Rules(), budgets.Rules(),
		overlays.Rules(), claims.Rules(), changes.Rules(), workloads.Rules(), nodes.Rules(), moves.Rules(),
	)
}

// ruleSet holds the rules, and those that run on an object at each stage.
type ruleSet struct{ all, object, edit, effect, removal, move []*rule.Rule }

func newRuleSet() ruleSet {
	all := allRules()
	at := func(stages ...rule.Stage) []*rule.Rule {
		return slices.DeleteFunc(slices.Clone(all), func(r *rule.Rule) bool {
			runsOnMove := r.RunOnMove != nil && slices.Contains(stages, rule.Move)
			return !runsOnMove && (r.Run == nil || !slices.Contains(stages, r.Stage))
		})
	}
	return ruleSet{
		all: all, object: at(rule.Object), edit: at(rule.Edit), move: at(rule.Move),
		effect: at(rule.Impact, rule.ImpactOrRemoval), removal: at(rule.ImpactOrRemoval),
	}
}

var rulesByName = sync.OnceValue(func() map[string]*rule.Rule {
	byName := map[string]*rule.Rule{}
	for _, r := range allRules() {
		byName[r.Name] = r
	}
	return byName
})

// Rules lists every rule in the order in which they run.
func Rules() []Rule {
	var described []Rule
	for _, r := range allRules() {
		described = append(described, describe(r))
	}
	return described
}

// Lookup returns the rule of that name.
func Lookup(name string) (Rule, error) {
	if r := rulesByName()[name]; r != nil {
		return describe(r), nil
	}
	hint := text.DidYouMean(name, ruleNames())
	if alike := slices.DeleteFunc(slices.Clone(ruleNames()), func(known string) bool { return !strings.Contains(known, name) }); hint == "" && name != "" && len(alike) > 0 {
		hint = " Did you mean " + text.Or(alike) + "?"
	}
	return Rule{}, fmt.Errorf("there is no rule %s (see plumbline rules).%s", text.Quote(name), hint)
}

func describe(r *rule.Rule) Rule {
	return Rule{Name: r.Name, Severity: r.Severity, Kinds: slices.Clone(r.Kinds), Summary: r.Summary, Karpenter: r.Karpenter, Example: Example(r.Example)}
}

func ruleNames() []string {
	var names []string
	for _, r := range allRules() {
		names = append(names, r.Name)
	}
	return names
}
