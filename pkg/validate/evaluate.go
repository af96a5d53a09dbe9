package validate

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/rules/changes"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/rules/schema"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Evaluate runs the rules on one object, and gives each fault its verdict. Check and Review are its usual forms.
func (e *Engine) Evaluate(in Input, c Circumstances) Result { return e.evaluate(in, c, nil, nil) }

// evaluate has a nil shared and change for an object that is judged alone.
func (e *Engine) evaluate(in Input, c Circumstances, shared *rule.Change, change *Change) (result Result) {
	defer e.survive(in.Object, c, &result)
	pass := e.run(in, shared)
	isOld := make([]bool, len(pass.Faults))
	if in.Stored != nil && c.Occasion.hasPast() && len(pass.Faults) > 0 {
		isOld = findOld(pass.Faults, e.run(change.earlier(in), nil).Faults)
	}
	return e.conclude(pass, isOld, c)
}

// survive turns a panic into a Result that says that the object was not checked. It must be deferred.
func (e *Engine) survive(o *model.Object, c Circumstances, result *Result) {
	cause := recover()
	if cause == nil {
		return
	}
	*result = Result{
		Findings: e.options.Policy.Judge(o, c, input.MetBug(o.At(""))),
		Panics:   []error{fmt.Errorf("checking %s: %v\n%s", o.At("").Object(), cause, debug.Stack())},
	}
}

func (e *Engine) run(in Input, shared *rule.Change) *rule.Pass {
	pass := rule.NewPass(rule.Input(in), e.settings)
	pass.Change = shared
	if schema.IsNotServed(in.Violations) {
		// The other rules would read the fields of one API version as those of another.
		pass.Run([]*rule.Rule{schema.APINotServed})
	} else {
		pass.Run(e.rules)
	}
	if in.Revealed != nil {
		pass.Faults = append(pass.Faults, concealed(pass, e.run(Input(*in.Revealed), nil))...)
	}
	return pass
}

// conclude drops the faults that an earlier one explains, and gives the others their verdict.
func (e *Engine) conclude(pass *rule.Pass, isOld []bool, c Circumstances) Result {
	policy := e.options.Policy
	result := Result{Skipped: policy.Heeded(pass.Skipped...)}
	var said causes
	for i := range pass.Faults {
		fault := &pass.Faults[i]
		if fault.Consequence.StopsLaunch && result.CannotLaunch == "" {
			result.CannotLaunch = fault.Message()
		}
		current := datedFault{fault, isOld[i]}
		if said.explain(current) {
			continue
		}
		said.add(current)
		f := fault.Finding(pass.Object)
		if !policy.decide(&f, pass.Object, c, standingOf(pass, current)) {
			continue
		}
		result.Findings = append(result.Findings, f)
		result.restOn(fault.RestsOn)
	}
	finding.Sort(result.Findings)
	return result
}

func standingOf(pass *rule.Pass, f datedFault) standing {
	return standing{
		isOld:       f.isOld,
		isUntouched: f.isOld && bytes.Equal(pass.Object.JSON, pass.Stored.JSON),
		// A user who raises workload-stranded asks for just that: the refusal of an edit, over other objects.
		needsTwo:    f.NeedsTwo() && f.Rule != changes.WorkloadStranded,
		mayBeRename: f.MayBeRename,
		doubt:       doubtOn(pass, f.Fault),
	}
}

func doubtOn(pass *rule.Pass, fault *rule.Fault) string {
	if pass.Doubt == nil {
		return ""
	}
	doubt := pass.Doubt(pass.Object)
	for _, other := range fault.Others {
		doubt = cmp.Or(doubt, pass.Doubt(other))
	}
	return doubt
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
			r.Skipped = finding.SortSkips(append(r.Skipped, skip))
		}
	}
	r.Panics = append(r.Panics, other.Panics...)
	for _, kind := range other.RestsOn {
		r.restOn(kind)
	}
}
