package validate

import (
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/rules/schema"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// isExcused reports whether the object's annotation has all the entries that name a fault.
func isExcused(o *model.Object, needed []model.Excuse) bool {
	listed := o.Excuses()
	return needed != nil && !slices.ContainsFunc(needed, func(excuse model.Excuse) bool { return !slices.Contains(listed, excuse) })
}

// offered writes the annotation that lets a write through, with the entries that the object has already.
func offered(o *model.Object, ruleName string, needed []model.Excuse) string {
	const mostNamed = 5
	var entries []string
	for _, excuse := range needed {
		entries = append(entries, excuse.String())
	}
	if entries == nil || len(entries) > mostNamed {
		entries = []string{ruleName}
	}
	var kept []string
	for _, excuse := range o.Excuses() {
		if !slices.Contains(entries, excuse.String()) {
			kept = append(kept, excuse.String())
		}
	}
	return model.IgnoreAnnotation + ": " + strings.Join(append(kept, entries...), ",")
}

// unusedExcuses finds the entries of the object's annotation whose rule has had all its input, and has nothing for them.
func (r *review) unusedExcuses() []rule.Fault {
	excuses := r.object.Excuses()
	if excuses == nil || r.object.Unresolved || r.pass.IsRemoved() || r.circumstances.Occasion == BeforeMove || r.circumstances.SpecUnchanged {
		return nil
	}
	// A fault of two objects may have been left to the other's check, and an annotation may keep a rule from reporting.
	bare := *r.object
	bare.Annotations = nil
	alone := r.passOf(Input{Object: &bare, Release: r.in.Release}, r.pass.World)
	alone.AlsoChecked = func(*model.Object) bool { return false }
	faults := slices.Concat(r.pass.Faults, r.findFaults(alone).Faults)
	var unused []rule.Fault
	for _, excuse := range excuses {
		isFor := func(f rule.Fault) bool {
			return f.Rule.Name == excuse.Rule && (excuse.What == "" || slices.Contains(f.Excuses(), excuse))
		}
		isSkipped := slices.ContainsFunc(r.pass.Skipped, func(skip finding.Skip) bool { return skip.Rule == excuse.Rule })
		if r.mayJudge(excuse) && !isSkipped && !slices.ContainsFunc(faults, isFor) {
			unused = append(unused, input.Unused(excuse))
		}
	}
	return unused
}

// mayJudge reports whether this occasion can show that an entry is not needed.
func (r *review) mayJudge(excuse model.Excuse) bool {
	switch made := rulesByName()[excuse.Rule]; {
	case made == nil || made.Run == nil:
		return false
	case made.RefusesEdits: // its entries are for one change, which files may not have brought to the cluster yet
		isLive := r.circumstances.Occasion == InFiles && !r.object.FromManifest()
		return isLive || r.circumstances.Occasion == OnUpdate && slices.Contains(r.stored.Excuses(), excuse)
	default:
		return made.Stage == rule.Object && (r.object.Source != nil || !slices.Contains(schema.Rules(), made))
	}
}
