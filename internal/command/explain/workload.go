package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/text"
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

// usualFields need no mention, since they are their kind's only pod.
var usualFields = []string{"spec", "spec.template.spec", "spec.jobTemplate.spec.template.spec"}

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
	answer.isPartlyRead = w.Pod.HazyField != "" || w.Pod.UnreadableField != ""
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

func (a *workloadAnswer) write(p *page) {
	a.writeVariant(p, a.String())
	for _, variant := range a.Variants {
		p.line("")
		variant.writeVariant(p, "the other pods of "+variant.String())
	}
}

func (a *workloadAnswer) writeVariant(p *page, title string) {
	if a.Field != "" && !slices.Contains(usualFields, a.Field) {
		title += " (at " + a.Field + ")"
	}
	p.answer(a.conclusion(title))
	for _, stalled := range a.Stalls {
		p.answer("But " + stalled.Message + ". " + stalled.Remedy)
	}
	p.line(a.Pods.describe() + a.describePod())
	if len(a.ownReasons) > 0 {
		p.line("")
		for _, reason := range a.ownReasons {
			p.line(reason + ".")
		}
	} else {
		p.heading("Pools, in Karpenter's order")
		writeFits(p, a.Pools)
	}
	for _, pool := range a.Pools {
		p.names("Instance types that fit in "+pool.Name+", smallest first", pool.Types)
	}
	a.writeAdvice(p)
}

// describe returns a sentence with a space after it, or "".
func (c *podCounts) describe() string {
	if c == nil {
		return ""
	}
	var parts []string
	if c.Pending > 0 {
		parts = append(parts, text.Count(c.Pending, "pod")+" Pending")
	}
	for _, pool := range slices.Sorted(maps.Keys(c.OnPools)) {
		parts = append(parts, text.Count(c.OnPools[pool], "pod")+" on "+pool)
	}
	if c.Elsewhere > 0 {
		parts = append(parts, text.Count(c.Elsewhere, "pod")+" on other nodes")
	}
	if len(parts) == 0 {
		return ""
	}
	return "It has " + strings.Join(parts, ", ") + ". "
}

func (a *workloadAnswer) describePod() string {
	var requests []string
	for _, name := range slices.Sorted(maps.Keys(a.requests)) {
		requests = append(requests, scheduling.Describe(name, a.requests[name]))
	}
	described := "The pod has no requests"
	switch {
	case len(requests) > 0:
		described = "The pod requests " + text.And(requests)
	case a.isPartlyRead:
		described = "The pod has no known requests"
	}
	if len(a.Selects) > 0 {
		described += ", and selects " + text.And(a.Selects)
	}
	return described + "."
}

func writeFits(p *page, pools []poolFit) {
	for _, pool := range pools {
		lines := pool.Reasons
		if pool.Types != nil {
			lines = []string{pool.Types.describe()}
		}
		if len(lines) == 0 {
			lines = []string{""}
		}
		p.verdictRow(pool.Name, pool.Verdict, lines[0])
		for _, line := range lines[1:] {
			p.row("", "", line)
		}
	}
}

func (t *typeList) describe() string {
	if t.Count == 1 {
		return "on " + t.Smallest + " only"
	}
	return fmt.Sprintf("on %d instance types, of which the smallest is %s", t.Count, t.Smallest)
}

// passesOverAPool reports whether a pool that fits comes before the chosen one.
func (a *workloadAnswer) passesOverAPool() bool {
	first := slices.IndexFunc(a.Pools, func(pool poolFit) bool { return pool.Verdict == scheduling.Fits.String() })
	return first >= 0 && a.Pools[first].Name != a.Chosen
}

func (a *workloadAnswer) conclusion(workload string) string {
	switch {
	case a.Chosen != "":
		return fmt.Sprintf("For %s, Karpenter would launch a node in %s, if the cloud has one to give.", workload, a.Chosen)
	case a.Verdict != scheduling.No.String():
		return fmt.Sprintf("No pool is known to fit %s, but one marked unknown may.", workload)
	case a.LeastChange == nil:
		return fmt.Sprintf("No pool launches a node for %s.", workload)
	}
	return fmt.Sprintf("No pool fits %s, so its new pods stay Pending unless a node that exists takes them.", workload)
}

func (a *workloadAnswer) writeAdvice(p *page) {
	switch {
	case a.LeastChange == nil:
	case a.LeastChange.Pool == "":
		p.heading("The least change that would help")
	default:
		p.heading("The least change that would help, in the nearest pool, " + a.LeastChange.Pool)
	}
	if a.LeastChange != nil {
		for _, step := range a.LeastChange.Steps {
			p.row(step)
		}
	}
	var remarks []string
	if a.passesOverAPool() {
		remarks = append(remarks, fmt.Sprintf("The pod's affinity or a PreferNoSchedule taint puts %s first.", a.Chosen))
	}
	if a.StaticPool != "" && a.Chosen == "" {
		remarks = append(remarks, fmt.Sprintf("The pod may run on the nodes of the static pool %s, while they have room.", a.StaticPool))
	}
	if a.Eviction != "" {
		remarks = append(remarks, a.Eviction)
	}
	for i, remark := range remarks {
		if i == 0 {
			p.line("")
		}
		p.line(remark)
	}
}
