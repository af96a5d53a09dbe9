// Package ruletest runs the cases of a package of rules through the whole engine.
package ruletest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Case is one write, and the verdicts that it should get.
type Case struct {
	name, want     string
	object, stored string
	others         []string
	options        validate.Options
	facts          model.Facts
	release        string
}

// Create creates the last of the objects in a cluster that has those before it, and each provider's class named main.
// It wants verdicts such as "error limit, warning duration"; none marks a near miss.
func Create(name, want string, objects ...string) Case {
	last := len(objects) - 1
	return Case{name: name, want: want, object: objects[last], others: objects[:last]}
}

// Update is Create, where the last object replaces the one before it.
func Update(name, want string, objects ...string) Case {
	c := Create(name, want, objects...)
	c.stored = c.others[len(c.others)-1]
	return c
}

// Under runs the case with a release other than the newest.
func (c Case) Under(release string) Case {
	c.release = release
	return c
}

// With runs the case with the engine's options. The catalog is the built-in one unless they name another.
func (c Case) With(options validate.Options) Case {
	c.options = options
	return c
}

// Beside runs the case beside a controller with these settings.
func (c Case) Beside(facts model.Facts) Case {
	c.facts = facts
	return c
}

var otherClasses = []string{
	"{apiVersion: karpenter.azure.com/v1beta1, kind: AKSNodeClass, metadata: {name: main}, spec: {}}",
	"{apiVersion: eks.amazonaws.com/v1, kind: NodeClass, metadata: {name: main}}",
	"{apiVersion: karpenter.example.com/v1, kind: ExampleNodeClass, metadata: {name: main}}",
}

// Run runs each case as a subtest, and holds all their messages against a golden file.
func Run(t *testing.T, goldenFile string, cases ...Case) {
	t.Helper()
	var messages strings.Builder
	for _, c := range cases {
		result := Engine(t, c.options).Review(c.input(t), "sender")
		for _, f := range result.Findings {
			fmt.Fprintf(&messages, "%s: %s\n", f.Severity, f)
		}
		t.Run(c.name, func(t *testing.T) { c.check(t, result) })
	}
	golden.Check(t, goldenFile, messages.String())
}

func (c Case) input(t *testing.T) validate.Input {
	cluster := fixture.World(t, slices.Concat(otherClasses, c.others)...)
	facts := c.facts
	facts.Listed = cluster.Facts().Listed
	facts.Served = cluster.Facts().Served
	if facts.Claims == nil {
		facts.Claims = func(string) []*model.Object { return []*model.Object{} }
	}
	in := validate.Input{Object: fixture.Decode(t, c.object), World: model.NewWorld(cluster.Objects(), facts)}
	if c.stored != "" {
		in.Stored = fixture.Decode(t, c.stored)
	}
	if c.release != "" {
		in.Release = fixture.Release(t, c.release)
	}
	return in
}

func (c Case) check(t *testing.T, result validate.Result) {
	for _, bug := range result.Panics {
		t.Error(bug)
	}
	if got := Verdicts(result.Findings); got != c.want {
		t.Errorf("got %q, want %q:\n%v", got, c.want, result.Findings)
	}
	for _, f := range result.Findings {
		declared, err := validate.Lookup(f.Rule)
		_, isOverridden := c.options.Policy.Rules[f.Rule]
		if err != nil || !isOverridden && f.Severity.Compare(declared.Severity) < 0 {
			t.Errorf("%s gave a finding of severity %s, and declares %q at most", f.Rule, f.Severity, declared.Severity)
		}
	}
}

// Engine returns an engine with the built-in catalog, unless the options name another.
func Engine(t testing.TB, options validate.Options) *validate.Engine {
	t.Helper()
	options.Catalog = cmp.Or(options.Catalog, catalog.BuiltIn())
	engine, err := validate.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// Verdicts writes findings as "error limit, warning duration".
func Verdicts(findings []finding.Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, string(f.Severity)+" "+f.Rule)
	}
	return strings.Join(all, ", ")
}
