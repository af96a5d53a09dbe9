package rule

import (
	"slices"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Input is one object and what is known around it. The fields are described at validate.Input, which converts to it.
type Input struct {
	Object, Stored *model.Object
	World          *model.World
	Release        release.Release
	Violations     []release.Violation
	Schema         *release.Schema
	SchemaName     string
	Target         *release.Release
	AlsoChecked    func(*model.Object) bool
	Claims         []*model.Object
	Now            time.Time
	Doubt          func(*model.Object) string
	Revealed       *Input
	Stopped        func() bool
}

// Settings are the same for every object.
type Settings struct {
	// Catalog may be nil. Rules use Pass.Catalog, which is the one for the object.
	Catalog                      *catalog.Catalog
	OverlaysReadPoolRequirements bool
	MinValuesBestEffort          bool
	// RuleNames are the words that plumbline/ignore takes, and IsStripMode tells those of plumbline/strip.
	RuleNames   []string
	IsStripMode func(string) bool
}

// Pass is one object's run through the rules, with the work that they share.
type Pass struct {
	Input
	Settings *Settings
	Matcher  reach.Matcher
	Provider provider.ID
	// Facts are the World's, but for the settings of a controller that does not run this object.
	Facts model.Facts
	// Catalog is nil if there is none for the provider. Otherwise Types are those that the object allows.
	Catalog *catalog.Catalog
	Types   catalog.Types
	Budgets budget.List
	// Change is nil unless the object is judged as part of one.
	Change *Change

	// Faults and Skipped are what the rules have reported so far.
	Faults  []Fault
	Skipped []finding.Skip

	running          *Rule
	targetViolations []release.Violation
	targetValidated  bool
}

var emptyWorld = model.NewWorld(nil, model.Facts{})

// NewPass fills in what the Input leaves out.
func NewPass(in Input, settings *Settings) *Pass {
	if in.World == nil {
		in.World = emptyWorld
	}
	if in.AlsoChecked == nil {
		in.AlsoChecked = func(*model.Object) bool { return false }
	}
	p := &Pass{Input: in, Settings: settings, Provider: in.World.ProviderOf(in.Object), Facts: in.World.Facts()}
	if p.Provider.Traits().Managed {
		// The controller that we can see, if any, runs other pools.
		p.Release = release.Release{}
		p.Facts = model.Facts{Listed: p.Facts.Listed, Served: p.Facts.Served, MinValuesPolicy: model.MinValuesHidden}
	}
	if p.Release.ID.IsZero() {
		p.Release = controller.Guess(p.Provider)
	}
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
func (p *Pass) Run(rules []*Rule) {
	for _, r := range rules {
		if p.Stopped != nil && p.Stopped() {
			return
		}
		if r.concerns(p.Object) {
			p.running = r
			r.Run(p)
		}
	}
}

// Report adds a fault of the running rule.
func (p *Pass) Report(f Fault) {
	if f.Subject == (Subject{}) {
		f.Subject = OnField(f.Field)
	}
	f.Rule = p.running
	p.Faults = append(p.Faults, f)
}

// Skip records that the running rule lacks its input.
func (p *Pass) Skip(reason string) { p.Skipped = append(p.Skipped, p.running.Skip(reason)) }

// Reported counts the faults of the running rule.
func (p *Pass) Reported() int {
	count := 0
	for i := len(p.Faults) - 1; i >= 0 && p.Faults[i].Rule == p.running; i-- {
		count++
	}
	return count
}

// Faulted reports whether an earlier rule found an error on the subject.
func (p *Pass) Faulted(subject Subject) bool {
	return slices.ContainsFunc(p.Faults, func(f Fault) bool { return f.Subject == subject && f.Severity == finding.Error })
}

// NeedsCatalog reports whether there is a catalog, and skips the rule if not.
func (p *Pass) NeedsCatalog() bool {
	if p.Catalog == nil && len(p.Object.Requirements) > 0 {
		p.Skip("there is no instance catalog for the provider")
	}
	return p.Catalog != nil
}

// TargetViolations returns what the target release's CRD refuses or prunes in the object.
func (p *Pass) TargetViolations() []release.Violation {
	if p.Target != nil && !p.targetValidated {
		p.targetViolations = p.Target.Schema.Validate(p.Object.JSON)
		p.targetValidated = true
	}
	return p.targetViolations
}
