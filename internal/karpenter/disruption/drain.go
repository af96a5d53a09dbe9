package disruption

import (
	"fmt"
	"slices"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

const ownFinalizer = "karpenter.sh/termination"

// DeletedAt returns when the node's deletion began, or the zero time.
func (n *Node) DeletedAt() time.Time {
	if n.Claim != nil && !n.Claim.Deleted.IsZero() {
		return n.Claim.Deleted
	}
	return n.Seen().Deleted
}

// deadline returns when a drain stops waiting, or the zero time.
func (n *Node) deadline() time.Time {
	if stated, err := time.Parse(time.RFC3339, n.Claim.Annotations["karpenter.sh/nodeclaim-termination-timestamp"]); err == nil {
		return stated
	}
	grace, err := time.ParseDuration(n.Claim.GracePeriod)
	if err != nil || n.DeletedAt().IsZero() {
		return time.Time{}
	}
	return n.DeletedAt().Add(grace)
}

// drainBlockers returns what holds the node's deletion, or would if it were deleted now.
func (c *Cluster) drainBlockers(n *Node) Blockers {
	var list Blockers
	deadline := n.deadline()
	if deadline.IsZero() || deadline.After(c.Now) {
		list = c.awaitedInDrain(n)
	}
	for i := range list {
		if blocker := &list[i]; !deadline.IsZero() && (blocker.Until.IsZero() || blocker.Until.After(deadline)) {
			blocker.Until, blocker.IsLasting = deadline, false
		} else if deadline.IsZero() && n.Claim.GracePeriod != "" {
			blocker.Cause += ", for at most the terminationGracePeriod of " + n.Claim.GracePeriod
			blocker.IsLasting = false
		}
	}
	for _, finalizer := range slices.Concat(n.Seen().Finalizers, n.Claim.Finalizers) {
		if finalizer != ownFinalizer {
			list.add(&Blocker{
				Cause:  "the finalizer " + text.Quote(finalizer) + " holds it",
				Remedy: "See why the controller that owns that finalizer does not remove it.", IsLasting: true,
			})
		}
	}
	return list
}

func (c *Cluster) awaitedInDrain(n *Node) Blockers {
	// A drain gives up on a pod that is this long past its deletion.
	const patience = time.Minute
	var list Blockers
	hasPods := false
	for _, pod := range n.Pods {
		if !isDrained(pod) || !isActive(pod) && !pod.Deleted.Add(patience).After(c.Now) {
			continue
		}
		hasPods = true
		list.add(c.annotationOn(n, pod))
		list.add(c.budgetOn(n, pod, true))
		if !isActive(pod) {
			list.add(&Blocker{Cause: fmt.Sprintf("%s is still stopping", pod.WorkloadRef), Until: pod.Deleted.Add(patience)})
		}
	}
	if attached := c.fleet.Attached[n.Name()]; attached != nil && n.IsDeleting() && !hasPods {
		list.add(&Blocker{
			Cause:  "the " + text.Plural(len(attached), "volume ", "volumes ") + text.Some(attached) + text.Plural(len(attached), " is", " are") + " still attached",
			Remedy: "Read the VolumeAttachment's status, and the log of its CSI driver.", IsLasting: true,
		})
	}
	return list
}
