// Package names uses each Go name that the prose of the release's docs/go-api.md shows, in the way that it describes.
package names

import (
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func _(engine *validate.Engine, policy validate.Policy, data []byte) []finding.Finding {
	pool, _ := model.DecodeManifest(data)
	world := model.NewWorld([]*model.Object{pool}, model.Facts{})
	var id release.ID
	id, _ = release.Parse("aws/1.8.6")
	running, _ := id.For(pool.Provider)
	in := validate.Input{
		Object: pool, World: world, Release: running,
		Schema: running.Schema, SchemaName: "aws/1.8.6", Violations: running.Schema.Validate(data),
	}
	for _, result := range []validate.Result{
		engine.Check(in),
		engine.Review(in, "jo"),
		engine.Compare(validate.Change{Before: world, Written: []validate.Input{in}}, validate.Circumstances{}),
		engine.Audit(validate.Cluster{World: world}),
		engine.AuditWorkloads(validate.WorkloadInput{World: world}),
	} {
		_ = len(result.Findings) + len(result.Skipped) + len(result.Panics)
	}
	return policy.Judge(pool, validate.Circumstances{}, mutate.Plan(mutate.Input{Object: pool}).Findings...)
}
