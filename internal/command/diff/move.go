package diff

import (
	"context"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/command/preflight"
	"github.com/plumbline-k8s/plumbline/internal/rules/moves"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// movesRelease reports whether the change installs another release than before.
func (c comparison) movesRelease() bool {
	before, after := c.before.world.Facts(), c.after.world.Facts()
	return after.Release.IsZero() && !before.Version.IsZero() && !after.Version.IsZero() && before.Version != after.Version
}

// judgeMove gives what preflight finds on the way to the release that the change installs.
func (d Differ) judgeMove(ctx context.Context, c comparison) validate.Result {
	from, to := c.before.world.Facts().Controller, c.after.world.Facts().Controller
	running := c.after.world.With(func(facts *model.Facts) { facts.Version = from.Version })
	change, err := preflight.Move{Engine: d.Engine, To: to.Version}.Change(running, c.after.objects)
	if err != nil {
		return validate.Result{Skipped: []finding.Skip{moves.UpgradePath.Skip(err.Error())}}
	}
	circumstances := validate.Circumstances{Occasion: validate.BeforeMove}
	if to.IsVersionAssumed {
		circumstances.Doubt = "This is only a warning, since the release is assumed."
	}
	result := d.Engine.Judge(ctx, change, circumstances)
	for i, f := range result.Findings {
		if moves.ClaimsNotChecked.Made(f) {
			result.Findings[i].Severity = finding.Note // a repository never has claims
		}
	}
	// What the same change puts into an object is told as any other new fault.
	result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool {
		isNew := func(o *model.Object) bool { return o.Kind == f.Kind && o.Name == f.Name }
		return moves.TargetRefuses.Made(f) && slices.ContainsFunc(missingFrom(c.before.objects, c.after.objects), isNew)
	})
	return result
}
