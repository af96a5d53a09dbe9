package scheduling

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Kind sorts reasons by their cause.
type Kind int

// The kinds of obstacle, which make a verdict No.
const (
	// Ignored: Karpenter passes over the pod, whatever the pool.
	Ignored Kind = iota + 1
	// Contradiction: no new node can meet the pod's own entries.
	Contradiction
	// StaticPool: the pool launches nothing for pending pods.
	StaticPool
	// BrokenPool: the pool launches nothing for any pod.
	BrokenPool
	// OtherPool: the pod names other pools.
	OtherPool
	// Taint: the pod does not tolerate one of the pool's taints.
	Taint
	// LabelUndefined: the pod needs a custom label that the pool lacks.
	LabelUndefined
	// LabelConflict: the pool, or its NodeClass, rules out the values that the pod needs.
	LabelConflict
	// NoInstanceType: none of the pool's instance types has the labels that the pod needs.
	NoInstanceType
	// DroppedTerm: a term of the pod's affinity would fit, but Karpenter has dropped it by the time it could.
	DroppedTerm
	// Topology: the pod spreads over a label whose values no pool lists.
	Topology
	// HostPort: a DaemonSet holds a port that the pod needs.
	HostPort
	// Resources: no instance type has room for the pod.
	Resources
	// LimitTooLow: one node for the pod is more than the pool's limit.
	LimitTooLow
	// LimitReached: the pool's nodes leave too little of its limit.
	LimitReached
	// MinValues: the pod leaves less choice than the pool demands.
	MinValues

	// Doubt is the kind of every reason of an Unknown verdict.
	Doubt
)

// distance weighs an obstacle. A pod that selects a pool's labels, or requests its devices, was meant for that pool, so
// those count for more than a taint or a size.
func (r Reason) distance() int {
	if isDevice := provider.Domain(r.Subject) != ""; r.Kind == Resources && isDevice {
		return 4
	}
	switch r.Kind {
	case StaticPool:
		return 10
	case OtherPool:
		return 20
	case LabelUndefined:
		return 6
	case LabelConflict, BrokenPool:
		return 5
	case NoInstanceType, Topology:
		return 4
	case LimitReached:
		return 1
	default:
		return 2
	}
}

// Reason is one obstacle between a pod and a pool, or one doubt. Its words are worked out only when they are asked for.
type Reason struct {
	Kind Kind
	// Subject is the label key, taint key, resource or port, if there is one.
	Subject string
	// PodField is the path in the pod of what it needs, if one field says it.
	PodField string
	// Everywhere is true of an obstacle that is the same for every pool.
	Everywhere bool

	// term numbers the term of the node affinity that the reason holds for, from 1. It is zero if it holds for all.
	term int
	// avoidable is true where the pod can get a node with this reason left as it is, such as through another of its terms.
	avoidable bool
	tell      func() wording
}

type wording struct {
	// cause is a clause about "the pod" and "the pool". remedy is a whole sentence.
	cause, remedy string
	poolField     string
}

// String gives the cause as a clause, such as "the pod does not tolerate the pool's taint gpu:NoSchedule".
func (r Reason) String() string {
	if r.term > 0 {
		return fmt.Sprintf("in node affinity term %d, %s", r.term, r.tell().cause)
	}
	return r.tell().cause
}

// Remedy is a sentence that says what to change, in the pod or in the pool. It may be empty for a Doubt.
func (r Reason) Remedy() string { return r.tell().remedy }

// PoolField is the path of the pool's entry that causes the obstacle or, for a label that the pool lacks, that is missing.
// It is empty where the pool is not the cause.
func (r Reason) PoolField() string { return r.tell().poolField }

// said makes a wording of fixed words.
func said(cause, remedy string) func() wording {
	return func() wording { return wording{cause: cause, remedy: remedy} }
}

// doubt makes a Doubt whose words are formatted only when they are asked for.
func doubt(format string, arguments ...string) Reason {
	return Reason{Kind: Doubt, tell: func() wording {
		values := make([]any, len(arguments))
		for i, argument := range arguments {
			values[i] = argument
		}
		return wording{cause: fmt.Sprintf(format, values...)}
	}}
}

func staticPool() Reason {
	return Reason{Kind: StaticPool, tell: func() wording {
		return wording{
			cause:     "the pool is static, so it keeps its replicas and launches nothing for pending pods",
			remedy:    "Raise the static pool's replicas, or add a pool without replicas.",
			poolField: "spec.replicas",
		}
	}}
}

// verdictOf returns the verdict that the reasons make, and those among them that bear on it.
func verdictOf(reasons []Reason) (Verdict, []Reason) {
	var obstacles []Reason
	for _, reason := range reasons {
		if reason.Kind != Doubt {
			obstacles = append(obstacles, reason)
		}
	}
	switch {
	case len(obstacles) > 0:
		return No, obstacles
	case len(reasons) > 0:
		return Unknown, reasons
	default:
		return Fits, nil
	}
}

// Remedies returns the sentences that together remove the obstacles.
func (f Fit) Remedies() []string {
	var remedies []string
	for _, reason := range f.Reasons {
		if remedy := reason.Remedy(); !reason.avoidable && !slices.Contains(remedies, remedy) {
			remedies = append(remedies, remedy)
		}
	}
	return remedies
}

// FirstObstacle returns the first reason that has to go. The Verdict must be No.
func (f Fit) FirstObstacle() Reason {
	return f.Reasons[slices.IndexFunc(f.Reasons, func(r Reason) bool { return !r.avoidable })]
}

// distanceOf is a rough measure of how much must change to remove the obstacles.
func distanceOf(reasons []Reason) int {
	total := 0
	for _, reason := range reasons {
		if !reason.avoidable || reason.Kind == StaticPool {
			total += reason.distance()
		}
	}
	return total
}
