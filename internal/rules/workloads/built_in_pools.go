package workloads

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// mayUseBuiltInPool reports whether the workload may be meant for a pool that the cloud's own service supplies, and that
// is therefore in no file.
func (c checker) mayUseBuiltInPool(w *model.Workload) bool {
	if c.World.Facts().Listed[kinds.Pool] {
		return false
	}
	entries := slices.Clone(w.Pod.Selector)
	for _, term := range w.Pod.Required {
		entries = append(entries, term.Entries...)
	}
	return slices.ContainsFunc(c.World.Pools(), func(pool *model.Object) bool {
		return c.namesBuiltInPool(pool.Provider, entries) || pool.Provider.Traits().Managed && suitsAnyPool(pool.Provider, entries)
	})
}

func (c checker) namesBuiltInPool(id provider.ID, entries []requirement.Entry) bool {
	return slices.ContainsFunc(entries, func(entry requirement.Entry) bool {
		isUnseen := func(name string) bool { return entry.Set().Has(name) && c.World.Pool(name) == nil }
		return entry.Key == provider.NodePool && slices.ContainsFunc(id.Traits().BuiltInPools, isUnseen)
	})
}

// suitsAnyPool reports whether the entries ask for neither a pool's name nor a custom label.
func suitsAnyPool(id provider.ID, entries []requirement.Entry) bool {
	return !slices.ContainsFunc(entries, func(entry requirement.Entry) bool {
		return !entry.Set().MayBeAbsent() && (entry.Key == provider.NodePool || id.IsCustom(entry.Key))
	})
}
