package disruption

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// LastWord quotes Karpenter's latest Event on why it keeps a node, or returns "". An Event names only the first blocker,
// and may be stale, so it is for where the objects prove nothing.
func (c *Cluster) LastWord(n *Node, reason string) string {
	var latest *model.Event
	for i, event := range c.fleet.Events {
		isAboutIt := event.About.Kind == model.NodeKind && event.About.Name == n.Name() ||
			event.About.Kind == model.NodeClaim && n.Claim != nil && event.About.Name == n.Claim.Name
		bears := event.Reason == model.DisruptionBlocked || reason == budget.Underutilized
		if isAboutIt && bears && (latest == nil || event.Last.After(latest.Last)) {
			latest = &c.fleet.Events[i]
		}
	}
	if latest == nil {
		return ""
	}
	return fmt.Sprintf("Karpenter said %s ago: %s.", c.Age(latest.Last), Quote(model.Condition{Reason: latest.Reason, Message: latest.Message}))
}
