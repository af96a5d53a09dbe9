package explain

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

type workloadName struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func nameWorkload(w *model.Workload) workloadName { return workloadName(w.WorkloadRef) }

func (n workloadName) String() string { return model.WorkloadRef(n).String() }

type workloadAnswer struct {
	workloadName
	// Field is the path of the pod's spec, for a workload that was read from its own object.
	Field    string            `json:"field,omitempty"`
	Pods     *podCounts        `json:"pods,omitempty"`
	Requests map[string]string `json:"requests"`
	Selects  []string          `json:"selects,omitempty"`

	// Verdict is the best of the pools'. Chosen is the pool that Karpenter would use.
	Verdict string    `json:"verdict"`
	Chosen  string    `json:"chosen,omitempty"`
	Pools   []poolFit `json:"pools"`
	// StaticPool is one whose nodes the pod may run on.
	StaticPool  string       `json:"staticPool,omitempty"`
	Stalls      []stall      `json:"stalls,omitempty"`
	LeastChange *leastChange `json:"leastChange,omitempty"`
	// Eviction is a sentence on what may evict its pods.
	Eviction string `json:"eviction,omitempty"`
	// Variants holds the workload's other pods, where they are scheduled differently.
	Variants []*workloadAnswer `json:"variants,omitempty"`

	requests     model.Resources
	isPartlyRead bool
	// ownReasons are those that lie in the pod alone. The text gives them once, and not for each pool.
	ownReasons []string
}

type podCounts struct {
	Pending   int            `json:"pending"`
	OnPools   map[string]int `json:"onPools"`
	Elsewhere int            `json:"elsewhere"`
}

type poolFit struct {
	Name    string    `json:"name"`
	Verdict string    `json:"verdict"`
	Reasons []string  `json:"reasons"`
	Types   *typeList `json:"instanceTypes,omitempty"`
}

type stall struct {
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

type leastChange struct {
	// Pool is empty where only a change to the pod helps.
	Pool  string   `json:"pool,omitempty"`
	Steps []string `json:"steps"`
}

// Workload says of each pool whether it fits a workload, and what would help if none does. The variants share one name,
// and the one with the most Pending pods comes first. The World must have a pool.
func (e *Explainer) Workload(variants []*model.Workload) Answer {
	if variants[0].Kind == model.DaemonSetKind {
		return e.daemonSet(variants[0])
	}
	variants = slices.Clone(variants)
	slices.SortStableFunc(variants, func(a, b *model.Workload) int { return b.PendingPods() - a.PendingPods() })
	answer := e.variant(variants[0])
	for _, other := range variants[1:] {
		answer.Variants = append(answer.Variants, e.variant(other))
	}
	return answer
}

func (e *Explainer) variant(w *model.Workload) *workloadAnswer {
	fits := e.scheduler.Fits(w)
	verdict := e.scheduler.Verdict(w)
	answer := &workloadAnswer{workloadName: nameWorkload(w), Field: w.AtPod("spec").Field, Verdict: verdict.String()}
	answer.isPartlyRead = w.Pod.UnresolvedField != "" || w.Pod.UnreadableField != ""
	answer.describeNeeds(e.scheduler.Needs(w, fits[0].Pool))
	if w.Pod.UnreadableField != "" {
		answer.Selects = nil // a value of the wrong type reads as an empty one
	}
	if w.Live != nil {
		answer.Pods = &podCounts{Pending: w.Live.Pending, OnPools: w.Live.OnPools, Elsewhere: w.Live.Elsewhere}
	}
	for _, fit := range fits {
		answer.Pools = append(answer.Pools, e.describeFit(fit))
	}
	if chosen, found := scheduling.Chosen(fits); found {
		answer.Chosen = chosen.Pool.Name
	}
	answer.Eviction = e.evictionOf(w, fits)
	hasHome := false
	if home := e.scheduler.StaticHome(w); home != nil {
		answer.StaticPool = home.Name
		hasHome = e.scheduler.FitExisting(w, home).Verdict == scheduling.Fits
	}
	for _, stalled := range e.scheduler.Stalls(w) {
		answer.Stalls = append(answer.Stalls, stall{Message: stalled.String(), Remedy: stalled.Remedy()})
	}
	if verdict == scheduling.No && !hasHome {
		answer.suggest(scheduling.Nearest(w, fits))
	}
	return answer
}

func (a *workloadAnswer) describeNeeds(needs scheduling.Needs) {
	a.requests = needs.Requests
	a.Requests = map[string]string{}
	for name, amount := range needs.Requests {
		a.Requests[name] = scheduling.WriteAmount(name, amount)
	}
	for _, entry := range needs.Selects {
		a.Selects = append(a.Selects, entry.String())
	}
}

func (e *Explainer) describeFit(fit scheduling.Fit) poolFit {
	described := poolFit{Name: fit.Pool.Name, Verdict: fit.Verdict.String(), Reasons: writeReasons(fit.Reasons)}
	if names := fit.Types(); len(names) > 0 {
		described.Types = e.listTypes(len(names), func() []string { return names })
		described.Types.Smallest = names[0]
	}
	return described
}

func writeReasons(reasons []scheduling.Reason) []string {
	written := []string{}
	for _, reason := range reasons {
		written = append(written, reason.String())
	}
	return slices.Compact(written)
}

func (a *workloadAnswer) suggest(nearest scheduling.Fit) {
	a.LeastChange = &leastChange{Pool: nearest.Pool.Name, Steps: nearest.Remedies()}
	if nearest.Has(scheduling.Ignored) {
		a.LeastChange.Pool = ""
		a.ownReasons = writeReasons(nearest.Reasons)
	}
}
