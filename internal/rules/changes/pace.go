package changes

import (
	"fmt"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// pace says how fast a pool's budgets let drifted nodes go.
func pace(budgets budget.List, now time.Time, drifted, nodes int) string {
	const overAWeek = 8 * 24 * time.Hour
	allowedNow := budgets.Allowed(budget.Drifted, now, nodes)
	if allowedNow > 0 {
		return "the budgets now allow " + rounds(drifted, allowedNow, budgets.Allowed(budget.Drifted, now, nodes+allowedNow))
	}
	for _, period := range budgets.Timeline(now, now.Add(overAWeek)) {
		allowed := budgets.Allowed(budget.Drifted, period.From, nodes)
		if allowed > 0 {
			return fmt.Sprintf("the budgets allow none until %s UTC, and then %s", period.From.UTC().Format("Mon 15:04"), rounds(drifted, allowed, budgets.Allowed(budget.Drifted, period.From, nodes+allowed)))
		}
	}
	return "the budgets allow none in the next week"
}

// rounds gives bounds, since a percentage grows with the replacements that are already there.
func rounds(drifted, allowed, most int) string {
	if allowed >= drifted {
		return "all at once"
	}
	if fewest := (drifted + most - 1) / most; fewest < (drifted+allowed-1)/allowed {
		return fmt.Sprintf("%d to %d at a time, in %d to %d rounds", allowed, most, fewest, (drifted+allowed-1)/allowed)
	}
	return fmt.Sprintf("%d at a time, in %s", allowed, text.Count((drifted+allowed-1)/allowed, "round"))
}
