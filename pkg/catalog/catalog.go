// Package catalog holds facts about instance types. What it does not hold is unknown, and rules nothing out.
package catalog

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Catalog is an immutable index of one provider's instance types by their labels. Each type has an index below Len.
type Catalog struct {
	provider provider.ID
	group    string
	names    []string
	hardware []Hardware
	columns  map[string]*column
	indexes  map[string]uint
	// all holds the types that the provider launches, and exclusions says of each other one why it does not.
	all        *bitset.BitSet
	exclusions map[uint]Exclusion
	// fallsBack lets For answer with a built-in catalog.
	fallsBack bool
}

// column is one label across all types. A type in neither absent nor any of byValue is in unknown.
type column struct {
	values          []string
	byValue         map[string]*bitset.BitSet
	absent, unknown *bitset.BitSet
	// positions holds, by type, its value's place in values, or noValue.
	positions []int32
	// numbers are those of the values that are whole numbers, the least first.
	numbers []number
	// isRounded is true where each value is in MiB, and rounded down to whole GiB.
	isRounded bool
}

type number struct {
	value int64
	types *bitset.BitSet
}

const noValue = -1

// BuiltIn returns the EC2 catalog, whose For also finds the other built-in catalogs.
func BuiltIn() *Catalog { return EC2().OrBuiltIn() }

// OrBuiltIn returns the same catalog, but its For gives a built-in one for a provider that it does not describe.
func (c *Catalog) OrBuiltIn() *Catalog {
	extended := *c
	extended.fallsBack = true
	return &extended
}

// For returns the catalog that describes the provider, or nil if there is none. It may be called on a nil catalog.
func (c *Catalog) For(id provider.ID, classGroup string) *Catalog {
	switch {
	case c == nil:
		return nil
	case c.Describes(id, classGroup):
		return c
	case !c.fallsBack:
		return nil
	case id == provider.AWS || id == provider.AutoMode:
		return EC2()
	case id == provider.Azure:
		return Azure()
	default:
		return nil
	}
}

// Describes reports whether the catalog is for the provider. For one that is not known by name, the NodeClass group decides.
func (c *Catalog) Describes(id provider.ID, classGroup string) bool {
	switch id {
	case provider.Core:
		return c.provider == provider.Core && cmp.Or(classGroup, c.group) == c.group
	case provider.AutoMode:
		return c.provider == provider.AutoMode || c.provider == provider.AWS
	default:
		return c.provider == id
	}
}

// Len counts the types, those that the provider never launches included.
func (c *Catalog) Len() int { return len(c.names) }

// Name returns the name of the type at an index.
func (c *Catalog) Name(index int) string { return c.names[index] }

// Hardware returns the figures of the type at an index.
func (c *Catalog) Hardware(index int) Hardware { return c.hardware[index] }

// Label returns a label of the type at an index, or false if the type lacks it or that is unknown.
func (c *Catalog) Label(index int, key string) (string, bool) {
	col := c.columns[key]
	if col == nil || col.positions[index] == noValue {
		return "", false
	}
	return col.values[col.positions[index]], true
}

// Values lists the known values of a label, in order. The slice is shared, and nil for a label that the catalog lacks.
func (c *Catalog) Values(key string) []string {
	if col := c.columns[key]; col != nil {
		return col.values
	}
	return nil
}

// Has reports whether some type has the label with the value, even one that the provider never launches.
func (c *Catalog) Has(key, value string) bool {
	col := c.columns[key]
	return col != nil && col.byValue[value] != nil
}

// Excludes says why the provider launches none of the types that have the label with the value. It returns false if it
// launches one, or if no type has it.
func (c *Catalog) Excludes(key, value string) (Exclusion, bool) {
	if !c.Has(key, value) || c.All().Includes(key, value) {
		return 0, false
	}
	first, _ := c.columns[key].byValue[value].NextSet(0)
	return c.exclusions[first], true
}

// All returns every type that the provider launches.
func (c *Catalog) All() Types { return Types{c, c.all} }

// None returns no types.
func (c *Catalog) None() Types { return Types{c, new(bitset.BitSet)} }

// Select returns the types that may satisfy the set as Karpenter reads it: those known to, and those for which the label is unknown.
func (c *Catalog) Select(key string, set requirement.Set) Types {
	col := c.columns[key]
	if col == nil {
		return c.All()
	}
	bits := col.unknown.Clone()
	if set.MayBeAbsent() || set.MatchesAbsent() {
		bits.InPlaceUnion(col.absent)
	}
	values, isListed := set.Values()
	if col.isRounded {
		values = slices.DeleteFunc(slices.Clone(col.values), func(value string) bool { return !set.Overlaps(unrounded(value)) })
	} else if !isListed {
		values = slices.DeleteFunc(slices.Clone(col.values), func(value string) bool { return !set.Has(value) })
	}
	if key == provider.InstanceType {
		c.addNamed(bits, values)
	} else {
		col.addHolders(bits, values)
	}
	bits.InPlaceIntersection(c.all)
	return Types{c, bits}
}

// addNamed sets one bit for each name. A claim lists hundreds, and a union for each would cost far more.
func (c *Catalog) addNamed(bits *bitset.BitSet, names []string) {
	for _, name := range names {
		if at, isKnown := c.indexes[name]; isKnown {
			bits.Set(at)
		}
	}
}

func (col *column) addHolders(bits *bitset.BitSet, values []string) {
	for _, value := range values {
		if types := col.byValue[value]; types != nil {
			bits.InPlaceUnion(types)
		}
	}
}

// Matching returns the types that may satisfy every constraint.
func (c *Catalog) Matching(constraints requirement.List) Types {
	types := c.All()
	for i := range constraints {
		if c.columns[constraints[i].Key] != nil {
			selected := c.Select(constraints[i].Key, constraints[i].Set)
			selected.bits.InPlaceIntersection(types.bits)
			types = selected
		}
	}
	return types
}

// IsRounded reports whether the catalog gives a label only to the GiB.
func (c *Catalog) IsRounded(key string) bool {
	return c.columns[key] != nil && c.columns[key].isRounded
}

// unrounded returns all that a rounded value may stand for.
func unrounded(value string) requirement.Set {
	bound := func(operator requirement.Operator, mib int64) requirement.Set {
		return requirement.Entry{Operator: operator, Values: []string{decimal(mib)}}.Set()
	}
	least := parseFigure(value)
	return bound(requirement.Gte, least).Intersect(bound(requirement.Lt, least+1024))
}
