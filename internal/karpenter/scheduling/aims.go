package scheduling

import (
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// controllerNodes is the label that Terraform's EKS module, and the guides that follow it, put on the node group where
// Karpenter itself runs.
const controllerNodes = "karpenter.sh/controller"

// Aims reports whether the workload is meant for the pools, so that other nodes are unlikely to serve it: its selector,
// or each of its terms, requires a label that only Karpenter's nodes have, or a custom label that some pool defines.
func (s *Scheduler) Aims(w *model.Workload) bool {
	if slices.ContainsFunc(w.Pod.Selector, s.aimsAtPools) {
		return true
	}
	missesPools := func(term model.NodeTerm) bool { return !slices.ContainsFunc(term.Entries, s.aimsAtPools) }
	return len(w.Pod.Required) > 0 && !slices.ContainsFunc(w.Pod.Required, missesPools)
}

func (s *Scheduler) aimsAtPools(entry requirement.Entry) bool {
	if entry.Set().MayBeAbsent() || entry.Key == controllerNodes {
		return false
	}
	if s.definedKeys == nil {
		s.definedKeys = customKeys(s.pools)
	}
	isOnOtherNodes := func(labels map[string]string) bool {
		value, isSet := labels[entry.Key]
		return isSet && (entry.Set().Has(value) || strings.Contains(value, "${"))
	}
	return (s.definedKeys[entry.Key] || isKarpentersKey(entry.Key)) && !slices.ContainsFunc(s.in.World.Facts().OtherNodes, isOnOtherNodes)
}

func isKarpentersKey(key string) bool {
	owner := provider.ForKey(key)
	group, _ := owner.NodeClass()
	// A managed provider shares its domain with the cloud's other nodes.
	return provider.Domain(key) == model.Group || owner.IsKnown() && !owner.Traits().Managed && provider.Domain(key) == group
}

func customKeys(pools []*model.Object) map[string]bool {
	keys := map[string]bool{}
	for _, pool := range pools {
		for _, c := range pool.Requirements {
			if pool.Provider.IsCustom(c.Key) && c.Set.HasValues() {
				keys[c.Key] = true
			}
		}
	}
	return keys
}
