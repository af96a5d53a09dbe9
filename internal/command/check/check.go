// Package check runs the engine over files, over a cluster, or over files laid on a cluster.
package check

import (
	"context"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/command/diff"
	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Checker judges an Inventory.
type Checker struct {
	*inventory.Inventory
	Engine *validate.Engine
	// Target is a release that the cluster must be able to move to, or the zero ID.
	Target release.ID
	Now    time.Time
}

var inFiles = validate.Circumstances{Occasion: validate.InFiles}

// Files checks the objects and workloads from files. Over a cluster, it also says what applying them would do.
func (c *Checker) Files(ctx context.Context) (*report.Report, error) {
	r := &report.Report{Environments: c.Releases()}
	r.Findings = c.Engine.Options().Policy.Judge(nil, inFiles, r.AboutInput(c.Inventory)...)
	for _, o := range c.Objects {
		doc := c.Documents[o]
		r.Checked = append(r.Checked, finding.Location{Kind: o.Kind, Name: o.Name, File: doc.File, Rendering: doc.Rendering.String()})
	}
	if c.Client != nil {
		findings, err := diff.Differ{Engine: c.Engine, Now: c.Now}.OverCluster(ctx, r, c.Inventory)
		r.Findings = append(r.Findings, report.Once(findings)...)
		return r, err
	}
	if err := c.addObjects(r); err != nil {
		return nil, err
	}
	c.addWorkloads(r)
	return r, nil
}

// Cluster checks what the cluster has stored, as the webhook's audit does.
func (c *Checker) Cluster(ctx context.Context) (*report.Report, error) {
	if err := c.ReadLiveWorkloads(ctx, c.Client); err != nil {
		return nil, err
	}
	stored := c.Stored(c.Target)
	stored.Workloads = c.LiveWorkloads()
	result := c.Engine.Audit(stored)
	r := &report.Report{Findings: result.Findings, Skipped: result.Skipped, Environments: c.Releases()}
	if c.PodsForbidden() != nil {
		c.skipWorkloads(r, "there is no permission to list pods")
	}
	for _, o := range stored.World.Objects() {
		r.Checked = append(r.Checked, o.At(""))
	}
	if r.Checked == nil {
		r.Findings = c.Engine.Options().Policy.Judge(nil, inFiles, input.NothingFound())
	}
	return r, nil
}
