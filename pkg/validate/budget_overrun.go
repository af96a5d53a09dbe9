package validate

import (
	"fmt"
	"time"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var budgetOverrun = Rule{
	Name: "budget-overrun", Severity: finding.Warning, Kinds: pools,
	Summary:   "A window is written twice, as a range of hours and as a duration, so it lasts about twice as long as meant.",
	Karpenter: "A schedule gives only the starts of windows. Each hour of a range starts one, and the last runs for the whole duration too.",
	Example:   example("9-17", "9", examplePool("budgets:\n- {nodes: 10%}\n- {nodes: \"0\", schedule: \"0 9-17 * * mon-fri\", duration: 8h}")),
	run: func(p *pass) {
		if !p.budgetsAreSound() {
			return
		}
		for _, b := range p.budgets {
			first, last, isRange := b.DailyStarts()
			// A shorter duration may be meant to join the starts into one window.
			if !isRange || last-first < 2*time.Hour || b.Length < (last-first).Truncate(time.Hour) || b.Length >= 24*time.Hour {
				continue
			}
			clock := func(sinceMidnight time.Duration) string { return time.Time{}.Add(sinceMidnight).Format("15:04") }
			p.report(fault{
				severity: finding.Warning, field: b.Field + ".schedule", subject: "budgets",
				message: fmt.Sprintf("each start from %s to %s opens a window of %s, so this budget is in force until %s UTC.", clock(first), clock(last), b.Duration, clock(last+b.Length)),
				remedy:  fmt.Sprintf(`Give only the first start, by beginning the schedule with "%d %d".`, int(first.Minutes())%60, int(first.Hours())),
			})
		}
	},
}
