package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

type poolAnswer struct {
	Kind      string         `json:"kind"`
	Name      string         `json:"name"`
	Weight    int64          `json:"weight"`
	NodeClass model.ClassRef `json:"nodeClassRef"`
	// LeftOut says why the pool launches nothing for pending pods.
	LeftOut      string            `json:"leftOut,omitempty"`
	Requirements []poolRequirement `json:"requirements"`
	// Types is nil where there is no catalog. Overlays and Workloads are nil where the input has none.
	Types     *funnel           `json:"instanceTypes,omitempty"`
	Overlays  []reachingOverlay `json:"overlays,omitzero"`
	Limits    []usage           `json:"limits,omitempty"`
	Workloads []servedWorkload  `json:"workloads,omitzero"`
	Budgets   budgetWeek        `json:"budgets"`
	Lifecycle lifecycle         `json:"lifecycle"`
	Roll      *roll             `json:"roll,omitempty"`
}

type poolRequirement struct {
	Key    string `json:"key"`
	Allows string `json:"allows"`
	// Contradictory is true where the entries on the key leave nothing.
	Contradictory bool `json:"contradictory,omitempty"`
	MinValues     int  `json:"minValues,omitempty"`
	TemplateLabel bool `json:"templateLabel,omitempty"`
}

type reachingOverlay struct {
	overlaySummary
	typeShare
}

// Pool gives what a pool allows, which overlays reach it, what it uses and serves, and what its budgets allow over a week.
func (e *Explainer) Pool(pool *model.Object) Answer {
	answer := &poolAnswer{
		Kind:         model.NodePool,
		Name:         pool.Name,
		Weight:       pool.Weight,
		NodeClass:    pool.Node.ClassRef,
		LeftOut:      e.whyLeftOut(pool),
		Requirements: []poolRequirement{},
		Types:        e.funnelOf(pool),
		Overlays:     e.overlaysOf(pool),
		Limits:       usageOf(pool, e.World.UsedBy(pool)),
		Workloads:    e.servedBy(pool),
		Budgets:      e.budgetsOf(pool),
		Lifecycle:    lifecycleOf(pool),
		Roll:         e.rollOf(pool),
	}
	for i := range pool.Requirements {
		answer.Requirements = append(answer.Requirements, describeRequirement(&pool.Requirements[i]))
	}
	return answer
}

func describeRequirement(c *requirement.Constraint) poolRequirement {
	return poolRequirement{Key: c.Key, Allows: c.Set.String(), Contradictory: c.Set.IsEmpty(), MinValues: c.MinValues, TemplateLabel: c.Label() != nil}
}

func (e *Explainer) overlaysOf(pool *model.Object) []reachingOverlay {
	if len(e.World.Overlays()) == 0 {
		return nil
	}
	reaching := []reachingOverlay{}
	for _, overlay := range scheduling.ByPrecedence(e.World.Overlays()) {
		if e.matcher(overlay).Miss(overlay, pool).Reason == reach.Reached {
			reaching = append(reaching, reachingOverlay{e.summarize(overlay), e.shareOf(overlay, pool)})
		}
	}
	return reaching
}

// state ends the sentence that begins with the pool's name.
func (a *poolAnswer) state() string {
	state := "has nothing known against a launch."
	switch full := slices.IndexFunc(a.Limits, usage.isReached); {
	case a.LeftOut != "":
		state = "is left out of scheduling: " + a.LeftOut
	case full >= 0:
		state = "has reached its limit on " + a.Limits[full].Resource + "."
	case a.Types != nil:
		state = "allows " + text.Count(a.Types.Count, "known instance type") + "."
	}
	if a.Roll != nil && a.Roll.State == stuck {
		state += " Its roll is stuck."
	}
	return state
}

func (a *poolAnswer) write(p *page) {
	p.answer(a.Kind + " " + text.Quote(a.Name) + " " + a.state())
	p.line(fmt.Sprintf("It has %s, and uses %s %s.", writeWeight(a.Weight), a.NodeClass.Kind, text.Quote(a.NodeClass.Name)))
	var requirements, overlays [][]string
	for _, r := range a.Requirements {
		requirements = append(requirements, []string{r.Key, r.describe()})
	}
	p.section("Effective requirements", requirements)
	a.Types.write(p)
	for _, overlay := range a.Overlays {
		overlays = append(overlays, []string{overlay.Name, writeWeight(overlay.Weight), overlay.effect(), cmp.Or(overlay.Unused, overlay.share())})
	}
	if a.Overlays != nil {
		p.section("Overlays that reach it", overlays)
	}
	writeUsage(p, a.Limits)
	writeServed(p, a.Workloads)
	a.Lifecycle.write(p)
	a.Roll.write(p)
	a.Budgets.write(p)
}

func (r poolRequirement) describe() string {
	described := r.Allows
	if r.Contradictory {
		described += ", which Karpenter reads as DoesNotExist"
	}
	if r.MinValues > 0 {
		described += fmt.Sprintf(", at least %d values", r.MinValues)
	}
	if r.TemplateLabel {
		described += " (template label)"
	}
	return described
}
