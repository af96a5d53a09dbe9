package validate

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/rules/schema"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// review is one object's way through a judgement.
type review struct {
	*judgement
	in Input
	// stored is the version that the object replaces, or nil.
	object, stored *model.Object
	pass           *rule.Pass
	// earlier holds the faults of the stored version, once they are needed.
	earlier *rule.Pass
	// isRepair is true where the API server refused the stored version, and isRefused where it will refuse this one.
	isRepair, isRefused bool
	// failure is set where a rule has panicked.
	failure Result
}

func (j *judgement) reviewOf(in Input) (r *review) {
	r = &review{judgement: j, in: in, object: in.Object, stored: in.Stored}
	defer j.survive(in.Object.At(""), &r.failure)
	if r.stored == nil && j.Before != nil && j.circumstances.Occasion != OnCreate {
		r.stored = j.Before.Get(kinds.Of(in.Object), in.Object.Name)
	}
	r.pass = j.passOf(in, cmp.Or(in.World, j.around()))
	if j.circumstances.Occasion == BeforeMove {
		r.pass.Before = j.Before
		r.pass.Run(j.ctx, j.rules.move)
		return r
	}
	j.findFaults(r.pass)
	if r.stored != nil && r.stored.FromManifest() && !bytes.Equal(r.stored.JSON, r.object.JSON) {
		r.isRepair = j.hasRefusal(r.earlierPass(), r.pass.Faults, j.doubtOnAssumedRelease)
	}
	if r.stored != nil && !r.isRepair {
		r.pass.Stored = r.stored
		r.pass.Run(j.ctx, j.rules.edit)
	}
	if j.Before != nil && slices.ContainsFunc(r.pass.Faults, isRefusal) {
		var earlier []rule.Fault
		if r.stored != nil {
			earlier = r.earlierPass().Faults
		}
		r.isRefused = j.hasRefusal(r.pass, earlier, j.doubtOn)
	}
	return r
}

func (j *judgement) removalOf(o *model.Object) *review {
	return &review{judgement: j, object: o, pass: j.passOf(Input{Object: o}, j.Before)}
}

// passOf fills in from the world what the Input leaves out.
func (j *judgement) passOf(in Input, world *model.World) *rule.Pass {
	o := in.Object
	owner := world.ProviderOf(o)
	if !in.Release.ID.IsZero() {
		world = world.With(func(facts *model.Facts) { facts.Release = in.Release.ID })
	}
	given := rule.Input{
		Object: o, World: world, Occasion: j.circumstances.Occasion, Release: world.Release(owner),
		Violations: in.Violations, Schema: in.Schema, SchemaName: in.SchemaName,
		AlsoChecked: func(other *model.Object) bool { return j.isChecked(other, world) },
	}
	if in.Schema == nil && o.Source != nil {
		crds := world.CRDs(owner)
		given.Schema, given.SchemaName = crds.Schema, crds.Name
		if j.circumstances.Occasion != BeforeMove {
			given.Violations = violationsOf(o, crds)
		}
	}
	return rule.NewPass(given, j.settings)
}

// isChecked reports whether an object of a world gets a check of its own, so that a fault of two is reported once.
func (j *judgement) isChecked(o *model.Object, world *model.World) bool {
	if j.After == nil || world == j.After {
		return j.isWritten[o]
	}
	now := j.After.Get(kinds.Of(o), o.Name)
	return now == nil || j.isWritten[now]
}

func violationsOf(o *model.Object, crds model.CRDs) []release.Violation {
	if o.Class != nil && !kinds.IsInWrongGroup(o) && (o.Provider.Traits().Managed || crds.Schema.Kind(o.Group(), o.Kind) == nil) {
		return nil // we do not have its CRD
	}
	violations := crds.Violations(o)
	for _, repeated := range o.Source.Repeated {
		violations = append(violations, release.Violation{Code: release.DuplicateField, Field: repeated, Problem: "this field is set twice", Fix: "Merge the two into one."})
	}
	return violations
}

func (j *judgement) findFaults(pass *rule.Pass) *rule.Pass {
	if schema.IsNotServed(pass.Violations) {
		// The other rules would read the fields of one API version as those of another.
		pass.Run(j.ctx, []*rule.Rule{schema.APINotServed})
		return pass
	}
	pass.Run(j.ctx, j.rules.object)
	pass.Faults = slices.DeleteFunc(pass.Faults, func(f rule.Fault) bool { return restsOnUnknown(pass.Object, &f) })
	if source := pass.Object.Source; source != nil && source.Revealed != nil {
		revealed := j.findFaults(j.passOf(Input{Object: source.Revealed}, pass.World))
		pass.Faults = append(pass.Faults, concealed(pass, revealed)...)
	}
	return pass
}

func (r *review) earlierPass() *rule.Pass {
	if r.earlier == nil {
		world := r.pass.World
		if r.After != nil && r.Before != nil {
			world = r.Before
		}
		r.earlier = r.findFaults(r.passOf(Input{Object: r.stored, Release: r.in.Release}, world))
	}
	return r.earlier
}

func isRefusal(f rule.Fault) bool { return f.Consequence.IsRefusal }

// hasRefusal reports whether the API server refuses the object for a fault that its other version does not share. An earlier
// version that is refused with assumed values counts as refused, since nothing says that it was ever stored.
func (j *judgement) hasRefusal(pass *rule.Pass, others []rule.Fault, doubt func(*rule.Pass, *rule.Fault) string) bool {
	isShared := findOld(pass.Faults, others)
	for i := range pass.Faults {
		if isRefusal(pass.Faults[i]) && !isShared[i] && doubt(pass, &pass.Faults[i]) == "" {
			return true
		}
	}
	return false
}

func (j *judgement) isNeverStored(o *model.Object) (isRefused bool) {
	defer j.survive(o.At(""), new(Result))
	return o.Source != nil && j.hasRefusal(j.findFaults(j.passOf(Input{Object: o}, j.Before)), nil, j.doubtOnAssumedRelease)
}

func (r *review) addEffects(change *rule.Change) {
	if r.failure.Panics != nil || r.isRefused {
		return
	}
	defer r.survive(r.object.At(""), &r.failure)
	r.pass.Change = change
	if r.pass.IsRemoved() {
		r.pass.Run(r.ctx, r.rules.removal)
	} else {
		r.pass.Run(r.ctx, r.rules.effect)
	}
}

// conclude gives each fault its verdict.
func (r *review) conclude() (result Result) {
	if r.failure.Panics != nil {
		return r.failure
	}
	defer r.survive(r.object.At(""), &result)
	policy := r.options.Policy
	faults := r.pass.Faults
	isOld := make([]bool, len(faults))
	if r.stored != nil && r.circumstances.Occasion.HasPast() && len(faults) > 0 {
		isOld = findOld(faults, r.earlierPass().Faults)
	}
	for i := range faults {
		// A repair is a create, so the errors that it leaves are news.
		isOld[i] = isOld[i] && (!r.isRepair || faults[i].Severity != finding.Error)
	}
	unused := r.unusedExcuses()
	faults, isOld = slices.Concat(faults, unused), slices.Concat(isOld, make([]bool, len(unused)))
	result.Skipped = policy.Heeded(r.pass.Skipped...)
	var said causes
	for i := range faults {
		current := datedFault{&faults[i], isOld[i]}
		if said.explain(current) {
			continue
		}
		said.add(current)
		f := current.Finding(r.object)
		f.Impacts = slices.Concat(f.Impacts, r.pass.PoolsStoppedBy(current.Fault))
		known := standing{isOld: current.isOld, needsTwo: current.NeedsTwo(), mayBeRename: current.MayBeRename}
		known.excuses = current.Excuses
		known.doubt = func() string { return r.doubtOn(r.pass, current.Fault) }
		if policy.decide(&f, r.object, r.circumstances, known) {
			result.Findings = append(result.Findings, f)
			result.restOn(current.RestsOn)
		}
	}
	if r.circumstances.Occasion == InFiles && r.object.Source == nil && r.pass.World.IsLive() && r.object.Class == nil {
		result.Findings = append(result.Findings, policy.Judge(r.object, r.circumstances, storedFaults(r.object, r.pass.World)...)...)
	}
	finding.Sort(result.Findings)
	return result
}

// storedFaults finds what the CRDs have come to refuse since an object was stored. Nothing can be stripped from it now.
func storedFaults(o *model.Object, world *model.World) []finding.Finding {
	unannotated := *o
	unannotated.Annotations = nil
	in := mutate.Input{Object: &unannotated, Stored: o, Mode: mutate.Off}
	if crds := world.Facts().CRDs; crds != nil {
		in.Installed = crds.Schema
	}
	return append(mutate.Plan(in).Findings, mutate.CheckRecord(o)...)
}
