// Package supply answers what a pool can launch. The rules, the scheduler and explain all ask here.
package supply

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Supply is a pool or a claim with its class, in one world.
type Supply struct {
	Pool *model.Object
	// Class is nil if it is not in the world.
	Class   *model.Object
	Release release.Release
	// Catalog is nil if there is none for the provider. Then nothing may be asked about types.
	Catalog *catalog.Catalog

	overhead model.Share
}

// Of returns a pool's supply. The catalogs are the engine's, and may be nil.
func Of(pool *model.Object, world *model.World, catalogs *catalog.Catalog) Supply {
	return Supply{
		Pool: pool, Class: world.ClassOf(pool), Release: world.Release(pool.Provider),
		Catalog: catalogs.For(pool.Provider, pool.Node.ClassRef.Group), overhead: world.FactsFor(pool.Provider).MemoryOverhead,
	}
}

// Offers returns what the nodes can have for the labels that no instance type decides.
func (s Supply) Offers() Offers { return OffersOf(s.Pool.Provider, s.Release, s.Class) }

// Sizer returns the arithmetic of the nodes' resources.
func (s Supply) Sizer() allocatable.Sizer {
	in := allocatable.Input{Catalog: s.Catalog, Release: s.Release.ID, MemoryOverhead: s.overhead}
	if s.Class != nil {
		in.Class = s.Class.Class
	}
	return cloud.Of(s.Pool.Provider).Sizer(in)
}

// Allowed returns the types that the pool's own requirements allow.
func (s Supply) Allowed() catalog.Types {
	return s.Catalog.Matching(Narrowing(s.Pool.Requirements, s.Pool.Provider, s.Release))
}

// Types returns those of them that the class can run.
func (s Supply) Types() catalog.Types {
	types := s.Allowed()
	for _, exclusion := range s.Sizer().Exclusions() {
		types = types.Without(exclusion.Types)
	}
	return types
}

// Values lists what the nodes can have for a label that no catalog states. It returns false where there may be others.
func (s Supply) Values(key string) (values []string, areKnown bool) {
	allowed := s.Pool.Requirements.Set(key)
	offer := s.Offers()[key]
	offered := offer.Sure
	if _, isListed := allowed.Values(); isListed || offer.Field != "" || key == provider.CapacityType && s.Class != nil {
		offered = offer.Possible
	}
	if _, areListed := offered.Values(); !areListed || !offered.HasValues() {
		return nil, false
	}
	return allowed.Intersect(offered).Values()
}

// Narrows reports whether a catalog can judge the key for the provider's objects. Another provider's key is a custom
// label there, even where the two share a catalog, and early releases lacked some labels or gave them other values.
func Narrows(key string, id provider.ID, running release.Release) bool {
	if id.IsKnown() && id.IsCustom(key) || running.Behaviour.LacksLabel(key) {
		return false
	}
	return key != id.Traits().Hardware.AcceleratorName || running.Has(release.NamesAccelerators)
}

// Narrowing returns those of the constraints that a catalog can judge.
func Narrowing(constraints requirement.List, id provider.ID, running release.Release) requirement.List {
	isIdle := func(c requirement.Constraint) bool { return !Narrows(c.Key, id, running) }
	if !slices.ContainsFunc(constraints, isIdle) {
		return constraints
	}
	return slices.DeleteFunc(slices.Clone(constraints), isIdle)
}

// Obstacle is why a pool launches nothing, whatever the pod.
type Obstacle struct {
	// Field is the pool's. Cause is a clause.
	Field, Cause, Remedy string
	// IsProven is false where it rests on something that may be otherwise.
	IsProven bool
}
