package scheduling

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// checkTopology judges the first pod of a workload. Where later ones go turns on the pods that run already; see Stalls.
func (t *trial) checkTopology() {
	pod := t.need.pod
	for _, spread := range pod.Spreads {
		if !spread.Preferred || t.insists {
			t.checkDomains(spread.Field, spread.Key, "topology spread")
			if spread.HonorsTaints {
				t.doubtSoftTaints(spread.Key)
			}
		}
	}
	for _, term := range pod.AntiAffinities {
		if !term.Preferred || t.insists {
			t.checkDomains(term.Field, term.Key, "pod anti-affinity")
			t.doubtSoftTaints(term.Key)
		}
	}
	for _, term := range pod.Affinities {
		if term.Preferred && !t.insists {
			continue
		}
		t.checkDomains(term.Field, term.Key, "pod affinity")
		t.doubtSoftTaints(term.Key)
		if !term.SelectsItself {
			t.add(doubt("the pod must share its %s with other pods, so the answer turns on where they run", term.Key))
		}
	}
}

// doubtSoftTaints is for the rules whose domains come only from pools that the pod tolerates. Karpenter gathers those
// before it comes to tolerate PreferNoSchedule.
func (t *trial) doubtSoftTaints(key string) {
	if key != corev1.LabelHostname && t.discourages(t.need) {
		t.add(doubt("the pool's PreferNoSchedule taint hides its values of %s from the pod's rules, unless another pool or a node has them", key))
	}
}

// checkDomains mirrors that Karpenter places a pod only in a domain, which is a value of the key that some pool or
// instance type lists, or that a node has.
func (t *trial) checkDomains(field, key, rule string) {
	refuse := func(why, remedy string) {
		t.add(Reason{Kind: Topology, Subject: key, PodField: field, tell: func() wording {
			return wording{
				cause:     fmt.Sprintf("the %s has the topologyKey %s, %s", rule, key, why),
				remedy:    remedy,
				poolField: t.pool.NodeField(requirementsField),
			}
		}})
	}
	label, _ := t.reader.provider.Label(key)
	canonical := t.reader.provider.Canonical(key)
	isFromNodes := key == provider.NodePool || key == t.pool.Node.ClassRef.LabelKey()
	switch {
	case key == corev1.LabelHostname:
	case canonical != key:
		refuse("an alias for which Karpenter finds no values", "Use the topologyKey "+canonical+".")
	case isFromNodes:
		t.checkHasNodes(key, refuse)
	case t.reader.knowsLabel(key) && label.Optional:
		t.add(doubt("the %s has the topologyKey %s, which only some nodes have", rule, key))
	case t.reader.knowsLabel(key):
	case t.reader.mayKnowLabel(key) || t.pool.Unresolved:
		t.add(doubt("it is not known whether the pool's nodes have the label %s, the topologyKey of the %s", key, rule))
	case t.defined.Get(key) == nil && t.wants.Get(key) == nil:
		refuse("and the pool has no label or requirement with that key", t.listValues(key))
	case slices.ContainsFunc(t.scheduler.domainsOf(key), t.allowed(key).Has):
	case t.scheduler.in.World.Workloads().NodesOf(t.pool.Name) > 0:
		t.add(doubt("no pool lists values for %s, so the %s turns on the values that nodes have now", key, rule))
	default:
		refuse("and no pool lists a value for it that this pool and the pod allow", t.listValues(key))
	}
}

func (t *trial) listValues(key string) string {
	return fmt.Sprintf("List the values of %s in a requirement of %s, or make the rule a preference.", key, nameOf(t.pool))
}

// checkHasNodes is for the keys whose values Karpenter learns from nodes alone.
func (t *trial) checkHasNodes(key string, refuse func(why, remedy string)) {
	workloads := t.scheduler.in.World.Workloads()
	switch {
	case workloads.NodesOf(t.pool.Name) > 0:
	case workloads.Listed(model.NodeKind):
		refuse("whose values Karpenter learns only from nodes, and the pool has none", "Use a template label of your own as the topologyKey.")
	default:
		t.add(doubt("Karpenter learns the values of %s only from nodes, so this works only while the pool has one", key))
	}
}

// domainsOf returns the values that the pools which launch for pending pods list for a custom key.
func (s *Scheduler) domainsOf(key string) []string {
	if known, found := s.domains[key]; found {
		return known
	}
	var domains []string
	for _, pool := range s.pools {
		if values, _ := pool.Requirements.Set(key).Values(); pool.Pool.Replicas == nil {
			domains = append(domains, values...)
		}
	}
	s.domains[key] = domains
	return domains
}
