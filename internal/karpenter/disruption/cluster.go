// Package disruption says whether a node can go, and what holds it. It reads objects and the time, and nothing else.
package disruption

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Cluster is a world's nodes. It remembers its work, and is not safe for concurrent use.
type Cluster struct {
	World *model.World
	Now   time.Time
	// Nodes has one for each claim, and one for each Node without a claim.
	Nodes []*Node

	fleet     *model.Fleet
	scheduler *scheduling.Scheduler
	byPool    map[string][]*Node
	// stops holds, once it is needed, what each node that is going does to the disruption of all others.
	stops   map[*Node]Blocker
	waiting []*model.PodState
}

// Node is a claim and its Node, either of which may be nil.
type Node struct {
	Claim *model.ClaimState
	State *model.NodeState
	Pods  []*model.PodState
	// Pool is nil where the node has none, or that is gone.
	Pool *model.Object
}

// New returns nil where the world's nodes were not read.
func New(world *model.World, scheduler *scheduling.Scheduler) *Cluster {
	facts := world.Facts()
	if facts.Fleet == nil {
		return nil
	}
	c := &Cluster{World: world, Now: facts.Now, fleet: facts.Fleet, scheduler: scheduler.WithoutUsage(), byPool: map[string][]*Node{}}
	byProviderID, byName := map[string]*Node{}, map[string]*Node{}
	for _, claim := range c.fleet.Claims {
		byProviderID[claim.ProviderID] = &Node{Claim: claim}
		c.Nodes = append(c.Nodes, byProviderID[claim.ProviderID])
	}
	for _, state := range c.fleet.Nodes {
		n := byProviderID[state.ProviderID]
		if n == nil || state.ProviderID == "" {
			n = &Node{}
			c.Nodes = append(c.Nodes, n)
		}
		n.State, byName[state.Name] = state, n
	}
	for _, pod := range c.fleet.Pods {
		if n := byName[pod.Node]; n != nil {
			n.Pods = append(n.Pods, pod)
		}
		if pod.Node == "" && isActive(pod) && pod.Conditions.Get("PodScheduled").Reason == corev1.PodReasonUnschedulable {
			c.waiting = append(c.waiting, pod)
		}
	}
	for _, n := range c.Nodes {
		n.Pool = world.Pool(n.PoolName())
		if n.Claim != nil {
			c.byPool[n.PoolName()] = append(c.byPool[n.PoolName()], n)
		}
	}
	return c
}

// Find returns the node with a Node or a claim of this name, or nil.
func (c *Cluster) Find(name string) *Node {
	at := slices.IndexFunc(c.Nodes, func(n *Node) bool { return n.Name() == name || n.Claim != nil && n.Claim.Name == name })
	if at < 0 {
		return nil
	}
	return c.Nodes[at]
}

// NodesOf returns those of a pool's claims.
func (c *Cluster) NodesOf(pool string) []*Node { return c.byPool[pool] }

// Waiting returns the pods that kube-scheduler cannot place.
func (c *Cluster) Waiting() []*model.PodState { return c.waiting }

// HasNodes reports whether Nodes were read. A dump of claims alone says nothing of them.
func (c *Cluster) HasNodes() bool { return len(c.fleet.Nodes) > 0 || c.World.IsLive() }

func providerOf(n *Node) provider.ID {
	if n.Pool == nil {
		return provider.Core
	}
	return n.Pool.Provider
}

func (c *Cluster) has(n *Node, feature release.Feature) bool {
	return c.World.Release(providerOf(n)).Has(feature)
}

// Seen is the Node if there is one, since only its labels and annotations then count, and else the claim.
func (n *Node) Seen() *model.State {
	if n.State != nil {
		return &n.State.State
	}
	return &n.Claim.State
}

// Name is that of the Node, or else of the claim.
func (n *Node) Name() string { return n.Seen().Name }

// PoolName may be empty.
func (n *Node) PoolName() string {
	if n.Claim == nil {
		return n.Seen().Labels[provider.NodePool]
	}
	return cmp.Or(n.Seen().Labels[provider.NodePool], n.Claim.Labels[provider.NodePool])
}

// IsInitialized reports whether Karpenter has found the node ready for pods.
func (n *Node) IsInitialized() bool {
	return n.State != nil && (n.Claim == nil || n.State.Labels["karpenter.sh/initialized"] == "true")
}

// IsDeleting reports whether the node is being drained and deleted.
func (n *Node) IsDeleting() bool {
	return !n.Seen().Deleted.IsZero() || n.Claim != nil && (!n.Claim.Deleted.IsZero() || n.Claim.Conditions.IsTrue("InstanceTerminating"))
}

// IsChosen reports whether Karpenter has begun to replace the node, and waits for what takes its place.
func (n *Node) IsChosen() bool {
	return n.Claim != nil && !n.IsDeleting() && !n.IsRebooting() && n.Claim.Conditions.IsTrue("DisruptionReason")
}

// IsDrifted reports whether Karpenter has found that the node no longer matches its pool.
func (n *Node) IsDrifted() bool { return n.Claim != nil && n.Claim.Conditions.IsTrue("Drifted") }

func (n *Node) isMarked() bool { return n.IsDeleting() || n.IsChosen() }

// IsRebooting reports whether node repair is restarting the node, which makes it uninitialized for a while.
func (n *Node) IsRebooting() bool { return n.Claim != nil && n.Claim.Conditions.IsTrue("Rebooting") }

// Expiry returns when the node is deleted for its age, or the zero time.
func (n *Node) Expiry() time.Time {
	if n.Claim == nil {
		return time.Time{}
	}
	lifetime, err := time.ParseDuration(n.Claim.ExpireAfter)
	if err != nil {
		return time.Time{}
	}
	return n.Claim.Created.Add(lifetime)
}

// Unready returns the first step of the claim's start that is not done, or the zero Condition.
func (n *Node) Unready() model.Condition {
	for _, step := range []string{"Launched", "Registered", "Initialized"} {
		if found := n.Claim.Conditions.Get(step); found.Type != "" && found.Status != "True" {
			return found
		}
	}
	return model.Condition{}
}

// Patience is how long a step may take before it counts as stuck. Karpenter itself waits this long for a node to register.
const Patience = 15 * time.Minute

// IsStuckStarting reports whether the node has taken too long to start, or is the next try of a pool whose nodes do not register.
func (c *Cluster) IsStuckStarting(n *Node) bool {
	if n.Claim == nil || n.IsDeleting() || n.IsRebooting() || n.Unready().Type == "" {
		return false
	}
	failsAgain := n.Unready().Type == "Registered" && n.Pool != nil && n.Pool.Conditions().Get("NodeRegistrationHealthy").Status == "False"
	began := n.Claim.Created
	if rebooted := n.Claim.Conditions.Get("Rebooting").Since; rebooted.After(began) {
		began = rebooted
	}
	return failsAgain || c.Now.Sub(began) > Patience
}

// Unseen lists the kinds of which a dump has no object. They may have been left out of it.
func (c *Cluster) Unseen() []string {
	var kinds []string
	if len(c.fleet.Pods) == 0 && !c.World.IsLive() {
		kinds = append(kinds, model.PodKind)
	}
	if len(c.fleet.Budgets) == 0 && !c.World.IsLive() {
		kinds = append(kinds, model.DisruptionBudgetKind)
	}
	return kinds
}

// IsLongAgo reports whether more than Patience has passed since a time that is known.
func (c *Cluster) IsLongAgo(since time.Time) bool {
	return !since.IsZero() && c.Now.Sub(since) > Patience
}
