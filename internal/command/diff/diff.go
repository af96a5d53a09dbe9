// Package diff says what a change of files does: from one set of them to another, or when they are applied to a cluster.
package diff

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Differ compares inventories.
type Differ struct {
	Engine *validate.Engine
	Now    time.Time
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
	r := &report.Report{Environments: after.Releases()}
	if r.Environments == nil {
		r.Environments = before.Releases()
	}
	earlier, later := newVersions(before, after)
	for _, v := range []*version{earlier, later} {
		if err := v.ReadLiveWorkloads(ctx, v.Client); err != nil {
			return nil, err
		}
	}
	findings := d.aboutInput(r, earlier, later)
	var changed tally
	for _, p := range pairUp(earlier, later) {
		c := p.comparison()
		if !changed.add(c) {
			continue
		}
		found, err := d.judge(ctx, r, c, inChange)
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	r.Findings = report.Once(findings)
	finding.Sort(r.Findings)
	for _, o := range after.Objects {
		doc := after.Documents[o]
		r.Checked = append(r.Checked, finding.Location{Kind: o.Kind, Name: o.Name, File: doc.File, Rendering: doc.Rendering.String()})
	}
	r.Verdict = changed.String()
	if changed.isEmpty() && slices.ContainsFunc(r.Findings, isUnread) {
		r.Verdict = notKnown
	}
	if changed.isEmpty() && hasChartDefaults(after) {
		r.Verdict += " A chart was rendered with its default values only: give yours with --values."
	}
	return r, nil
}

func isUnread(f finding.Finding) bool {
	return f.Harm == finding.Unchecked && f.Severity != finding.Note
}

// hasChartDefaults reports whether an edit to a chart may show only with values that were not given.
func hasChartDefaults(in *inventory.Inventory) bool {
	return slices.ContainsFunc(in.Objects, func(o *model.Object) bool {
		rendering := in.Documents[o].Rendering
		return rendering != nil && rendering.Tool == manifest.Helm && rendering.Variant == ""
	})
}

// OverCluster returns the findings on files that are laid over a cluster, placed in their files. Every fault counts,
// old or new, and so does what applying the files would do.
func (d Differ) OverCluster(ctx context.Context, r *report.Report, in *inventory.Inventory) ([]finding.Finding, error) {
	if err := in.ReadLiveWorkloads(ctx, in.Client); err != nil {
		return nil, err
	}
	stored := state{Inventory: in, world: in.World(nil), workloads: in.LiveWorkloads()}
	var findings []finding.Finding
	for _, environment := range in.Environments().All() {
		applied := stateOf(in, environment)
		found, err := d.judge(ctx, r, comparison{before: stored, after: applied}, validate.Circumstances{Occasion: validate.InFiles})
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
}
