// Package catalog holds facts about instance types. What it does not hold is unknown, and rules nothing out.
package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Catalog is an immutable index of instance types by their labels.
type Catalog struct {
	provider provider.ID
	group    string
	names    []string
	columns  map[string]*column
	all      *bitset.BitSet
}

// column is one label across all types. A type in neither absent nor any of byValue is in unknown.
type column struct {
	values          []string
	byValue         map[string]*bitset.BitSet
	absent, unknown *bitset.BitSet
}

// instanceType is a name, the labels that it is known to have, and those that it is known to lack.
type instanceType struct {
	name   string
	labels map[string]string
	absent []string
}

// builder takes one type at a time, so that their maps need not all exist at once.
type builder struct{ *Catalog }

func newBuilder(group string) builder {
	return builder{&Catalog{provider: provider.ForGroup(group), group: group, columns: map[string]*column{}}}
}

func (b builder) column(key string) *column {
	if b.columns[key] == nil {
		b.columns[key] = &column{byValue: map[string]*bitset.BitSet{}, absent: new(bitset.BitSet)}
	}
	return b.columns[key]
}

func (b builder) add(t instanceType) {
	at := uint(len(b.names))
	b.names = append(b.names, t.name)
	t.labels[provider.InstanceType] = t.name
	for key, value := range t.labels {
		col := b.column(key)
		if col.byValue[value] == nil {
			col.byValue[value] = new(bitset.BitSet)
		}
		col.byValue[value].Set(at)
	}
	for _, key := range t.absent {
		b.column(key).absent.Set(at)
	}
}

func (b builder) finish() *Catalog {
	size := uint(len(b.names))
	b.all = bitset.New(size).Complement()
	for key, col := range maps.Clone(b.columns) {
		col.values = slices.Sorted(maps.Keys(col.byValue))
		col.unknown = b.all.Difference(col.absent)
		for _, types := range col.byValue {
			col.unknown.InPlaceDifference(types)
		}
		if name, found := strings.CutPrefix(key, ec2Prefix); found && b.provider == provider.AWS {
			b.columns["eks.amazonaws.com/instance-"+name] = col
		}
	}
	return b.Catalog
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

// Values lists the known values of a label, in order. The slice is shared, and nil for a label that the catalog lacks.
func (c *Catalog) Values(key string) []string {
	if col := c.columns[key]; col != nil {
		return col.values
	}
	return nil
}

// Has reports whether some type has the label with the value.
func (c *Catalog) Has(key, value string) bool {
	col := c.columns[key]
	return col != nil && col.byValue[value] != nil
}

// All returns every type.
func (c *Catalog) All() Types { return Types{c, c.all} }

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
	values, listed := set.Values()
	if !listed {
		values = col.values
	}
	for _, value := range values {
		if types := col.byValue[value]; types != nil && (listed || set.Has(value)) {
			bits.InPlaceUnion(types)
		}
	}
	return Types{c, bits}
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
