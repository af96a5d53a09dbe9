package admission

import (
	"context"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// evaluate asks the engine for its verdict on the write, in one view of the cluster.
func (r *review) evaluate(ctx context.Context, view *watch.Snapshot) validate.Result {
	world := view.World
	if r.readFailed {
		facts := world.Facts()
		facts.Listed, facts.Served = nil, nil
		world = model.NewWorld(nil, facts)
	}
	if r.stored == nil {
		return r.config.Engine.Judge(ctx, validate.Change{Written: []validate.Input{{Object: r.object, World: world}}}, r.circumstances)
	}
	// After a failed read the world is empty, and without the other pools every workload would seem stranded.
	var workloads *model.Workloads
	if r.mayNameWorkloads(world) && !r.podsAreBehind {
		if r.withWorkloads.Acquire(ctx, 1) != nil {
			return validate.Result{} // the time is up
		}
		defer r.withWorkloads.Release(1)
		workloads = r.cluster.Workloads()
	}
	r.sawWorkloads = workloads != nil && !r.circumstances.SpecUnchanged
	world = world.With(func(facts *model.Facts) { facts.Workloads, facts.Claims, facts.Now = workloads, r.claimsOf, time.Now() })
	change := validate.Change{Before: world, Orphans: r.orphans}
	// Only a deletion and the rules on workloads look for the stored version in the world.
	if r.isDeletion() || len(workloads.All()) > 0 {
		change.Before = withStored(world, r.stored)
	}
	if r.isDeletion() {
		change.After = change.Before.Changed(nil, []*model.Object{r.stored})
	} else {
		change.Written = []validate.Input{{Object: r.object, Stored: r.stored, World: world}}
	}
	return r.config.Engine.Judge(ctx, change, r.circumstances)
}

// withStored returns a world that has the version which the write replaces, since the cache may lag behind it.
func withStored(world *model.World, stored *model.Object) *model.World {
	cached := world.Get(kinds.Of(stored), stored.Name)
	isSame := cached != nil && cached.UID == stored.UID && cached.Generation == stored.Generation
	if isSame && cached.Annotations[model.IgnoreAnnotation] == stored.Annotations[model.IgnoreAnnotation] {
		return world
	}
	return world.Changed([]*model.Object{stored}, nil)
}

func (r *review) claimsOf(pool string) []*model.Object {
	claims := r.cluster.Claims().Of(pool)
	if claims == nil {
		r.claimsMissed = true
	}
	return claims
}
