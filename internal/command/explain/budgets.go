package explain

import (
	"slices"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const (
	daysShown = 7
	blocked   = "blocked"
	unlimited = "no limit"
)

// budgetWeek is what a pool's budgets allow over a week. Either Problem or Timelines is set.
type budgetWeek struct {
	Problem   string     `json:"problem,omitempty"`
	Timelines []timeline `json:"timelines,omitempty"`
}

// timeline holds for all of its reasons for disruption.
type timeline struct {
	Reasons   []string  `json:"reasons"`
	Stretches []stretch `json:"stretches"`
}

// stretch is a time in which the budgets allow the same number of nodes to be disrupted.
type stretch struct {
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	Allows string    `json:"allows"`
}

func (e *Explainer) budgetsOf(pool *model.Object) budgetWeek {
	budgets := budget.Of(pool.Pool)
	if slices.ContainsFunc(budgets, func(b *budget.Budget) bool { return pool.IsPlaceholder(b.Nodes + b.Schedule + b.Duration) }) {
		return budgetWeek{Problem: "The budgets are not shown, since they hold a placeholder."}
	}
	if budgets.Broken() {
		return budgetWeek{Problem: "A budget cannot be read, so Karpenter allows no disruption at any time."}
	}
	start := atMinute(e.Start, 0)
	periods := budgets.Timeline(start, start.AddDate(0, 0, daysShown))
	var week budgetWeek
	reasons := budget.Reasons(pool.Pool)
	if controller.RepairsWithinBudgets(e.World.Facts()) && !pool.Provider.Traits().Managed {
		reasons = append(slices.Clone(reasons), budget.Unhealthy)
	}
	for _, reason := range reasons {
		week.add(reason, stretchesOf(periods, reason))
	}
	return week
}

// atMinute returns a minute of the moment's day, by the wall clock.
func atMinute(moment time.Time, minute int) time.Time {
	return time.Date(moment.Year(), moment.Month(), moment.Day(), 0, minute, 0, 0, moment.Location())
}

// add puts the reason with those that have the same week.
func (w *budgetWeek) add(reason string, stretches []stretch) {
	for i := range w.Timelines {
		if slices.Equal(w.Timelines[i].Stretches, stretches) {
			w.Timelines[i].Reasons = append(w.Timelines[i].Reasons, reason)
			return
		}
	}
	w.Timelines = append(w.Timelines, timeline{Reasons: []string{reason}, Stretches: stretches})
}

func stretchesOf(periods []budget.Period, reason string) []stretch {
	var stretches []stretch
	for _, period := range periods {
		allows := allowance(period.Active.For(reason))
		last := len(stretches) - 1
		if last >= 0 && stretches[last].Allows == allows {
			stretches[last].To = period.To
		} else {
			stretches = append(stretches, stretch{From: period.From, To: period.To, Allows: allows})
		}
	}
	return stretches
}

// allowance names the smallest budget. Between a count and a percentage, that depends on the size of the pool.
func allowance(active budget.List) string {
	var smallest []string
	for _, b := range active {
		if b.Blocks() {
			return blocked
		}
		isOutdone := slices.ContainsFunc(active, func(other *budget.Budget) bool { return other.Stricter(b) })
		if !isOutdone && !slices.Contains(smallest, b.Nodes) {
			smallest = append(smallest, b.Nodes)
		}
	}
	switch len(smallest) {
	case 0:
		return unlimited
	case 1:
		return smallest[0]
	}
	return "the lesser of " + text.And(smallest)
}

func (w budgetWeek) write(p *page) {
	if w.Problem != "" {
		p.line("")
		p.line(w.Problem)
	}
	for _, line := range w.Timelines {
		title := "Nodes that may be disrupted at once as " + text.Or(line.Reasons)
		first := line.Stretches[0]
		if len(line.Stretches) == 1 {
			p.heading(title + ": " + first.Allows + ", all week")
			continue
		}
		p.heading(title + " (" + first.From.Location().String() + ")")
		newChart(line.Stretches).draw(p)
	}
}
