// Package check runs the engine over files, over a cluster, or over files laid on a cluster.
package check

import (
	"context"
	"github.com/plumbline-k8s/plumbline/internal/rules/nodes"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/command/united"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/rules/workloads"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Checker judges an Inventory.
type Checker struct {
	*inventory.Inventory
	Engine *validate.Engine
}

var inFiles = validate.Circumstances{Occasion: validate.InFiles}

// Files checks the objects and workloads from files. Over a cluster, it also says what applying them would do.
func (c *Checker) Files(ctx context.Context) (*report.Report, error) {
	if err := c.ReadLiveWorkloads(ctx, c.Client); err != nil {
		return nil, err
	}
	r := new(report.Report)
	r.Findings = c.Engine.Options().Policy.Judge(nil, inFiles, report.AboutInput(c.Inventory)...)
	aboutInput := len(r.Findings)
	found := united.Findings{Engine: c.Engine}
	for _, environment := range c.Environments().Chosen() {
		change := validate.Change{After: environment.World(), Written: united.Written(environment.Judged())}
		change.Before = environment.BeforePlan(change.After)
		if c.Client != nil {
			change.Before = c.Stored()
		}
		if err := found.Judge(ctx, environment, change, validate.InFiles); err != nil {
			return nil, err
		}
	}
	found.AddTo(r)
	c.inReadingOrder(r.Findings[aboutInput:])
	r.AddChecked(c.Environments().JudgedObjects()...)
	return r, nil
}

// inReadingOrder sorts findings by file, as those were read, and then by line. Those on Karpenter's objects come first.
func (c *Checker) inReadingOrder(findings []finding.Finding) {
	type written struct{ kind, name, rendering, file string }
	order := map[written]int{}
	keyOf := func(kind, name, rendering, file string) written {
		if rendering != "" {
			file = "" // a patch may be the place of a finding
		}
		return written{kind, name, rendering, file}
	}
	for i, o := range slices.Backward(c.Objects) {
		doc := inventory.DocumentOf(o.Source)
		order[keyOf(o.Kind, o.Name, doc.Rendering.String(), doc.File)] = i - len(c.Objects)
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		first, second := order[keyOf(a.Kind, a.Name, a.Rendering, a.File)], order[keyOf(b.Kind, b.Name, b.Rendering, b.File)]
		if first == second && first < 0 {
			return a.Line - b.Line
		}
		return first - second
	})
}

// Cluster checks what the cluster has stored, as the webhook's audit does.
func (c *Checker) Cluster(ctx context.Context) (*report.Report, error) {
	if err := c.ReadLiveWorkloads(ctx, c.Client); err != nil {
		return nil, err
	}
	policy := c.Engine.Options().Policy
	refusal := c.ReadLiveFleet(ctx)
	if refusal != nil && !apierrors.IsForbidden(refusal) {
		return nil, refusal
	}
	stored := c.Stored()
	found := united.Findings{Engine: c.Engine}
	if err := found.Judge(ctx, c.Environments().Outside(nil), validate.Everything(stored), validate.InFiles); err != nil {
		return nil, err
	}
	r := new(report.Report)
	found.AddTo(r)
	if c.PodsForbidden() != nil {
		r.Skipped = append(r.Skipped, policy.Heeded(workloads.Skips("there is no permission to list pods")...)...)
	}
	for _, skipped := range nodes.Rules() {
		if refusal != nil {
			r.Skipped = append(r.Skipped, policy.Heeded(skipped.Skip("there is no permission to list claims, nodes, pods or PodDisruptionBudgets"))...)
		}
	}
	r.AddChecked(stored.Objects()...)
	if r.Checked == nil {
		r.Findings = policy.Judge(nil, inFiles, input.NothingFound())
	}
	return r, nil
}
