package admission

import (
	"context"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// evaluate asks the engine for its verdict on the write, in one view of the cluster.
func (r *review) evaluate(ctx context.Context, view *watch.Snapshot) validate.Result {
	world := view.World
	if r.readFailed {
		world = model.NewWorld(nil, model.Facts{})
	}
	if r.stored == nil {
		in := r.input(ctx, view)
		in.World = world
		return r.config.Engine.Evaluate(in, r.circumstances)
	}
	change := validate.Change{
		Before:  world,
		Claims:  r.claimsOf,
		Orphans: r.orphans,
		Release: func(provider.ID) release.Release { return view.Release },
		Stopped: stopper(ctx),
	}
	// After a failed read the world is empty, and without the other pools every workload would seem stranded.
	if r.mayNameWorkloads(world) && !r.podsAreBehind {
		change.Workloads = r.cluster.Workloads()
	}
	r.sawWorkloads = change.Workloads != nil && !r.circumstances.SpecUnchanged
	// Only a deletion and the rules on workloads look for the stored version in the world.
	if r.isDeletion() || len(change.Workloads.All()) > 0 {
		change.Before = withStored(world, r.stored)
	}
	if r.isDeletion() {
		change.After = change.Before.Changed(nil, []*model.Object{r.stored})
	} else {
		change.Written = []validate.Input{r.input(ctx, view)}
	}
	return r.config.Engine.Compare(change, r.circumstances)
}

func (r *review) input(ctx context.Context, view *watch.Snapshot) validate.Input {
	return validate.Input{
		Object:  r.object,
		Stored:  r.stored,
		Release: view.Release,
		Target:  controller.Target(r.config.Target, r.object, view.World, view.Schema),
		Now:     time.Now(),
		Stopped: stopper(ctx),
	}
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
