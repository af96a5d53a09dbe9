package reach

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// CatalogFor returns the catalog that describes the object's instance types, or nil.
func (m Matcher) CatalogFor(o *model.Object, id provider.ID) *catalog.Catalog {
	group := ""
	if o.Node != nil {
		group = o.Node.ClassRef.Group
	}
	return m.Catalog.For(id, group)
}

// Narrows reports whether a catalog can judge the key for the provider's objects.
func (m Matcher) Narrows(key string, id provider.ID) bool { return supply.Narrows(key, id, m.Release) }

// Narrowing returns those of the object's constraints that a catalog can judge.
func (m Matcher) Narrowing(o *model.Object, id provider.ID) requirement.List {
	return supply.Narrowing(o.Requirements, id, m.Release)
}

// Types returns the catalog's types that both the overlay and the pool allow, and whether the catalog can tell.
// Without a catalog for the pool, the Types must not be used.
func (m Matcher) Types(overlay, pool *model.Object) (types catalog.Types, certain bool) {
	known := m.CatalogFor(pool, pool.Provider)
	if known == nil {
		return catalog.Types{}, false
	}
	wanted := m.Narrowing(overlay, pool.Provider)
	allowed := m.Narrowing(pool, pool.Provider)
	types = known.Matching(wanted).Intersect(known.Matching(allowed))
	return types, types.Len() > 0 || !NamesUnknown(known, pool.Provider, wanted) && !NamesUnknown(known, pool.Provider, allowed)
}

// PoolTypes returns the catalog's types that the pool allows, and false if there is no catalog for it.
func (m Matcher) PoolTypes(pool *model.Object) (catalog.Types, bool) {
	known := m.CatalogFor(pool, pool.Provider)
	if known == nil {
		return catalog.Types{}, false
	}
	return known.Matching(m.Narrowing(pool, pool.Provider)), true
}

// MayRunWindows reports whether one of the catalog's types may be amd64, the only architecture that Windows is offered on.
func MayRunWindows(known *catalog.Catalog, types catalog.Types) bool {
	return types.Intersect(known.Select(provider.Arch, requirement.OneOf("amd64"))).Len() > 0
}

// NamesUnknown reports whether the constraints ask by name for hardware that the catalog lacks, and that may well exist.
func NamesUnknown(known *catalog.Catalog, id provider.ID, constraints requirement.List) bool {
	return slices.ContainsFunc(constraints, func(c requirement.Constraint) bool {
		label, _ := id.Label(c.Key)
		if label.Numeric || label.Closed || known.Values(c.Key) == nil {
			return false
		}
		values, _ := c.Set.Values()
		return slices.ContainsFunc(values, func(value string) bool { return !known.Has(c.Key, value) })
	})
}

// LeastOfAll returns the least value of a numeric label. It returns zero and false unless each of the types is known to have the label.
func LeastOfAll(known *catalog.Catalog, types catalog.Types, key string) (least int64, allHaveIt bool) {
	least, _, someHaveIt := types.Range(key)
	mayLackIt := known.Select(key, requirement.Entry{Operator: requirement.DoesNotExist}.Set())
	if !someHaveIt || types.Intersect(mayLackIt).Len() > 0 {
		return 0, false
	}
	return least, true
}

// Impossible reports a constraint that no node can meet, which is its own object's fault.
func Impossible(id provider.ID, c *requirement.Constraint) bool {
	label, isWellKnown := id.Label(c.Key)
	if !isWellKnown || label.Optional {
		return c.Set.IsEmpty()
	}
	return !c.Set.HasValues() || label.Closed && !slices.ContainsFunc(label.Values, c.Set.Has)
}

// IsPlace reports whether the key says where a node is.
func IsPlace(key string) bool {
	return key == provider.Zone || key == provider.ZoneID || key == provider.Region
}
