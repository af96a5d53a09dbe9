// Package validate is the engine, which runs the rules, and the one policy, which turns what they find into verdicts.
package validate

import (
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/drift"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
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
	// MinValuesBestEffort is true where the controller runs with that policy.
	MinValuesBestEffort bool
}

// Engine checks objects. It does no I/O, and is safe for concurrent use.
type Engine struct {
	options  Options
	settings *rule.Settings
	rules    []*rule.Rule
}

// New returns an Engine, or an error if the policy names a rule or a level that does not exist.
func New(options Options) (*Engine, error) {
	if err := options.Policy.check(); err != nil {
		return nil, err
	}
	settings := &rule.Settings{
		Catalog: options.Catalog, OverlaysReadPoolRequirements: options.OverlaysReadPoolRequirements,
		MinValuesBestEffort: options.MinValuesBestEffort, RuleNames: ruleNames(), IsStripMode: isStripMode,
	}
	return &Engine{options: options, settings: settings, rules: allRules()}, nil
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
	// World holds the other objects. Its own version of Object is passed over.
	World *model.World
	// Release is the controller's; the default is the newest. Without a Schema, it is taken as a guess.
	Release release.Release
	// Violations are what Schema, which SchemaName names in messages, refuses or prunes in Object.
	Violations []release.Violation
	Schema     *release.Schema
	SchemaName string
	// Target is a release that the cluster must be able to move to.
	Target *release.Release
	// AlsoChecked tells which objects of the World get a check of their own, so that a fault of two is reported once.
	AlsoChecked func(*model.Object) bool
	// Claims are the metadata of a pool's claims at the time Now. They are nil if they were not read; see MayDrift.
	Claims []*model.Object
	Now    time.Time
	// Doubt returns a sentence for an object, this one or another, that may not reach this cluster as it was read, and
	// otherwise "". A fault that rests on such an object is at most a warning, and the sentence says why.
	Doubt func(*model.Object) string
	// Revealed is the same object with values that may not be shown, such as those that Terraform marks as sensitive.
	Revealed *rule.Input
	// Stopped is asked between rules. Once it returns true, the Result is incomplete and must be thrown away.
	Stopped func() bool
}

// Result is the verdict on one object, or on several.
type Result struct {
	// Findings has the gravest first, and otherwise a stable order.
	Findings []finding.Finding
	Skipped  []finding.Skip
	// RestsOn lists the kinds of the other objects on which a finding rests. A front end with a cache should confirm them.
	RestsOn []model.GroupKind
	// CannotLaunch gives the first cause for which a pool launches nothing, whatever the policy silences.
	CannotLaunch string
	// Panics are bugs of the engine, each with its stack. Each cost one object its check, and a finding says so.
	Panics []error
}

// MayDrift reports whether the edit could replace nodes, so that Input.Claims is worth reading.
// Compare needs no such question: it asks for claims only when it wants them.
func MayDrift(stored, edited *model.Object) bool {
	return stored != nil && edited.Pool != nil && drift.Compare(stored, edited) != nil
}

// Check judges an object as part of a whole set: every fault counts, old or new.
func (e *Engine) Check(in Input) Result { return e.Evaluate(in, Circumstances{Occasion: InFiles}) }

// Review judges a write by a user. Only a fault that the write brings in is an error.
func (e *Engine) Review(in Input, user string) Result {
	return e.Evaluate(in, Circumstances{Occasion: OnWrite(in.Stored), User: user})
}

// Unconfirmed returns the Result without what rests on other objects, for when a live read could not confirm them.
//
// Deprecated: it serves only the webhook. Call Review without a World.
func (e *Engine) Unconfirmed(in Input, user string) Result {
	in.World = nil
	result := e.Review(in, user)
	circumstances := Circumstances{Occasion: OnWrite(in.Stored), User: user}
	result.Findings = append(result.Findings, e.options.Policy.Judge(in.Object, circumstances, input.NotCompared(in.Object))...)
	finding.Sort(result.Findings)
	return result
}
