package catalog

import (
	"strconv"

	"github.com/bits-and-blooms/bitset"
)

// Types is an immutable subset of a catalog's instance types.
type Types struct {
	catalog *Catalog
	bits    *bitset.BitSet
}

// Len counts the types.
func (t Types) Len() int { return int(t.bits.Count()) }

// Intersect returns the types that are in both.
func (t Types) Intersect(other Types) Types { return Types{t.catalog, t.bits.Intersection(other.bits)} }

// Without returns the types that are not in other.
func (t Types) Without(other Types) Types { return Types{t.catalog, t.bits.Difference(other.bits)} }

// Stating returns the types for which the label's value, or its absence, is known.
func (t Types) Stating(key string) Types {
	col := t.catalog.columns[key]
	if col == nil {
		return Types{t.catalog, new(bitset.BitSet)}
	}
	return Types{t.catalog, t.bits.Difference(col.unknown)}
}

// Includes reports whether one of the types has the label with the value.
func (t Types) Includes(key, value string) bool {
	col := t.catalog.columns[key]
	return col != nil && col.byValue[value] != nil && t.bits.IntersectionCardinality(col.byValue[value]) > 0
}

// Values lists, in order, the values that the types are known to have for a label.
func (t Types) Values(key string) []string {
	var values []string
	for _, value := range t.catalog.Values(key) {
		if t.Includes(key, value) {
			values = append(values, value)
		}
	}
	return values
}

// Range returns the least and the greatest of a numeric label, or false if none of the types has it.
func (t Types) Range(key string) (least, greatest int64, ok bool) {
	for _, value := range t.Values(key) {
		if n, err := strconv.ParseInt(value, 10, 64); err == nil {
			if !ok {
				least, greatest, ok = n, n, true
			}
			least, greatest = min(least, n), max(greatest, n)
		}
	}
	return least, greatest, ok
}
