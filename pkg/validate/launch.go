package validate

import (
	"cmp"
	"context"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

type poolWithClass struct{ pool, class *model.Object }

// scheduler returns one that knows what the rules know. With ignoreUsage, a pool that is full today still fits.
func (j *judgement) scheduler(world *model.World, ignoreUsage bool) *scheduling.Scheduler {
	if j.obstacles == nil {
		j.obstacles = map[poolWithClass]*supply.Obstacle{}
	}
	return scheduling.New(scheduling.Input{
		World: world, Catalog: j.options.Catalog, OverlaysReadRequirements: j.options.OverlaysReadPoolRequirements, IgnoreUsage: ignoreUsage,
		Obstacle: func(pool *model.Object) *supply.Obstacle {
			key := poolWithClass{pool, world.ClassOf(pool)}
			if _, isKnown := j.obstacles[key]; !isKnown {
				// Where the API server refuses a pool, the cluster keeps an earlier one, which may well launch.
				j.obstacles[key] = j.obstacleOf(pool, world, func(f rule.Fault) bool { return !isRefusal(f) })
			}
			return j.obstacles[key]
		},
	})
}

// Obstacle returns the first cause for which a pool of the world launches nothing, whatever the policy silences, or nil.
func (e *Engine) Obstacle(ctx context.Context, pool *model.Object, world *model.World) *supply.Obstacle {
	return (&judgement{Engine: e, ctx: ctx}).obstacleOf(pool, world, func(rule.Fault) bool { return true })
}

func (j *judgement) obstacleOf(pool *model.Object, world *model.World, counts func(rule.Fault) bool) *supply.Obstacle {
	var likely *supply.Obstacle
	for _, o := range []*model.Object{pool, world.ClassOf(pool)} {
		if o == nil {
			continue
		}
		pass := j.findFaults(j.passOf(Input{Object: o}, world))
		for _, f := range pass.Faults {
			if !f.Consequence.StopsLaunch || !counts(f) {
				continue
			}
			found := &supply.Obstacle{Field: f.Field, Cause: f.Cause, Remedy: f.Remedy}
			if o != pool {
				found.Field, found.Cause = pool.NodeField("nodeClassRef"), "in "+o.At("").Object()+", "+f.Cause
			}
			if found.IsProven = f.Severity == finding.Error && j.doubtOn(pass, &f) == ""; found.IsProven {
				return found
			}
			likely = cmp.Or(likely, found)
		}
	}
	return likely
}
