package validate

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/impact"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/internal/parallel"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Change is a world before and after some objects were written or removed. Every call of the engine comes to one.
type Change struct {
	// Before is nil where there was nothing.
	Before *model.World
	// After is the world afterwards. What Before has and it lacks is removed. The default is Before with the Written laid over it.
	After *model.World
	// Written are the objects to check. Their Stored and World default to their version in Before, and to After or else Before.
	Written []Input
	// Orphans is true where what is removed leaves its nodes behind, as with kubectl delete --cascade=orphan.
	Orphans bool
	// OnlyWritten leaves out what is said of workloads, and of the world as a whole.
	OnlyWritten bool
}

// judgement is one call of Judge.
type judgement struct {
	*Engine
	Change
	ctx           context.Context
	circumstances Circumstances
	isWritten     map[*model.Object]bool
	// withdrawn are the new objects that the API server will refuse.
	withdrawn []*model.Object
	obstacles map[poolWithClass]*supply.Obstacle
}

// Judge is the one way through the engine. It finds the faults of what a change writes, then what the change does to nodes
// and workloads, and gives each finding its verdict. Once the context has ended, the Result is incomplete.
func (e *Engine) Judge(ctx context.Context, change Change, c Circumstances) Result {
	j := &judgement{Engine: e, Change: change, ctx: ctx, circumstances: c}
	if len(change.Written) > 1 {
		j.isWritten = make(map[*model.Object]bool, len(change.Written))
		for _, in := range change.Written {
			j.isWritten[in.Object] = true
		}
	}
	reviews := make([]*review, len(change.Written))
	parallel.Each(len(reviews), func(i int) { reviews[i] = j.reviewOf(change.Written[i]) })
	effects := j.effectsOf(reviews)
	if effects != nil {
		removals := make([]*review, len(effects.Removed))
		for i, o := range effects.Removed {
			removals[i] = j.removalOf(o)
		}
		reviews = slices.Concat(reviews, removals)
		for _, r := range reviews {
			r.addEffects(effects)
		}
	}
	results := make([]Result, len(reviews))
	parallel.Each(len(reviews), func(i int) { results[i] = reviews[i].conclude() })
	var all Result
	for _, result := range results {
		all.add(result)
	}
	if !change.OnlyWritten && !c.Occasion.IsWrite() {
		all.add(j.judgeWorkloads(effects))
		all.add(j.judgeWorld())
	}
	return all
}

// around returns the world in which the written objects are judged.
func (j *judgement) around() *model.World { return cmp.Or(j.After, j.Before, rule.EmptyWorld) }

// effectsOf describes the change as a cluster would take it: it starts from what could be stored, and leaves out the edits
// that would be refused. It returns nil where nothing that exists is touched.
func (j *judgement) effectsOf(reviews []*review) *rule.Change {
	isEdit := func(r *review) bool { return r.stored != nil }
	if j.Before == nil || j.circumstances.Occasion == BeforeMove || j.After == nil && !slices.ContainsFunc(reviews, isEdit) {
		return nil
	}
	change := &impact.Change{Before: j.Before, World: j.After, Orphans: j.Orphans, Context: j.ctx}
	schedulers := map[*model.World]*scheduling.Scheduler{}
	change.Scheduler = func(world *model.World) *scheduling.Scheduler {
		if schedulers[world] == nil {
			schedulers[world] = j.scheduler(world, true)
		}
		return schedulers[world]
	}
	var neverStored, restored []*model.Object
	for _, r := range reviews {
		switch {
		case r.isRefused && r.stored != nil && !r.isRepair:
			restored = append(restored, r.stored)
		case r.isRefused:
			j.withdrawn = append(j.withdrawn, r.object)
		default:
			change.Written = append(change.Written, r.object)
		}
		if r.isRepair {
			neverStored = append(neverStored, r.stored)
		}
	}
	for _, o := range j.removed() {
		if j.isNeverStored(o) {
			neverStored = append(neverStored, o)
		} else {
			change.Removed = append(change.Removed, o)
		}
	}
	if neverStored != nil {
		change.Before = j.Before.Changed(nil, neverStored)
	}
	if j.After != nil && len(restored)+len(j.withdrawn) > 0 {
		change.World = j.After.Changed(restored, j.withdrawn)
	}
	return &rule.Change{Change: change}
}

func (j *judgement) removed() []*model.Object {
	if j.After == nil {
		return nil
	}
	return slices.DeleteFunc(j.Before.Objects(), func(o *model.Object) bool { return j.After.Get(kinds.Of(o), o.Name) != nil })
}

// judgeWorld runs the rules that are about no one object.
func (j *judgement) judgeWorld() (result Result) {
	defer j.survive(finding.Location{}, &result)
	run := func(before, world *model.World) *rule.WorldPass {
		pass := &rule.WorldPass{Before: before, World: world, Occasion: j.circumstances.Occasion, Scheduler: j.scheduler(world, false)}
		pass.Cluster = disruption.New(world, pass.Scheduler)
		pass.Run(j.rules.all)
		return pass
	}
	pass := run(j.Before, j.around())
	isOld := make([]bool, len(pass.Faults))
	if len(pass.Faults) > 0 && j.Before != nil && j.circumstances.Occasion.HasPast() {
		isOld = findOld(pass.Faults, run(nil, j.Before).Faults)
	}
	result.Skipped = j.options.Policy.Heeded(pass.Skipped...)
	for i := range pass.Faults {
		f := pass.Faults[i].Finding(nil)
		if j.options.Policy.decide(&f, nil, j.circumstances, standing{isOld: isOld[i]}) {
			result.Findings = append(result.Findings, f)
		}
	}
	return result
}

// survive turns a panic into a Result that says what was not checked. It must be deferred.
func (j *judgement) survive(at finding.Location, result *Result) {
	if cause := recover(); cause != nil {
		*result = Result{
			Findings: j.options.Policy.Judge(nil, j.circumstances, input.MetBug(at)),
			Panics:   []error{fmt.Errorf("checking %s: %v\n%s", at.Object(), cause, debug.Stack())},
		}
	}
}
