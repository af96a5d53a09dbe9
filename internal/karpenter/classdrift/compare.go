package classdrift

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

// difference orders the outcomes of a comparison, so that the greatest among a value's parts is the value's.
type difference int

const (
	same difference = iota
	undecided
	different
)

// unsettled stands for a value that only the API server can tell.
type unsettled struct{}

func (e *Edit) compare(before, after any) difference {
	beforeFields, wasObject := before.(Object)
	afterFields, isObject := after.(Object)
	beforeItems, wasList := before.([]any)
	afterItems, isList := after.([]any)
	switch {
	case wasObject && isObject:
		return e.compareObjects(beforeFields, afterFields)
	case wasList && isList:
		return e.compareLists(beforeItems, afterItems)
	case after == unsettled{}:
		return undecided
	case !wasObject && !wasList && before == after:
		return same
	case mayBecome(before, after, e.Stored.IsPlaceholder) || mayBecome(after, before, e.Edited.IsPlaceholder):
		return undecided
	default:
		return different
	}
}

func (e *Edit) compareObjects(before, after Object) difference {
	found := same
	for key, value := range before {
		found = max(found, e.compare(value, after[key]))
	}
	for key, value := range after {
		if before[key] == nil {
			found = max(found, e.compare(nil, value))
		}
	}
	if hasKey(before, e.Stored.IsPlaceholder) != hasKey(after, e.Edited.IsPlaceholder) {
		return min(found, undecided)
	}
	return found
}

func hasKey(fields Object, matches func(string) bool) bool {
	for key := range fields {
		if matches(key) {
			return true
		}
	}
	return false
}

// compareLists ignores the order, as the providers' hashes do.
func (e *Edit) compareLists(before, after []any) difference {
	if len(before) != len(after) {
		return different
	}
	before, after = e.withoutPairs(before, after, same)
	if len(before) == 0 {
		return same
	}
	before, _ = e.withoutPairs(before, after, undecided)
	if len(before) == 0 {
		return undecided
	}
	return different
}

// withoutPairs returns the items that are left once those that compare in that way are paired off.
func (e *Edit) withoutPairs(before, after []any, pairing difference) (removed, added []any) {
	added = slices.Clone(after)
	for _, item := range before {
		at := slices.IndexFunc(added, func(other any) bool { return e.compare(item, other) == pairing })
		if at < 0 {
			removed = append(removed, item)
			continue
		}
		added = slices.Delete(added, at, at+1)
	}
	return removed, added
}

// mayBecome reports whether filling in the placeholders of a value could give the other.
func mayBecome(value, other any, isPlaceholder func(string) bool) bool {
	template, isText := value.(string)
	return isText && isPlaceholder(template) && text.MayBecome(template, fmt.Sprint(other))
}
