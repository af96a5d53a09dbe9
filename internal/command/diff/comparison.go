package diff

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/command/united"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// state is one environment on one side of a change.
type state struct {
	environment *inventory.Environment
	// objects are those from files that count here. The world may hold others: a cluster's, or borrowed ones.
	objects []*model.Object
	world   *model.World
}

func stateOf(environment *inventory.Environment) state {
	return state{environment: environment, objects: environment.Judged(), world: environment.World()}
}

// without leaves some of the objects out of the state.
func (s state) without(isLeftOut func(*model.Object) bool) state {
	leftOut := slices.DeleteFunc(slices.Clone(s.objects), func(o *model.Object) bool { return !isLeftOut(o) })
	if len(leftOut) > 0 {
		s.objects = slices.DeleteFunc(slices.Clone(s.objects), isLeftOut)
		s.world = s.world.Changed(s.objects, leftOut)
	}
	return s
}

// comparison is one environment before and after.
type comparison struct {
	before, after state
	// kept are the objects that are no longer applied, and stay in the cluster.
	kept []*model.Object
}

func (c comparison) change() validate.Change {
	change := validate.Change{Before: c.before.world, After: c.after.world, Written: united.Written(c.after.objects)}
	// No world holds claims, and a claim's old fault must be known as old too.
	claims := map[string]*model.Object{}
	for _, o := range c.before.objects {
		if o.Kind == model.NodeClaim {
			claims[o.Name] = o
		}
	}
	for i, in := range change.Written {
		if in.Object.Kind == model.NodeClaim {
			change.Written[i].Stored = claims[in.Object.Name]
		}
	}
	return change
}

// name is what an object is known by on both sides.
type name struct{ kind, name string }

func nameOf(o *model.Object) name { return name{o.Kind, o.Name} }
