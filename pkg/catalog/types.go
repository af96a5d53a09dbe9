package catalog

import (
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Types is an immutable subset of a catalog's instance types.
type Types struct {
	catalog *Catalog
	bits    *bitset.BitSet
}

// Len counts the types.
func (t Types) Len() int { return int(t.bits.Count()) }

// Empty reports whether there are no types.
func (t Types) Empty() bool { return t.bits.None() }

// Has reports whether the type at an index of the catalog is among them.
func (t Types) Has(index int) bool { return t.bits.Test(uint(index)) }

// Indexes yields the types' indexes in the catalog, in order.
func (t Types) Indexes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := range t.bits.EachSet() {
			if !yield(int(at)) {
				return
			}
		}
	}
}

// Names lists the types in the catalog's order.
func (t Types) Names() []string {
	names := make([]string, 0, t.Len())
	for index := range t.Indexes() {
		names = append(names, t.catalog.names[index])
	}
	return names
}

// Filter returns the types for whose index keep is true.
func (t Types) Filter(keep func(index int) bool) Types {
	kept := bitset.New(t.bits.Len())
	for index := range t.Indexes() {
		if keep(index) {
			kept.Set(uint(index))
		}
	}
	return Types{t.catalog, kept}
}

// Union returns the types that are in either.
func (t Types) Union(other Types) Types { return Types{t.catalog, t.bits.Union(other.bits)} }

// Intersect returns the types that are in both.
func (t Types) Intersect(other Types) Types { return Types{t.catalog, t.bits.Intersection(other.bits)} }

// Without returns the types that are not in other.
func (t Types) Without(other Types) Types { return Types{t.catalog, t.bits.Difference(other.bits)} }

// Stating returns the types for which the label's value, or its absence, is known.
func (t Types) Stating(key string) Types {
	col := t.catalog.columns[key]
	if col == nil || col.isRounded {
		return t.catalog.None()
	}
	return Types{t.catalog, t.bits.Difference(col.unknown)}
}

// Deciding returns the types of which it is known whether their label is in the set.
func (t Types) Deciding(key string, set requirement.Set) Types {
	if !t.catalog.IsRounded(key) {
		return t.Stating(key)
	}
	col := t.catalog.columns[key]
	bits := t.bits.Difference(col.unknown)
	for _, value := range col.values {
		if possible := unrounded(value); set.Overlaps(possible) && !possible.Within(set) {
			bits.InPlaceDifference(col.byValue[value])
		}
	}
	return Types{t.catalog, bits}
}

// Includes reports whether one of the types has the label with the value.
func (t Types) Includes(key, value string) bool {
	col := t.catalog.columns[key]
	return col != nil && col.byValue[value] != nil && t.bits.IntersectionCardinality(col.byValue[value]) > 0
}

// Values lists, in order, the values that the types are known to have for a label.
func (t Types) Values(key string) []string {
	col := t.catalog.columns[key]
	if col == nil {
		return nil
	}
	isHeld := make([]bool, len(col.values))
	for at := range t.bits.EachSet() {
		if position := col.positions[at]; position != noValue {
			isHeld[position] = true
		}
	}
	var values []string
	for position, value := range col.values {
		if isHeld[position] {
			values = append(values, value)
		}
	}
	return values
}

// Range returns the least and the greatest of a numeric label, or false if none of the types has it.
func (t Types) Range(key string) (least, greatest int64, ok bool) {
	col := t.catalog.columns[key]
	if col == nil {
		return 0, 0, false
	}
	isHeld := func(n number) bool { return t.bits.IntersectionCardinality(n.types) > 0 }
	first := slices.IndexFunc(col.numbers, isHeld)
	if first < 0 {
		return 0, 0, false
	}
	last := len(col.numbers) - 1
	for !isHeld(col.numbers[last]) {
		last--
	}
	return col.numbers[first].value, col.numbers[last].value, true
}
