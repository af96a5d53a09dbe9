package requirement

import "slices"

// searchBudget caps the search for a smallest conflict, in values compared, so that huge objects are answered in time.
const searchBudget = 500_000

// Conflict returns the fewest entries, all on one key, that contradict each other, or nil if there is no contradiction.
// Past a fixed amount of work it settles for a set from which no entry can be dropped.
func Conflict(entries []Entry) []Entry {
	sets := make([]Set, len(entries))
	for i, entry := range entries {
		sets[i] = entry.Set()
	}
	needed := irreducible(sets)
	search := conflictSearch{sets: sets, budget: searchBudget}
	for size := 1; size < len(needed); size++ {
		if found := search.find(Any(), 0, size); found != nil {
			needed = found
		}
	}
	slices.Sort(needed)
	var conflict []Entry
	for _, i := range needed {
		conflict = append(conflict, entries[i])
	}
	return conflict
}

// irreducible keeps the entry that completes the earliest contradiction, then those before it that are needed too.
func irreducible(sets []Set) []int {
	before := []Set{Any()}
	for i := 0; !before[i].IsEmpty(); i++ {
		if i == len(sets) {
			return nil
		}
		before = append(before, before[i].Intersect(sets[i]))
	}
	var needed []int
	kept := Any()
	for i := len(before) - 2; i >= 0; i-- {
		if before[i].Overlaps(kept) {
			needed = append(needed, i)
			kept = kept.Intersect(sets[i])
		}
	}
	return needed
}

type conflictSearch struct {
	sets   []Set
	budget int
}

func (s *conflictSearch) find(chosen Set, from, size int) []int {
	for i := from; i < len(s.sets) && s.budget > 0; i++ {
		s.budget -= 1 + len(chosen.values) + len(s.sets[i].values)
		if size == 1 {
			if !chosen.Overlaps(s.sets[i]) {
				return []int{i}
			}
		} else if rest := s.find(chosen.Intersect(s.sets[i]), i+1, size-1); rest != nil {
			return append(rest, i)
		}
	}
	return nil
}
