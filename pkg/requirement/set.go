package requirement

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

// Set is the states that one label may be in: some values, and perhaps absence. The zero Set is a contradiction.
type Set struct {
	absent     bool
	complement bool     // every value but those listed
	values     []string // sorted, distinct and, if bounded, within the bounds
	bounded    bool     // whole numbers from low to high only; implies complement
	low, high  int64
}

// anything is the Set of a key that nothing constrains.
func anything() Set { return Set{absent: true, complement: true} }

// OneOf is the Set of exactly these values.
func OneOf(values ...string) Set { return Set{values: distinct(values)} }

func distinct(values []string) []string {
	for i := 1; i < len(values); i++ {
		if values[i-1] >= values[i] {
			return slices.Compact(slices.Sorted(slices.Values(values)))
		}
	}
	return values
}

// between starts at zero at the lowest, since a label value cannot begin with a minus sign.
func between(low, high int64) Set {
	low = max(low, 0)
	if low > high {
		return Set{}
	}
	return Set{complement: true, bounded: true, low: low, high: high}
}

// Has reports whether the label may have the value.
func (s Set) Has(value string) bool {
	_, listed := slices.BinarySearch(s.values, value)
	return listed != s.complement && s.inBounds(value)
}

func (s Set) inBounds(value string) bool {
	if !s.bounded {
		return true
	}
	n, err := strconv.ParseInt(value, 10, 64)
	return err == nil && s.low <= n && n <= s.high
}

// OrAbsent returns the Set that a node without the label satisfies too.
func (s Set) OrAbsent() Set {
	s.absent = true
	return s
}

// MayBeAbsent reports whether a node without the label satisfies the Set.
func (s Set) MayBeAbsent() bool { return s.absent }

// MatchesAbsent is MayBeAbsent as Karpenter computes it: it reads a contradiction as DoesNotExist,
// and forgets Exists and bounds beside a NotIn.
func (s Set) MatchesAbsent() bool { return s.complement == (len(s.values) > 0) }

// HasValues reports whether any value is left.
func (s Set) HasValues() bool {
	return s.bounded && s.high-s.low >= int64(len(s.values)) || s.Len() > 0
}

// IsEmpty reports a contradiction: no value is left, and the label may not be absent either.
func (s Set) IsEmpty() bool { return !s.absent && !s.HasValues() }

// Len counts the values, up to math.MaxInt64. A range counts each number once, however it is spelt.
func (s Set) Len() int64 { return int64(min(s.size(), math.MaxInt64)) }

func (s Set) size() uint64 {
	switch {
	case !s.complement:
		return uint64(len(s.values))
	case !s.bounded:
		return math.MaxUint64
	}
	count := uint64(s.high-s.low) + 1
	for _, value := range s.values {
		n, _ := strconv.ParseInt(value, 10, 64)
		if strconv.FormatInt(n, 10) == value {
			count--
		}
	}
	return count
}

// Values returns the values in order, if the Set is a list. The slice must not be changed.
func (s Set) Values() (values []string, listed bool) {
	if s.complement {
		return nil, false
	}
	return s.values, true
}

// Excluded returns the values that NotIn takes out of a Set that is not a list. The slice must not be changed.
func (s Set) Excluded() []string {
	if !s.complement || len(s.values) == 0 {
		return nil
	}
	return s.values
}

// Bounds returns the inclusive range, if the Set is one.
func (s Set) Bounds() (low, high int64, bounded bool) { return s.low, s.high, s.bounded }

// Intersect returns the states that both Sets allow.
func (s Set) Intersect(other Set) Set {
	if s.complement && !other.complement {
		s, other = other, s
	}
	both := Set{complement: true}
	switch {
	case !s.complement:
		both = Set{values: keep(s.values, other.Has)}
	case s.bounded && other.bounded:
		both = between(max(s.low, other.low), min(s.high, other.high))
	case s.bounded:
		both = between(s.low, s.high)
	case other.bounded:
		both = between(other.low, other.high)
	}
	if both.complement {
		both.values = union(s.values, other.values)
	}
	if both.bounded {
		both.values = slices.DeleteFunc(both.values, func(value string) bool { return !both.inBounds(value) })
	}
	both.absent = s.absent && other.absent
	return both
}

// Overlaps reports whether some state satisfies both Sets.
func (s Set) Overlaps(other Set) bool {
	switch {
	case s.absent && other.absent:
		return true
	case !s.complement:
		return slices.ContainsFunc(s.values, other.Has)
	case !other.complement:
		return slices.ContainsFunc(other.values, s.Has)
	}
	return s.Intersect(other).HasValues()
}

// Within reports whether other allows every state that s allows.
func (s Set) Within(other Set) bool {
	both := s.Intersect(other)
	if both.absent != s.absent || both.size() != s.size() {
		return false
	}
	isEndless := s.size() == math.MaxUint64
	return !isEndless || slices.Equal(both.values, s.values)
}

func keep(values []string, wanted func(string) bool) []string {
	var kept []string
	for _, value := range values {
		if wanted(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

func union(a, b []string) []string {
	merged := make([]string, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		order := strings.Compare(a[0], b[0])
		merged = append(merged, min(a[0], b[0]))
		if order <= 0 {
			a = a[1:]
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

// String writes the Set with Karpenter's operators.
func (s Set) String() string {
	switch {
	case s.IsEmpty():
		return "no value"
	case !s.complement && len(s.values) == 0:
		return string(DoesNotExist)
	case !s.complement:
		return "In [" + text.Some(inReadingOrder(s.values)) + "]"
	}
	var parts []string
	switch {
	case s.bounded && s.high == math.MaxInt64:
		parts = append(parts, fmt.Sprintf("%d or more", s.low))
	case s.bounded:
		parts = append(parts, fmt.Sprintf("%d to %d", s.low, s.high))
	case !s.absent:
		parts = append(parts, string(Exists))
	case len(s.values) == 0:
		return "anything"
	}
	if len(s.values) > 0 {
		parts = append(parts, "NotIn ["+text.Some(inReadingOrder(s.values))+"]")
	}
	return strings.Join(parts, ", ")
}

// inReadingOrder puts 4 before 16, where all the sorted values are numbers.
func inReadingOrder(values []string) []string {
	if slices.ContainsFunc(values, func(value string) bool { return strings.Trim(value, "0123456789") != "" }) {
		return values
	}
	return slices.SortedStableFunc(slices.Values(values), func(a, b string) int { return len(a) - len(b) })
}
