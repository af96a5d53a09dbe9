// Package requirement is a set algebra over node selector requirements that remembers which field said what.
package requirement

import (
	"math"
	"slices"
	"strconv"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

// Operator relates a key to its values.
type Operator string

// The operators that Karpenter knows.
const (
	In           Operator = "In"
	NotIn        Operator = "NotIn"
	Exists       Operator = "Exists"
	DoesNotExist Operator = "DoesNotExist"
	Gt           Operator = "Gt"
	Lt           Operator = "Lt"
	Gte          Operator = "Gte"
	Lte          Operator = "Lte"
)

// IsBound reports whether the operator compares numbers.
func (o Operator) IsBound() bool { return o == Gt || o == Lt || o == Gte || o == Lte }

// Entry is one requirement, or one label read as In, as it was written.
type Entry struct {
	Key       string
	Operator  Operator
	Values    []string
	MinValues int
	// Field is the entry's path in its object.
	Field   string
	IsLabel bool
	// Unresolved entries have values that are not known yet.
	Unresolved bool
}

// Bound returns the number of a well-formed Gt, Lt, Gte or Lte.
func (e Entry) Bound() (int64, bool) {
	if !e.Operator.IsBound() || len(e.Values) != 1 {
		return 0, false
	}
	n, err := strconv.ParseInt(e.Values[0], 10, 64)
	return n, err == nil && n >= 0
}

// Set returns what the entry allows. A malformed or unresolved entry rules out as little as possible.
func (e Entry) Set() Set {
	switch {
	case e.Operator == DoesNotExist:
		return Set{absent: true}
	case e.Operator == Exists, e.Operator == In && (e.Unresolved || len(e.Values) == 0):
		return Set{complement: true}
	case e.Operator == In:
		return OneOf(e.Values...)
	case e.Operator == NotIn:
		return Set{absent: true, complement: true, values: distinct(e.Values)}
	}
	n, ok := e.Bound()
	switch {
	case !ok:
		return anything()
	case e.Operator == Gte:
		return between(n, math.MaxInt64)
	case e.Operator == Lte:
		return between(0, n)
	case e.Operator == Lt:
		return between(0, n-1)
	case n == math.MaxInt64:
		return Set{}
	}
	return between(n+1, math.MaxInt64)
}

// Condition writes the entry without its key: "In [a, b]", "Gt 2", "Exists".
func (e Entry) Condition() string {
	switch {
	case e.Operator == Exists || e.Operator == DoesNotExist:
		return string(e.Operator)
	case e.Operator.IsBound() && len(e.Values) == 1:
		return string(e.Operator) + " " + text.Some(e.Values)
	}
	return text.Some([]string{string(e.Operator)}) + " [" + text.Some(e.Values) + "]"
}

// String writes the entry as it reads in a sentence.
func (e Entry) String() string {
	if e.IsLabel {
		return e.Key + "=" + text.Some(e.Values)
	}
	return e.Key + " " + e.Condition()
}

// Constraint is all the entries on one key, which Karpenter intersects.
type Constraint struct {
	// Key is the canonical key; the entries may use aliases.
	Key       string
	Entries   []Entry
	Set       Set
	MinValues int
}

// List is the constraints of one object, in the order in which their keys first appear.
type List []Constraint

// Merge groups entries by their canonical key.
func Merge(entries []Entry, canonical func(key string) string) List {
	list := make(List, 0, len(entries))
	index := make(map[string]int, len(entries))
	for i, entry := range entries {
		key := canonical(entry.Key)
		at, seen := index[key]
		if !seen {
			index[key] = len(list)
			list = append(list, Constraint{Key: key, Entries: entries[i : i+1 : i+1], MinValues: entry.MinValues})
			continue
		}
		c := &list[at]
		c.Entries = append(c.Entries, entry)
		c.MinValues = max(c.MinValues, entry.MinValues)
	}
	for i := range list {
		list[i].Set = intersection(list[i].Entries)
	}
	return list
}

// intersection works by halves, since adding long NotIn lists one at a time takes quadratic time.
func intersection(entries []Entry) Set {
	switch len(entries) {
	case 0:
		return anything()
	case 1:
		return entries[0].Set()
	}
	half := len(entries) / 2
	return intersection(entries[:half]).Intersect(intersection(entries[half:]))
}

// Get returns the constraint on a canonical key, or nil.
func (l List) Get(key string) *Constraint {
	for i := range l {
		if l[i].Key == key {
			return &l[i]
		}
	}
	return nil
}

// Set returns what the list allows for a canonical key.
func (l List) Set(key string) Set {
	if c := l.Get(key); c != nil {
		return c.Set
	}
	return anything()
}

// Label returns the entry that is a label, or nil.
func (c *Constraint) Label() *Entry {
	if c == nil {
		return nil
	}
	if i := slices.IndexFunc(c.Entries, func(e Entry) bool { return e.IsLabel }); i >= 0 {
		return &c.Entries[i]
	}
	return nil
}
