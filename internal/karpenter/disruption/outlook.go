package disruption

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Deleting is the way in which a node goes besides those that budgets name.
const Deleting = "Deleting"

// Reasons lists the ways in which a node can go.
func Reasons() []string {
	return []string{budget.Drifted, budget.Empty, budget.Underutilized, Deleting}
}

// Verdict says whether a node can go in one way.
type Verdict string

// The verdicts.
const (
	// Blocked is proven by the objects.
	Blocked Verdict = "blocked"
	// Free means that nothing known blocks it.
	Free Verdict = "free"
	// Unknown turns on prices or on the controller's memory.
	Unknown Verdict = "unknown"
)

// Blocker is one thing that keeps a node.
type Blocker struct {
	// Cause is a clause. Remedy is a sentence, and may be empty.
	Cause, Remedy string
	// Holder names what is to blame, where several Causes may share it.
	Holder string
	// Until is zero unless it ends by itself at a known time.
	Until time.Time
	// IsLasting is true where it stays until someone acts. IsDoubt is true where it is not proven.
	IsLasting, IsDoubt bool
	// StopsAll is true where it holds the nodes of every pool.
	StopsAll bool
	// HasOwnFinding is true where its cause is reported by itself, and not with each node that it holds.
	HasOwnFinding bool
	isOverLimit   bool
}

// String is the blocker as sentences.
func (b Blocker) String() string {
	cause := b.Cause
	if !b.Until.IsZero() {
		cause += ", until " + Moment(b.Until)
	}
	return strings.TrimSpace(strings.TrimSuffix(text.Capital(cause), "...") + ". " + b.Remedy)
}

// Moment writes a time for a message.
func Moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") + " UTC" }

// Age writes how long ago something began, in its largest unit.
func (c *Cluster) Age(since time.Time) string {
	return duration.ShortHumanDuration(max(c.Now.Sub(since), 0))
}

// Quote gives a condition's own reason and message.
func Quote(condition model.Condition) string {
	const longest = 300
	if condition.Message == condition.Reason {
		return text.Cut(condition.Reason, longest)
	}
	return text.Cut(strings.Trim(condition.Reason+": "+condition.Message, ": ."), longest)
}

// Blockers are those of one way in which a node can go.
type Blockers []Blocker

func (list *Blockers) add(found *Blocker) {
	if found != nil && !slices.Contains(*list, *found) {
		*list = append(*list, *found)
	}
}

func (list *Blockers) say(format string, arguments ...any) {
	list.add(&Blocker{Cause: fmt.Sprintf(format, arguments...)})
}

// Verdict sums the blockers up.
func (list Blockers) Verdict() Verdict {
	switch {
	case slices.ContainsFunc(list, func(b Blocker) bool { return !b.IsDoubt }):
		return Blocked
	case len(list) > 0:
		return Unknown
	}
	return Free
}

// Blockers returns all that keeps a node from going for a reason.
func (c *Cluster) Blockers(n *Node, reason string) Blockers {
	var list Blockers
	if n.Claim != nil {
		list.add(c.Stopped(providerOf(n)))
	}
	switch {
	case n.Claim == nil:
		list.say("the node has no NodeClaim, so Karpenter does not manage it")
		return list
	case reason == Deleting:
		return append(list, c.drainBlockers(n)...)
	}
	c.addCandidacy(&list, n, reason)
	isCandidate := !slices.ContainsFunc(list, func(b Blocker) bool { return !b.StopsAll })
	c.addOwn(&list, n, reason)
	if n.Pool == nil {
		return list
	}
	list.add(c.budgetBlocker(n, reason))
	list.add(c.unlaunched())
	switch {
	case reason == budget.Empty:
	case n.Pool.Pool.Replicas != nil:
		if reason != budget.Drifted || !c.mayGoFirst() || n.Pool.Conditions().Get("Ready").Status == "False" {
			list.add(c.staticBlocker(n))
		}
	default:
		list = append(list, c.ownRoomBlockers(n, reason)...)
		list = append(list, c.stoppedByOthers(n)...)
	}

	if reason == budget.Underutilized && isCandidate {
		list.add(&Blocker{Cause: "whether its pods have a cheaper place turns on prices", IsDoubt: true})
	}
	return list
}

// addCandidacy adds what makes the node no candidate for the reason.
func (c *Cluster) addCandidacy(list *Blockers, n *Node, reason string) {
	if reason == budget.Drifted {
		if !n.IsDrifted() {
			list.say("the node has not drifted")
		}
		return
	}
	var occupants []string
	for _, pod := range n.Pods {
		if name := pod.Workload.String(); isMovable(pod) && (cost(pod) > 0 || !c.has(n, release.EmptiesByCost)) && !slices.Contains(occupants, name) {
			occupants = append(occupants, name)
		}
	}
	if reason == budget.Empty && occupants != nil {
		list.say("the node runs %s", text.Some(occupants))
	}
	if reason == budget.Underutilized && occupants == nil {
		list.say("the node is empty, so it can only go as Empty")
	}
	if n.Pool == nil {
		return
	}
	switch pool := n.Pool.Pool; {
	case pool.Replicas != nil:
		list.say("its pool is static, so it is never consolidated")
	case pool.ConsolidateAfter == "Never":
		list.add(&Blocker{Cause: "its pool has consolidateAfter: Never", Remedy: "Set a duration there."})
	case reason == budget.Underutilized && pool.ConsolidationPolicy == "WhenEmpty":
		list.add(&Blocker{Cause: "its pool's consolidationPolicy is WhenEmpty", Remedy: "Set it to WhenEmptyOrUnderutilized."})
	case !n.Claim.Conditions.IsTrue("Consolidatable"):
		wait, _ := time.ParseDuration(pool.ConsolidateAfter) // the default is none
		since := n.Claim.LastPodEvent
		if since.IsZero() {
			since = n.Claim.Conditions.Get("Initialized").Since
		}
		blocker := &Blocker{Cause: "its pool's consolidateAfter has not passed since a pod last came or went", Until: since.Add(wait)}
		if !blocker.Until.After(c.Now) {
			blocker = &Blocker{Cause: "Karpenter has not yet marked it Consolidatable, although its pool's consolidateAfter has passed"}
		}
		list.add(blocker)
	}
}

// addOwn adds what keeps the node for every reason.
func (c *Cluster) addOwn(list *Blockers, n *Node, reason string) {
	switch {
	case n.IsDeleting():
		list.say("the node is being deleted already")
	case n.IsRebooting():
		list.say("node repair is rebooting the node")
	case n.IsChosen():
		list.say("Karpenter has chosen it already%s", c.awaitedBy(n))
	case !n.IsInitialized():
		list.add(&Blocker{Cause: strings.TrimSuffix("the node is not initialized ("+Quote(n.Unready())+")", " ()"), IsLasting: c.IsStuckStarting(n), HasOwnFinding: true})
	}
	if n.Seen().Annotations[DoNotDisrupt] == "true" {
		list.add(&Blocker{
			Cause:  "the Node has the annotation " + DoNotDisrupt,
			Remedy: "Remove it from the Node; taking it out of the pool's template leaves it there.", IsLasting: true,
		})
	}
	if n.Pool == nil && len(c.World.Pools()) == 0 && !c.World.IsLive() {
		list.add(&Blocker{Cause: "its pool " + text.Quote(n.PoolName()) + " is not in the input", IsDoubt: !c.HasNodes()})
	} else if n.Pool == nil {
		list.add(&Blocker{Cause: "its pool " + text.Quote(n.PoolName()) + " is gone", Remedy: "Delete its NodeClaim when its pods can move.", IsLasting: true})
	}
	for _, pod := range n.Pods {
		if reason != budget.Drifted || n.Claim.GracePeriod == "" {
			list.add(c.annotationOn(n, pod))
			list.add(c.budgetOn(n, pod, false))
		}
	}
	for _, pod := range c.Waiting() {
		if pod.Workload.Kind != model.DaemonSetKind && c.hasRoom(n, pod, nil) {
			list.add(&Blocker{Cause: fmt.Sprintf("Karpenter may keep it for %s, which is Pending", pod.Workload), IsDoubt: true})
		}
	}
}

// awaitedBy names the claims that may be a chosen node's replacement, as the end of a clause.
func (c *Cluster) awaitedBy(chosen *Node) string {
	var starting []string
	for _, n := range c.Nodes {
		if n.Claim != nil && !n.IsInitialized() && !n.IsDeleting() && n.Claim.Created.After(chosen.Claim.Created) {
			starting = append(starting, fmt.Sprintf("%s (%s)", n.Claim.WorkloadRef, Quote(n.Unready())))
		}
	}
	if starting == nil {
		return ""
	}
	return ", and may be waiting for " + text.Or(starting[:min(len(starting), 3)])
}

func (c *Cluster) budgetBlocker(n *Node, reason string) *Blocker {
	var counted int
	var using []string
	stuck := 0
	for _, peer := range c.NodesOf(n.Pool.Name) {
		if !peer.IsInitialized() && !peer.IsRebooting() || peer.Claim.Conditions.IsTrue("InstanceTerminating") {
			continue
		}
		counted++
		if peer.isMarked() || peer.IsRebooting() || !peer.State.Conditions.IsTrue("Ready") {
			using = append(using, peer.Name())
			if c.holdsBudgetForGood(peer) {
				stuck++
			}
		}
	}
	budgets := budget.Of(n.Pool.Pool)
	allowed := budgets.Allowed(reason, c.Now, counted)
	switch {
	case allowed > len(using) || n.isMarked() || !n.IsInitialized():
		return nil
	case allowed > 0:
		return &Blocker{
			Cause:  fmt.Sprintf("its pool's budget allows %s, and nodes that are going or not Ready use that up: %s", text.Count(allowed, "node"), text.Some(using)),
			Remedy: "Repair or delete those, or raise the budget.", IsLasting: stuck >= allowed, HasOwnFinding: true,
		}
	}
	blocker := &Blocker{Cause: "its pool's budgets allow no node to go as " + reason, Remedy: "Change spec.disruption.budgets."}
	blocker.Until, _ = budgets.NextWindow(reason, c.Now, counted)
	blocker.IsLasting, blocker.HasOwnFinding = budgets.NeverAllow(reason), true
	return blocker
}

// holdsBudgetForGood reports whether a node has long been not Ready, or long in a drain that hangs.
func (c *Cluster) holdsBudgetForGood(n *Node) bool {
	if n.IsDeleting() {
		return c.IsLongAgo(n.DeletedAt()) && slices.ContainsFunc(c.drainBlockers(n), func(b Blocker) bool { return b.IsLasting })
	}
	return !n.isMarked() && !n.IsRebooting() && c.IsLongAgo(n.State.Conditions.Get("Ready").Since)
}

func (c *Cluster) staticBlocker(n *Node) *Blocker {
	limit, isSet := n.Pool.Pool.Limits["nodes"].Value()
	if claims := len(c.NodesOf(n.Pool.Name)); !isSet || limit > float64(claims) {
		return nil
	}
	return &Blocker{
		Cause:  "its static pool is at its limit of " + text.Count(int(limit), "node") + ", which leaves no room for a replacement",
		Remedy: "Raise limits.nodes above replicas.", IsLasting: !slices.ContainsFunc(c.NodesOf(n.Pool.Name), (*Node).isMarked),
	}
}

// mayGoFirst reports whether a drifted node whose replacement needs its place is deleted before that is launched.
func (c *Cluster) mayGoFirst() bool {
	return controller.IsOn(c.World.Facts(), controller.TerminateFirstDrift)
}

// ownRoomBlockers allows for a reserved node, whose pods may fit once it has given up its place in the reservation.
func (c *Cluster) ownRoomBlockers(n *Node, reason string) Blockers {
	list := c.roomBlockers(n)
	if reason == budget.Drifted && c.mayGoFirst() && n.Seen().Labels[provider.CapacityType] == "reserved" {
		for i := range list {
			list[i].IsDoubt, list[i].IsLasting = true, false
		}
	}
	return list
}
