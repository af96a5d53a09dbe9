package disruption

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Stopped returns nil unless the controller that runs a provider's pools has no replicas.
func (c *Cluster) Stopped(owner provider.ID) *Blocker {
	if !c.World.FactsFor(owner).IsStopped {
		return nil
	}
	return &Blocker{Cause: "Karpenter's Deployment has no replicas", Remedy: "Scale it up.", IsLasting: true, StopsAll: true, HasOwnFinding: true}
}

// unlaunched finds a claim without an instance, until which Karpenter disrupts and launches nothing.
func (c *Cluster) unlaunched() *Blocker {
	for _, n := range c.Nodes {
		if n.Claim != nil && n.Claim.ProviderID == "" {
			return &Blocker{
				Cause:     fmt.Sprintf("%s has had no instance for %s, and Karpenter disrupts nothing until it has one", n.Claim.WorkloadRef, c.Age(n.Claim.Created)),
				IsLasting: c.IsStuckStarting(n), HasOwnFinding: true,
			}
		}
	}
	return nil
}

// StopsOthers returns why a node that is going fails every simulation of drift and consolidation, or nil.
func (c *Cluster) StopsOthers(going *Node) *Blocker {
	if c.stops == nil {
		c.stops = map[*Node]Blocker{}
		for _, n := range c.Nodes {
			if n.Claim != nil && n.isMarked() {
				c.findStop(n)
			}
		}
	}
	if found, stopsAll := c.stops[going]; stopsAll {
		return &found
	}
	return nil
}

func (c *Cluster) findStop(going *Node) {
	for _, found := range c.roomBlockers(going) {
		// A command that waits for its replacement has found room. One that is over a limit fails at every pass.
		found.IsDoubt = found.IsDoubt || going.IsChosen() && (!found.isOverLimit || c.awaitedBy(going) != "")
		found.IsLasting, found.StopsAll, found.HasOwnFinding = found.IsLasting && !found.IsDoubt, true, true
		if known, isKnown := c.stops[going]; !isKnown || known.IsDoubt {
			c.stops[going] = found
		}
	}
}

func (c *Cluster) stoppedByOthers(n *Node) Blockers {
	var list Blockers
	for _, other := range c.Nodes {
		if found := c.StopsOthers(other); found != nil && other != n {
			found.Cause = fmt.Sprintf("the node %s of the pool %s is going, and that stops drift and consolidation in every pool while %s",
				text.Quote(other.Name()), text.Quote(other.PoolName()), found.Cause)
			// The loop takes the longest drifted first, and ends only when it comes to the other node.
			if other.IsChosen() && n.IsDrifted() && n.Claim.Conditions.Get("Drifted").Since.Before(other.Claim.Conditions.Get("Drifted").Since) {
				found.IsDoubt, found.IsLasting = true, false
			}
			list.add(found)
		}
	}
	return list
}
