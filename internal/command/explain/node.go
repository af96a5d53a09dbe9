package explain

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// NodeAnswer says why a node is still there.
type NodeAnswer struct {
	Name  string `json:"name"`
	Claim string `json:"claim,omitempty"`
	Pool  string `json:"pool,omitempty"`
	// Drift quotes the claim's condition.
	Drift      string    `json:"drift,omitempty"`
	Expires    time.Time `json:"expires,omitzero"`
	IsDeleting bool      `json:"deleting"`
	Disruption []outlook `json:"disruption"`
	// Kills says which protected pods the node's grace period ends.
	Kills string `json:"kills,omitempty"`
	// Unseen lists the kinds that could hold a node, and that the dump lacks.
	Unseen []string `json:"unseen,omitempty"`

	overdue string
}

type outlook struct {
	Reason   string             `json:"reason"`
	Verdict  disruption.Verdict `json:"verdict"`
	Blockers []string           `json:"blockers"`
	// Event quotes Karpenter, where the verdict is unknown.
	Event string `json:"event,omitempty"`
}

// Node answers for the node with a Node or a claim of this name.
func (e *Explainer) Node(name string) (*NodeAnswer, error) {
	cluster := disruption.New(e.World, e.scheduler)
	if cluster == nil {
		return nil, errors.New("no Node or NodeClaim was found: name a dump that has them, or add --cluster")
	}
	if unreadable := e.World.Facts().Fleet.Unreadable; unreadable != nil {
		return nil, fmt.Errorf("a time in %s is not written as 2026-03-02T15:04:05Z", text.Some(unreadable))
	}
	n := cluster.Find(name)
	if n == nil {
		var names []string
		for _, other := range cluster.Nodes {
			names = append(names, other.Name())
		}
		return nil, fmt.Errorf("there is no Node or NodeClaim %s.%s", text.Quote(name), text.DidYouMean(name, names))
	}
	if !cluster.HasNodes() {
		return nil, errors.New("the input has no Nodes: dump nodes, pods and poddisruptionbudgets too")
	}
	answer := &NodeAnswer{Name: n.Name(), Pool: n.PoolName(), Expires: n.Expiry(), IsDeleting: n.IsDeleting(), Unseen: cluster.Unseen()}
	if facts := e.World.Facts(); !e.World.IsLive() && !answer.IsDeleting && !answer.Expires.IsZero() && answer.Expires.Before(facts.Now) {
		answer.overdue = ", which has passed: set --now to the time of this dump"
	}
	if n.Claim != nil {
		answer.Claim = n.Claim.Name
	}
	if n.IsDrifted() {
		drift := n.Claim.Conditions.Get("Drifted")
		answer.Drift = fmt.Sprintf("for %s (%s)", cluster.Age(drift.Since), disruption.Quote(drift))
	}
	if killed := cluster.Kills(n); killed != nil {
		answer.Kills = fmt.Sprintf("the protected pods of %s, within %s of the start of a drain, whether or not they fit elsewhere", text.And(killed), n.Claim.GracePeriod)
	}
	for _, reason := range disruption.Reasons() {
		blockers := cluster.Blockers(n, reason)
		one := outlook{Reason: reason, Verdict: blockers.Verdict(), Blockers: []string{}}
		for _, blocker := range blockers {
			one.Blockers = append(one.Blockers, blocker.String())
		}
		if one.Verdict == disruption.Unknown {
			one.Event = cluster.LastWord(n, reason)
		}
		answer.Disruption = append(answer.Disruption, one)
	}
	return answer, nil
}

// state ends the sentence that begins with the node's name. It speaks of the way in which the node is due to go.
func (a *NodeAnswer) state() string {
	is, ways := "is not drifted", []string{budget.Empty, budget.Underutilized}
	if a.IsDeleting {
		is, ways = "is being deleted", []string{disruption.Deleting}
	} else if a.Drift != "" {
		is, ways = "is drifted", []string{budget.Drifted}
	}
	outlooks := slices.DeleteFunc(slices.Clone(a.Disruption), func(one outlook) bool { return !slices.Contains(ways, one.Reason) })
	has := func(verdict disruption.Verdict) bool {
		return slices.ContainsFunc(outlooks, func(one outlook) bool { return one.Verdict == verdict })
	}
	isDue := len(ways) == 1
	switch last := outlooks[len(outlooks)-1]; {
	case has(disruption.Free) && isDue:
		return is + ", and nothing known holds it."
	case has(disruption.Free):
		return "can be consolidated, as far as is known."
	case has(disruption.Unknown):
		return is + ", and whether it goes turns on what only Karpenter knows."
	case isDue:
		return is + ", and stays. " + last.Blockers[0]
	default:
		return is + ", and is not consolidated. " + last.Blockers[0]
	}
}

func (a *NodeAnswer) write(p *page) {
	p.answer("Node " + text.Quote(a.Name) + " " + a.state())
	if a.Pool != "" {
		p.row("pool", a.Pool)
	}
	if a.Drift != "" {
		p.row("drifted", a.Drift)
	}
	if !a.Expires.IsZero() {
		p.row("expires", disruption.Moment(a.Expires)+a.overdue)
	}
	if a.Kills != "" {
		p.row("kills", a.Kills)
	}
	if a.Unseen != nil {
		p.row("not seen", "the input has no "+text.Or(a.Unseen)+", so what those would block is left out")
	}
	verdicts := map[disruption.Verdict]string{disruption.Blocked: "blocked", disruption.Free: "nothing known blocks it", disruption.Unknown: "unknown"}
	for _, one := range a.Disruption {
		way := one.Reason
		if way == disruption.Deleting && !a.IsDeleting {
			way = "If it is deleted"
		}
		p.heading(way + ": " + verdicts[one.Verdict])
		for _, blocker := range one.Blockers {
			p.row(blocker)
		}
		if one.Event != "" {
			p.row(one.Event)
		}
	}
}
