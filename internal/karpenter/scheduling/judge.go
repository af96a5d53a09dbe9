package scheduling

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// trial holds one attempt against one pool. A check that fails records why, and leaves the types as they were, so that
// the later checks can still find their own reasons.
type trial struct {
	*stock
	*attempt
	scheduler *Scheduler
	need      *demand
	// nodeExists is true where the node is not launched for this pod.
	nodeExists bool

	reasons []Reason
	// refused holds the label keys that already have a reason.
	refused []string
	// possible are the types that nothing has ruled out so far. sure are those among them that are known to pass.
	// Neither is set without a catalog.
	possible, sure catalog.Types
}

func (t *trial) add(reason Reason) { t.reasons = append(t.reasons, reason) }

// outcome is the result of a trial.
type outcome struct {
	verdict Verdict
	reasons []Reason
	types   catalog.Types
}

func (o outcome) betterThan(other outcome) bool {
	return o.verdict > other.verdict || o.verdict == other.verdict && len(o.reasons) < len(other.reasons)
}

// best runs the checks on each of the step's attempts, and returns the best outcome.
func (s *Scheduler) best(need *demand, offered *stock, tries step, checks func(*trial)) outcome {
	var best outcome
	for i, try := range tries {
		t := &trial{stock: offered, attempt: try, scheduler: s, need: need}
		checks(t)
		result := outcome{types: t.sure}
		result.verdict, result.reasons = verdictOf(t.reasons)
		if i == 0 || result.betterThan(best) {
			best = result
		}
	}
	return best
}

// checkLaunch is Karpenter's test of a pod against a new node.
func (t *trial) checkLaunch() {
	t.checkLabels()
	t.checkTaints()
	t.checkTopology()
	t.checkExhaustion()
	t.checkHardware((*trial).checkLimits, (*trial).checkMinValues)
}

// checkPlacement is the part of checkLaunch that holds for a node that exists.
func (t *trial) checkPlacement() {
	t.nodeExists = true
	t.checkLabels()
	t.checkTaints()
	t.checkHardware()
}

func (s *Scheduler) judge(need *demand, offered *stock) Fit {
	fit := Fit{Pool: offered.pool, stock: offered}
	if field := need.pod.UnreadableField; field != "" {
		return fit.decide([]Reason{unreadable(field)})
	}
	if len(need.ignored) > 0 {
		return fit.decide(need.ignored)
	}
	var best, last outcome
	for i, tries := range need.steps {
		last = s.best(need, offered, tries, (*trial).checkLaunch)
		if last.verdict > best.verdict {
			best = last
			fit.Relaxations = i
		}
		if best.verdict == Fits {
			break
		}
	}
	if best.verdict == No {
		best.reasons = s.reasonsByTerm(need, offered, last)
	}
	if offered.discourages(need) {
		fit.Relaxations++
	}
	fit.types = best.types
	return fit.decide(slices.Concat(offered.faults, best.reasons, need.doubts))
}

func (s *Scheduler) judgeExisting(need *demand, offered *stock) Fit {
	fit := Fit{Pool: offered.pool, stock: offered}
	if field := need.pod.UnreadableField; field != "" {
		return fit.decide([]Reason{unreadable(field)})
	}
	best := s.best(need, offered, slices.Concat(need.terms...), (*trial).checkPlacement)
	fit.types = best.types
	return fit.decide(slices.Concat(best.reasons, need.doubts))
}

func (f Fit) decide(reasons []Reason) Fit {
	f.Verdict, f.Reasons = verdictOf(reasons)
	return f
}

func unreadable(field string) Reason {
	return doubt("the pod's %s holds a placeholder or a value of the wrong type", field)
}

// reasonsByTerm says why each of the pod's alternative terms fails, given the outcome for the last of them.
func (s *Scheduler) reasonsByTerm(need *demand, offered *stock, last outcome) []Reason {
	if len(need.terms) == 1 {
		return last.reasons
	}
	var byTerm [][]Reason
	for i, tries := range need.terms[:len(need.terms)-1] {
		result := s.best(need, offered, tries, (*trial).checkLaunch)
		if result.verdict != No {
			result.reasons = []Reason{droppedTerm(need.pod.Required[i], s.best(need, offered, need.steps[i], (*trial).checkLaunch))}
		}
		byTerm = append(byTerm, result.reasons)
	}
	byTerm = append(byTerm, last.reasons)

	easiest := 0
	for i, reasons := range byTerm {
		if distanceOf(reasons) < distanceOf(byTerm[easiest]) {
			easiest = i
		}
	}
	var shared, own []Reason
	for i, reasons := range byTerm {
		for _, reason := range reasons {
			switch {
			case !inEvery(byTerm, reason):
				reason.term = i + 1
				reason.avoidable = i != easiest
				own = append(own, reason)
			case i == 0:
				shared = append(shared, reason)
			}
		}
	}
	return append(shared, own...)
}

func inEvery(byTerm [][]Reason, reason Reason) bool {
	same := func(other Reason) bool {
		return other.Kind == reason.Kind && other.Subject == reason.Subject && other.PodField == reason.PodField
	}
	return !slices.ContainsFunc(byTerm, func(reasons []Reason) bool { return !slices.ContainsFunc(reasons, same) })
}

func droppedTerm(term model.NodeTerm, withPreferences outcome) Reason {
	return Reason{Kind: DroppedTerm, PodField: term.Field, tell: func() wording {
		obstacle := withPreferences.reasons[0]
		return wording{
			cause:     fmt.Sprintf("the term fits, but Karpenter tries it only together with a preference that does not (%s)", obstacle),
			remedy:    "Put that term last, or remove the preference.",
			poolField: obstacle.PoolField(),
		}
	}}
}

// lastEntry returns the entry that a constraint is reported at.
func lastEntry(c *requirement.Constraint) requirement.Entry { return c.Entries[len(c.Entries)-1] }

func isUnresolved(c *requirement.Constraint) bool {
	return c != nil && slices.ContainsFunc(c.Entries, func(e requirement.Entry) bool { return e.Unresolved })
}
