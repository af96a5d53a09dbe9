package disruption

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// isSimulated reports whether Karpenter wants a place for the pod before it lets its node go.
func (c *Cluster) isSimulated(n *Node, pod *model.PodState) bool {
	if !isMovable(pod) || !c.has(n, release.DriftSkipsBlockedPods) {
		return isMovable(pod)
	}
	isBlocked := isDrained(pod) && blockFully(c.budgetsOf(pod))
	return c.annotationOn(n, pod) == nil && !isBlocked
}

// roomBlockers returns what keeps the node's pods from having somewhere to go.
func (c *Cluster) roomBlockers(n *Node) Blockers {
	var list Blockers
	placed := map[*Node]model.Resources{}
	for _, pod := range n.Pods {
		if !c.isSimulated(n, pod) {
			continue
		}
		if pod.Workload.Pod.ClaimsDevices {
			list.add(&Blocker{Cause: fmt.Sprintf("%s has resourceClaims, for which Karpenter finds no place by default", pod.Workload), IsDoubt: true})
		}
		at := slices.IndexFunc(c.Nodes, func(other *Node) bool { return other != n && c.hasRoom(other, pod, placed[other]) })
		if at < 0 {
			list.add(c.launchBlocker(n, pod))
			continue
		}
		placed[c.Nodes[at]] = sum(placed[c.Nodes[at]], pod.Workload.Pod.Requests)
	}
	return list
}

func sum(a, b model.Resources) model.Resources {
	total := model.Resources{}
	maps.Copy(total, a)
	for name, amount := range b {
		total[name] += amount
	}
	return total
}

// hasRoom reports whether nothing that is known keeps the pod off a running node, beside what is already promised to others.
func (c *Cluster) hasRoom(n *Node, pod *model.PodState, promised model.Resources) bool {
	if !n.IsInitialized() || n.isMarked() {
		return false
	}
	wanted := pod.Workload.Pod
	misses := func(entry requirement.Entry) bool {
		value, isSet := n.State.Labels[entry.Key]
		return isSet && !entry.Set().Has(value) || !isSet && !entry.Set().MayBeAbsent()
	}
	meetsOne := func(terms []model.NodeTerm) bool {
		return len(terms) == 0 || slices.ContainsFunc(terms, func(term model.NodeTerm) bool { return !slices.ContainsFunc(term.Entries, misses) })
	}
	repels := func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !scheduling.Tolerates(wanted.Tolerations, taint, c.World.Release(providerOf(n)))
	}
	if slices.ContainsFunc(wanted.Selector, misses) || !meetsOne(wanted.Required) || slices.ContainsFunc(n.State.Taints, repels) {
		return false
	}
	for _, name := range pod.Workload.Claims {
		if claim := c.World.Workloads().Claim(pod.Namespace, name); claim != nil {
			if volume := c.World.Workloads().Volume(claim.Volume); volume != nil && !meetsOne(volume.Terms) {
				return false
			}
		}
	}
	for name, amount := range wanted.Requests {
		needed := amount + promised[name]
		for _, running := range n.Pods {
			needed += running.Workload.Pod.Requests[name]
		}
		if amount > 0 && name != "pods" && needed > n.State.Allocatable[name] {
			return false
		}
	}
	return true
}

// launchBlocker returns nil if some pool can launch a node for the pod, in place of the node that it is on.
func (c *Cluster) launchBlocker(from *Node, pod *model.PodState) *Blocker {
	var nearest *Blocker
	var misfits []scheduling.Fit
	for _, pool := range c.scheduler.Pools() {
		fit := c.scheduler.Serves(pod.Workload, pool)
		if fit.Verdict == scheduling.No {
			misfits = append(misfits, fit)
			continue
		}
		blocker := c.sizeBlocker(pool, pod, fit)
		if blocker == nil {
			blocker = c.poolBlocker(from, pool, pod)
		}
		if blocker == nil {
			return nil
		}
		if nearest == nil || blocker.IsDoubt {
			nearest = blocker
		}
	}
	if nearest != nil {
		return nearest
	}
	blocker := &Blocker{Cause: fmt.Sprintf("%s fits no other node and no pool", pod.Workload), Remedy: "Add a pool that fits it.", IsLasting: true}
	if misfits != nil {
		fit := scheduling.Nearest(pod.Workload, misfits)
		blocker.Cause += fmt.Sprintf(" (%s: %s)", fit.Pool.At("").Object(), fit.FirstObstacle())
		blocker.Remedy, blocker.HasOwnFinding = fit.FirstObstacle().Remedy(), !pod.Workload.Pod.ClaimsDevices
	}
	return blocker
}

func (c *Cluster) poolBlocker(from *Node, pool *model.Object, pod *model.PodState) *Blocker {
	needs := fmt.Sprintf("%s needs a node of %s, which ", pod.Workload, pool.At("").Object())
	if ready := pool.Conditions().Get("Ready"); ready.Status == "False" {
		return &Blocker{
			Cause:  fmt.Sprintf("%sis not Ready with the class %s (%s)", needs, text.Quote(pool.Node.ClassRef.Name), Quote(ready)),
			Remedy: "Mend what that condition names, in the pool or in its class.", IsLasting: true,
		}
	}
	for _, name := range slices.Sorted(maps.Keys(pool.Pool.Limits)) {
		limit, isSet := pool.Pool.Limits[name].Thousandths()
		used, isKnown := c.World.UsedBy(pool)[name].Thousandths()
		if !isSet || !isKnown {
			continue
		}
		blocker := &Blocker{Remedy: "Raise limits." + name + " in that pool.", IsLasting: !slices.ContainsFunc(c.NodesOf(pool.Name), (*Node).IsDeleting)}
		room := limit - used + c.freed(from, pool, name)
		smallest, areAllKnown := c.smallest(pool, name)
		switch {
		case used > limit:
			blocker.isOverLimit, blocker.HasOwnFinding = true, slices.ContainsFunc(c.NodesOf(pool.Name), (*Node).IsChosen)
			blocker.Cause = fmt.Sprintf("%sis over its limit: it uses %s of %s", needs, scheduling.WriteAmount(name, used), scheduling.Describe(name, limit))
		case smallest > 0 && smallest <= room || smallest == 0 && areAllKnown:
			continue
		default:
			blocker.Cause = fmt.Sprintf("%shas only %s left within its limit", needs, scheduling.Describe(name, room))
			blocker.IsDoubt = !areAllKnown && room >= max(pod.Workload.Pod.Requests[name], 1)
			blocker.IsLasting = blocker.IsLasting && !blocker.IsDoubt
		}
		return blocker
	}
	return nil
}

const oneNode = 1000

func amountOf(n *Node, resource string) int64 {
	if resource == "nodes" {
		return oneNode
	}
	return n.Claim.Capacity[resource]
}

// freed is what the pool's nodes that are going, and the one that would, do not count against a limit.
func (c *Cluster) freed(from *Node, pool *model.Object, resource string) (amount int64) {
	for _, n := range c.NodesOf(pool.Name) {
		if n == from || n.isMarked() {
			amount += amountOf(n, resource)
		}
	}
	return amount
}

// smallest goes by the claims of the types that the pool allows, since a catalog may lack those.
func (c *Cluster) smallest(pool *model.Object, resource string) (least int64, areAllKnown bool) {
	allowed := pool.Requirements.Set(provider.InstanceType)
	amounts := map[string]int64{}
	for _, n := range c.Nodes {
		if kind := n.Seen().Labels[provider.InstanceType]; n.Claim != nil && n.Claim.Capacity != nil && allowed.Has(kind) {
			amounts[kind] = amountOf(n, resource)
		}
	}
	if len(amounts) == 0 {
		return 0, false
	}
	listed, _ := allowed.Values()
	least = slices.Min(slices.Collect(maps.Values(amounts)))
	return least, least == 0 || len(listed) == len(amounts)
}

// sizeBlocker goes by live claims where the catalog cannot tell, and every type that the pool lists has one.
func (c *Cluster) sizeBlocker(pool *model.Object, pod *model.PodState, fit scheduling.Fit) *Blocker {
	listed, _ := pool.Requirements.Set(provider.InstanceType).Values()
	if fit.Verdict != scheduling.Unknown || len(listed) == 0 {
		return nil
	}
	for _, kind := range listed {
		capacity := c.capacityOf(kind)
		exceeds := func(name string) bool { return pod.Workload.Pod.Requests[name] > capacity[name] }
		if capacity == nil || !exceeds("cpu") && !exceeds("memory") {
			return nil
		}
	}
	return &Blocker{
		Cause:  fmt.Sprintf("%s fits no other node, and needs more than the instance types of %s have", pod.Workload, pool.At("").Object()),
		Remedy: "Allow a larger type in that pool.", IsLasting: true,
	}
}

// capacityOf returns nil for a type that no claim has.
func (c *Cluster) capacityOf(instanceType string) model.Resources {
	for _, n := range c.Nodes {
		if n.Claim != nil && n.Claim.Capacity != nil && n.Seen().Labels[provider.InstanceType] == instanceType {
			return n.Claim.Capacity
		}
	}
	return nil
}
