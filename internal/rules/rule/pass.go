package rule

import (
	"context"
	"reflect"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Input is one object and what is known around it.
type Input struct {
	Object *model.Object
	// World holds the other objects. Its own version of Object is passed over.
	World    *model.World
	Occasion Occasion
	Release  release.Release
	// Violations are what Schema, which SchemaName names in messages, refuses or prunes in Object.
	Violations []release.Violation
	Schema     *release.Schema
	SchemaName string
	// AlsoChecked tells which objects of the World get a check of their own, so that a fault of two is reported once.
	AlsoChecked func(*model.Object) bool
}

// Settings are the same for every object.
type Settings struct {
	// Catalog may be nil. Rules use Pass.Catalog, which is the one for the object.
	Catalog                      *catalog.Catalog
	OverlaysReadPoolRequirements bool
	// RuleNames are the words that plumbline/ignore takes, and IsStripMode tells those of plumbline/strip.
	RuleNames   []string
	IsStripMode func(string) bool
	// Refuses reports whether the user has made a rule refuse writes.
	Refuses func(*Rule) bool
	// Stripped returns the entries that an object's annotation records as removed.
	Stripped func(*model.Object) []requirement.Entry
	// FaultsUnder returns what the rules of the stage Object find under another release, one for each cause.
	FaultsUnder func(*model.Object, release.Release) []Fault
}

// Pass is one object's run through the rules, with the work that they share.
type Pass struct {
	Input
	Reporter
	Settings *Settings
	Matcher  reach.Matcher
	Provider provider.ID
	// Facts are the World's, but for the settings of a controller that does not run this object.
	Facts model.Facts
	// Catalog is nil if there is none for the provider. Otherwise Types are those that the object allows.
	Catalog *catalog.Catalog
	Types   catalog.Types
	Budgets budget.List
	// Stored is the version that the object replaces, or nil. Before is the world before a move.
	Stored *model.Object
	Before *model.World
	// Change is nil unless the object is judged as part of one.
	Change *Change

	shared map[reflect.Type]any
}

// EmptyWorld has nothing in it.
var EmptyWorld = model.NewWorld(nil, model.Facts{})

// NewPass does the work that most rules need.
func NewPass(in Input, settings *Settings) *Pass {
	p := &Pass{Input: in, Settings: settings, Provider: in.World.ProviderOf(in.Object)}
	p.Facts = in.World.FactsFor(p.Provider)
	p.Matcher = reach.Matcher{World: in.World, Catalog: settings.Catalog, ReadsRequirements: settings.OverlaysReadPoolRequirements, Release: p.Release}
	p.Catalog = p.Matcher.CatalogFor(in.Object, p.Provider)
	if p.Catalog != nil {
		p.Types = p.Catalog.Matching(p.Narrowing())
	}
	if in.Object.Pool != nil {
		p.Budgets = budget.Of(in.Object.Pool)
	}
	return p
}

// Run runs those of the rules that concern the object, in order.
func (p *Pass) Run(ctx context.Context, rules []*Rule) {
	for _, r := range rules {
		run := r.Run
		if p.Occasion == BeforeMove && r.RunOnMove != nil {
			run = r.RunOnMove
		}
		if r.concerns(p.Object) && ctx.Err() == nil {
			p.running = r
			run(p)
		}
	}
}

// Shared returns the result of work that several rules need, which it does once for the object. Its type is its key.
func Shared[T any](p *Pass, work func(*Pass) T) T {
	key := reflect.TypeFor[T]()
	if done, isDone := p.shared[key]; isDone {
		return done.(T)
	}
	if p.shared == nil {
		p.shared = map[reflect.Type]any{}
	}
	result := work(p)
	p.shared[key] = result
	return result
}

// Supply returns what a pool or a claim can launch.
func (p *Pass) Supply(pool *model.Object) supply.Supply {
	own := supply.Of(pool, p.World, p.Settings.Catalog)
	if p.Object.Class != nil && pool.Node.ClassRef == kinds.RefTo(p.Object) {
		own.Class = p.Object
	}
	return own
}

// NeedsCatalog reports whether there is a catalog, and skips the rule if not.
func (p *Pass) NeedsCatalog() bool {
	if p.Catalog == nil && len(p.Object.Requirements) > 0 {
		p.Skip("there is no instance catalog for the provider")
	}
	return p.Catalog != nil
}
