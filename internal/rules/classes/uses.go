package classes

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// use is a pool, or a hand-written claim, together with its class. One of the two is under review.
type use struct {
	*rule.Pass
	user, class *model.Object
}

// usesOf pairs the object under review with its class, or a class with its pools. A pool that gets a check of its own is
// left to that, so that a fault of the two is said once.
func usesOf(p *rule.Pass, ruleName string) []use {
	if p.Object.PoolOwned || !p.Provider.IsKnown() {
		return nil
	}
	if p.Object.Class != nil {
		return slices.DeleteFunc(poolsUsing(p), func(u use) bool { return p.AlsoChecked(u.user) || u.user.Ignores(ruleName) })
	}
	class := p.World.ClassOf(p.Object)
	if class == nil {
		p.Skip(classNotInInput)
		return nil
	}
	return []use{{Pass: p, user: p.Object, class: class}}
}

// poolsUsing pairs the class under review with every pool that names it.
func poolsUsing(p *rule.Pass) []use {
	var uses []use
	for _, pool := range p.World.Pools() {
		ref := pool.Node.ClassRef
		if ref.Name == p.Object.Name && ref.GroupKind() == kinds.Of(p.Object) {
			uses = append(uses, use{Pass: p, user: pool, class: p.Object})
		}
	}
	return uses
}

func (u use) reviewsClass() bool { return u.Object == u.class }

// types returns the instance types that the pool or claim allows. There must be a catalog.
func (u use) types() catalog.Types {
	if !u.reviewsClass() {
		return u.Types
	}
	return u.Supply(u.user).Allowed()
}

// typesAreKnown reports whether the catalog holds all that the pool or claim names.
func (u use) typesAreKnown() bool {
	return u.Catalog != nil && !u.user.Unresolved && !reach.NamesUnknown(u.Catalog, u.Provider, u.user.Requirements)
}

func (u use) neverWorks() rule.Consequence {
	if u.reviewsClass() {
		return rule.Effect(u.Name(u.user) + " can never launch a node")
	}
	return u.NeverWorks()
}

// report puts a fault of the two on the one that is under review. The fault's Field is the pool's or the claim's.
func (u use) report(f rule.Fault, classField string) {
	if !u.reviewsClass() {
		f.Involve(u.class, classField)
		u.Report(f)
		return
	}
	f.Involve(u.user, f.Field)
	f.Field = classField
	f.Subject = f.Subject.Against(u.user)
	u.Report(f)
}

// roomUnder sizes the catalog's types under a class, which may be nil.
func roomUnder(p *rule.Pass, class *model.Class) allocatable.Room {
	return allocatable.NewRoom(cloud.Of(p.Provider).Sizer(allocatable.Input{Catalog: p.Catalog, Class: class, Release: p.Release.ID, MemoryOverhead: p.Facts.MemoryOverhead}))
}

// listedTypes returns those of the types that the object names one by one, and the field of that list.
func listedTypes(p *rule.Pass, o *model.Object, types catalog.Types) (catalog.Types, string) {
	c := o.Requirements.Get(provider.InstanceType)
	if c == nil {
		return p.Catalog.None(), ""
	}
	if _, isList := c.Set.Values(); !isList {
		return p.Catalog.None(), ""
	}
	return types, c.Entries[0].Field
}

var (
	poolsClaimsAndClasses = []string{model.NodePool, model.NodeClaim, rule.AnyClass}
	anyInstanceType       = rule.Subject{Topic: rule.InstanceTypes}
	listedInstanceTypes   = rule.Subject{Topic: rule.ListedValues, Name: provider.InstanceType}
)
