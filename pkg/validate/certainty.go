package validate

import (
	"cmp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/rules/schema"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// This file is the one place that weighs what is known of a fault's input. A fault that rests on an unknown value is none,
// and one that rests on an assumed value is at most a warning.

func restsOnUnknown(o *model.Object, f *rule.Fault) bool {
	if !o.FromManifest() {
		return false
	}
	if !o.Knows(field.Parse(f.Field)) {
		return true
	}
	return slices.ContainsFunc(f.Related, func(at finding.Location) bool {
		other := otherAt(o, f, at)
		return other != nil && !other.Knows(field.Parse(at.Field))
	})
}

// otherAt returns the object that one of a fault's related locations is in, or nil.
func otherAt(o *model.Object, f *rule.Fault, at finding.Location) *model.Object {
	for _, candidate := range append([]*model.Object{o}, f.Others...) {
		if candidate.Kind == at.Kind && candidate.Name == at.Name {
			return candidate
		}
	}
	return nil
}

// doubtOn returns a sentence that says what a fault assumes, or "" if it is proven.
func (j *judgement) doubtOn(pass *rule.Pass, f *rule.Fault) string {
	o := pass.Object
	doubt := o.Source.AssumptionOn(field.Parse(f.Field))
	for _, at := range f.Related {
		if other := otherAt(o, f, at); other != nil {
			doubt = cmp.Or(doubt, other.Source.AssumptionOn(field.Parse(at.Field)))
		}
	}
	for _, other := range f.Others {
		if pass.Facts.MayMixClusters && o.Source != nil && other.Source != nil && o.Source.Batch != other.Source.Batch {
			doubt = cmp.Or(doubt, "This is only a warning, since the two may be for different clusters; declare environments in the configuration to be sure.")
		}
	}
	if doubt == "" {
		return j.doubtOnAssumedRelease(pass, f)
	}
	return doubt
}

func (j *judgement) doubtOnAssumedRelease(pass *rule.Pass, f *rule.Fault) string {
	if pass.Release.IsAssumed && pass.Facts.CRDs == nil && pass.Object.Source != nil && !pass.Provider.Traits().Managed {
		return j.doubtOnRelease(pass, f)
	}
	return ""
}

// doubtOnRelease looks for a release in use under which the object does not fail in this way.
func (j *judgement) doubtOnRelease(pass *rule.Pass, f *rule.Fault) string {
	// What blocks a move rests on its target, whatever the release in use.
	if f.Rule.Stage != rule.Object || slices.Contains(f.Rule.Blocks, j.circumstances.Occasion) {
		return ""
	}
	// Every release that has overlays settles a tie in the same way, and judging ties again in each is costly.
	if pass.Object.Overlay != nil && slices.ContainsFunc(f.Others, func(o *model.Object) bool { return o.Overlay != nil }) {
		return ""
	}
	fails := func(other rule.Fault) bool {
		return other.Severity.Compare(f.Severity) <= 0 && other.Subject == f.Subject || other.Rule == schema.APINotServed
	}
	for _, candidate := range slices.Backward(release.InUse(pass.Release.ID.Provider)) {
		if !slices.ContainsFunc(j.findFaults(j.passOf(Input{Object: pass.Object, Release: candidate}, pass.World)).Faults, fails) {
			return "This is only a warning, since it is not so in " + candidate.ID.String() + "; name your release to be sure."
		}
	}
	return ""
}
