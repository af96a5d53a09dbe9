// Package validate is the engine, which runs the rules, and the one policy, which turns what they find into verdicts.
package validate

import (
	"context"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Options configure an Engine.
type Options struct {
	Policy Policy
	// Catalog may be nil, which skips the rules that need one.
	Catalog *catalog.Catalog
	// OverlaysReadPoolRequirements is for builds of Karpenter that match overlays against a pool's custom requirements.
	OverlaysReadPoolRequirements bool
}

// Engine checks objects. It does no I/O, and is safe for concurrent use.
type Engine struct {
	options  Options
	settings *rule.Settings
	rules    ruleSet
}

// New returns an Engine, or an error if the policy names a rule or a level that does not exist.
func New(options Options) (*Engine, error) {
	if err := options.Policy.check(); err != nil {
		return nil, err
	}
	settings := &rule.Settings{
		Catalog: options.Catalog, OverlaysReadPoolRequirements: options.OverlaysReadPoolRequirements,
		RuleNames: ruleNames(), IsStripMode: isStripMode, Stripped: mutate.Removed,
		Refuses: func(r *rule.Rule) bool {
			return options.Policy.Rules[r.Name] == finding.Error && !options.Policy.WarnOnly
		},
	}
	e := &Engine{options: options, settings: settings, rules: newRuleSet()}
	settings.FaultsUnder = e.faultsUnder
	return e, nil
}

// faultsUnder judges an object by itself, and leaves out what the release's CRDs say of it.
func (e *Engine) faultsUnder(o *model.Object, running release.Release) []rule.Fault {
	pass := rule.NewPass(rule.Input{Object: o, World: rule.EmptyWorld, Release: running, AlsoChecked: func(*model.Object) bool { return false }}, e.settings)
	pass.Run(context.Background(), e.rules.object)
	var said causes
	return slices.DeleteFunc(pass.Faults, func(f rule.Fault) bool {
		isExplained := said.explain(datedFault{Fault: &f})
		said.add(datedFault{Fault: &f})
		return isExplained || restsOnUnknown(o, &f)
	})
}

func isStripMode(name string) bool {
	_, err := mutate.ParseMode(name)
	return err == nil
}

// Options returns what the Engine was made with.
func (e *Engine) Options() Options { return e.options }

// Input is one object and what is known around it. Only Object is required.
type Input struct {
	Object *model.Object
	// Stored is the version in the cluster that Object replaces.
	Stored *model.Object
	// World holds the other objects, and what runs them. Its own version of Object is passed over.
	World *model.World
	// Release takes the place of the World's.
	Release release.Release
	// Violations are what Schema, which SchemaName names in messages, refuses or prunes in Object.
	Violations []release.Violation
	Schema     *release.Schema
	SchemaName string
}

// Result is the verdict on one object, or on several.
type Result struct {
	// Findings has each object's gravest first, and otherwise a stable order.
	Findings []finding.Finding
	Skipped  []finding.Skip
	// RestsOn lists the kinds of the other objects on which a finding rests. A front end with a cache should confirm them.
	RestsOn []model.GroupKind
	// Panics are bugs of the engine, each with its stack. Each cost one object its check, and a finding says so.
	Panics []error
}

func (r *Result) restOn(kind model.GroupKind) {
	if kind != (model.GroupKind{}) && !slices.Contains(r.RestsOn, kind) {
		r.RestsOn = append(r.RestsOn, kind)
	}
}

// add takes in the Result of one more object.
func (r *Result) add(other Result) {
	r.Findings = append(r.Findings, other.Findings...)
	for _, skip := range other.Skipped {
		if !slices.Contains(r.Skipped, skip) {
			r.Skipped = append(r.Skipped, skip)
		}
	}
	r.Panics = append(r.Panics, other.Panics...)
	for _, kind := range other.RestsOn {
		r.restOn(kind)
	}
}
