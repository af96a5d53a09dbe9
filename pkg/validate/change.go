package validate

import (
	"cmp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/impact"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/changes"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Change is a set of objects before and after some were written or removed. Only Before is required.
type Change struct {
	Before *model.World
	// After is the world afterwards. What Before has and it lacks is removed. The default is Before with the Written laid over it.
	After *model.World
	// Written are the objects to check. Their Stored and World default to their version in Before, and to After or else Before.
	Written []Input
	// Orphans is true where what is removed leaves its nodes behind, as with kubectl delete --cascade=orphan.
	Orphans bool
	// StoredViolations returns what the schema refused in an object of Before, so that an old violation is known as old.
	StoredViolations func(*model.Object) []release.Violation
	// Workloads are those after the change, or nil if they were not read. EarlierWorkloads is nil if they are the same before it.
	Workloads, EarlierWorkloads *model.Workloads
	// Claims returns the metadata of a pool's claims, or nil if they could not be read. It is nil where there is no cluster.
	Claims func(pool string) []*model.Object
	// Release returns the controller's release for a provider. The default is the newest.
	Release func(provider.ID) release.Release
	// Stopped is as in an Input.
	Stopped func() bool
}

// Compare judges a change: the faults of the objects that it writes, and what it does to nodes and workloads.
// The findings on a removed object have the kind and name that it had, and those on a workload have the workload's.
func (e *Engine) Compare(change Change, c Circumstances) Result {
	shared := e.describeChange(&change)
	var all Result
	for _, in := range change.Written {
		all.add(e.evaluate(change.complete(in), c, shared, &change))
	}
	for _, o := range shared.Removed {
		all.add(e.evaluateRemoval(Input{Object: o, World: change.Before, Release: change.Release(o.Provider), Stopped: change.Stopped}, c, shared))
	}
	if change.EarlierWorkloads != nil {
		all.add(e.evaluateWorkloads(shared, c))
	}
	finding.Sort(all.Findings)
	return all
}

func (e *Engine) describeChange(change *Change) *rule.Change {
	named := change.Release
	change.Release = func(id provider.ID) release.Release {
		if named == nil || id.Traits().Managed {
			return controller.Guess(id)
		}
		return named(id)
	}
	described := &impact.Change{
		Before:    impact.State{World: change.Before, Workloads: cmp.Or(change.EarlierWorkloads, change.Workloads)},
		World:     change.After,
		Workloads: change.Workloads,
		Orphans:   change.Orphans,
		Removed:   change.removed(),
		Release:   change.Release,
		Stopped:   change.Stopped,
		Scheduler: func(state impact.State) *scheduling.Scheduler {
			return scheduling.New(scheduling.Input{
				World: state.World, Workloads: state.Workloads, Catalog: scheduling.CatalogsOf(e.options.Catalog), Release: change.Release,
				OverlaysReadRequirements: e.options.OverlaysReadPoolRequirements, MinValuesBestEffort: e.options.MinValuesBestEffort,
				IgnoreUsage: true, // a pool that is full today still fits
			})
		},
	}
	for _, in := range change.Written {
		described.Written = append(described.Written, in.Object)
	}
	return &rule.Change{Change: described, Claims: change.Claims}
}

func (change *Change) removed() []*model.Object {
	if change.After == nil {
		return nil
	}
	return slices.DeleteFunc(change.Before.Objects(), func(o *model.Object) bool { return change.After.Get(kinds.Of(o), o.Name) != nil })
}

func (change *Change) complete(in Input) Input {
	in.Stored = cmp.Or(in.Stored, change.Before.Get(kinds.Of(in.Object), in.Object.Name))
	in.World = cmp.Or(in.World, change.After, change.Before)
	if in.Stopped == nil {
		in.Stopped = change.Stopped
	}
	return in
}

// earlier turns the Input of a written object into that of its stored version. The Change may be nil.
func (change *Change) earlier(in Input) Input {
	before := in
	before.Object = in.Stored
	before.Stored = nil
	before.Violations = nil
	before.Revealed = nil
	if change == nil || change.After == nil {
		return before
	}
	before.World = change.Before
	if change.StoredViolations != nil {
		before.Violations = change.StoredViolations(in.Stored)
	}
	if in.AlsoChecked != nil {
		before.AlsoChecked = func(other *model.Object) bool {
			now := change.After.Get(kinds.Of(other), other.Name)
			return now == nil || in.AlsoChecked(now)
		}
	}
	return before
}

func (e *Engine) evaluateRemoval(in Input, c Circumstances, shared *rule.Change) (result Result) {
	defer e.survive(in.Object, c, &result)
	pass := rule.NewPass(rule.Input(in), e.settings)
	pass.Change = shared
	pass.Run(changes.OnRemoval())
	return e.conclude(pass, make([]bool, len(pass.Faults)), c)
}

// evaluateWorkloads judges what the change does to the workloads themselves.
func (e *Engine) evaluateWorkloads(shared *rule.Change, c Circumstances) (result Result) {
	defer e.survive(&model.Object{Kind: "workload"}, c, &result)
	for _, f := range changes.StrandedByOwnChange(shared.Change) {
		if e.options.Policy.decide(&f, nil, c, standing{}) {
			result.Findings = append(result.Findings, f)
		}
	}
	result.add(e.workloadFaults(shared.Change, c))
	return result
}

// workloadFaults returns what the rules on workloads find after the change, but for the workloads that it strands.
func (e *Engine) workloadFaults(change *impact.Change, c Circumstances) Result {
	type fault struct {
		rule     string
		workload model.WorkloadRef
	}
	faultOf := func(f finding.Finding) fault {
		return fault{f.Rule, model.WorkloadRef{Kind: f.Kind, Namespace: f.Namespace, Name: f.Name}}
	}
	after := e.AuditWorkloads(WorkloadInput{World: change.After(), Workloads: change.Workloads, Release: change.Release})
	if len(after.Findings) == 0 {
		return after
	}
	isOld := map[fault]bool{}
	if c.Occasion.hasPast() {
		before := e.AuditWorkloads(WorkloadInput{World: change.Before.World, Workloads: change.Before.Workloads, Release: change.Release})
		for _, f := range before.Findings {
			isOld[faultOf(f)] = true
		}
	}
	after.Findings = slices.DeleteFunc(after.Findings, func(f finding.Finding) bool { return isOld[faultOf(f)] || change.Strands(faultOf(f).workload) })
	return after
}
