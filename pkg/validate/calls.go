package validate

import (
	"cmp"
	"context"

	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Check judges an object as part of a whole set: every fault counts, old or new.
func (e *Engine) Check(in Input) Result { return e.judgeOne(in, Circumstances{Occasion: InFiles}) }

// Review judges a write by a user. Only a fault that the write brings in is an error.
func (e *Engine) Review(in Input, user string) Result {
	return e.judgeOne(in, Circumstances{Occasion: OnWrite(in.Stored), User: user})
}

func (e *Engine) judgeOne(in Input, c Circumstances) Result {
	change := Change{Written: []Input{in}, OnlyWritten: true}
	if in.Stored != nil {
		change.Before = cmp.Or(in.World, rule.EmptyWorld).Changed([]*model.Object{in.Stored}, nil)
	}
	return e.Judge(context.Background(), change, c)
}

// Compare is Judge without a deadline, and with the gravest findings first.
func (e *Engine) Compare(change Change, c Circumstances) Result {
	result := e.Judge(context.Background(), change, c)
	finding.Sort(result.Findings)
	return result
}

// Everything returns the Change from nothing to a world. The claims, which no world holds, are checked too.
func Everything(world *model.World, claims ...*model.Object) Change {
	change := Change{After: world}
	for _, o := range append(world.Objects(), claims...) {
		change.Written = append(change.Written, Input{Object: o})
	}
	return change
}

// Cluster is what is stored in a cluster. Only World is required. The others take the place of its Facts.
type Cluster struct {
	World *model.World
	// Running is the controller's release, and Installed what the CRDs accept.
	Running   release.Release
	Installed *release.Schema
	// Target is a release that the cluster must be able to move to.
	Target    release.ID
	Workloads *model.Workloads
}

// Audit checks every pool, overlay, NodeClass and workload of a cluster.
func (e *Engine) Audit(stored Cluster) Result {
	world := stored.World.With(func(facts *model.Facts) {
		facts.Release = cmp.Or(stored.Running.ID, facts.Release)
		facts.Target = cmp.Or(stored.Target, facts.Target)
		facts.Workloads = cmp.Or(stored.Workloads, facts.Workloads)
		if stored.Installed != nil {
			facts.CRDs = &model.CRDs{Schema: stored.Installed, Name: "the installed CRDs", Validate: stored.Installed.Validate}
		}
	})
	return e.Judge(context.Background(), Everything(world), Circumstances{Occasion: InFiles})
}

// WorkloadInput is a set of workloads, and the world whose pools should serve them.
type WorkloadInput struct {
	World     *model.World
	Workloads *model.Workloads
}

// AuditWorkloads checks every workload of the set.
func (e *Engine) AuditWorkloads(in WorkloadInput) Result {
	world := in.World.With(func(facts *model.Facts) { facts.Workloads = in.Workloads })
	return e.Judge(context.Background(), Change{After: world}, Circumstances{Occasion: InFiles})
}
