// Package diff says what a change of files does.
package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/command/united"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Differ compares inventories.
type Differ struct {
	Engine *validate.Engine
}

var inChange = validate.Circumstances{Occasion: validate.InChange}

// Read reads both sides, and compares them.
func (d Differ) Read(ctx context.Context, before, after inventory.Request) (*report.Report, error) {
	earlier, err := inventory.Read(ctx, before)
	if err != nil {
		return nil, fmt.Errorf("the old side: %w", err)
	}
	later, err := inventory.Read(ctx, after)
	if err != nil {
		return nil, fmt.Errorf("the new side: %w", err)
	}
	return d.Compare(ctx, earlier, later)
}

// Compare reports on the change from one set of files to another, environment by environment.
func (d Differ) Compare(ctx context.Context, before, after *inventory.Inventory) (*report.Report, error) {
	earlier, later := newVersions(before, after)
	for _, v := range []*version{earlier, later} {
		if err := v.ReadLiveWorkloads(ctx, v.Client); err != nil {
			return nil, err
		}
	}
	pairs := slices.DeleteFunc(pairUp(earlier, later), func(p pair) bool { return after.Environment != "" && p.name() != after.Environment })
	if len(pairs) == 0 && after.Environment != "" {
		return nil, after.Environments().CheckChoice()
	}
	r := new(report.Report)
	r.Findings = d.aboutInput(r, earlier, later)
	found := united.Findings{Engine: d.Engine}
	var changed tally
	for _, p := range pairs {
		c := p.comparison()
		if len(pairs) > 1 {
			found.Label = p.name()
		}
		r.Findings = append(r.Findings, d.Engine.Options().Policy.Judge(nil, inChange, p.aboutDestination()...)...)
		change := validate.Change{After: c.after.world, OnlyWritten: true}
		if changed.add(c, found.Label) {
			change = c.change()
		}
		if c.movesRelease() {
			found.Add(nil, d.judgeMove(ctx, c))
			// Both sides are judged by the new release, so that only the edits are left to tell.
			change.Before = change.Before.With(func(facts *model.Facts) { facts.Version = change.After.Facts().Version })
		}
		if err := found.Judge(ctx, c.after.environment, change, validate.InChange); err != nil {
			return nil, err
		}
	}
	found.AddTo(r)
	finding.Sort(r.Findings)
	r.AddChecked(after.Environments().JudgedObjects()...)
	r.Verdict, r.Pools = changed.answer(r), changed.rows(r.Findings)
	if len(changed.touches) == 0 && hasChartDefaults(after) {
		r.Verdict += " A chart was rendered with its default values only: give yours with --values."
	}
	return r, nil
}

// hasChartDefaults reports whether an edit to a chart may show only with values that were not given.
func hasChartDefaults(in *inventory.Inventory) bool {
	return slices.ContainsFunc(in.Objects, func(o *model.Object) bool {
		rendering := inventory.DocumentOf(o.Source).Rendering
		return rendering != nil && rendering.Tool == manifest.Helm && rendering.Variant == ""
	})
}
