package changes

import (
	"fmt"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// pace says how fast a pool's budgets let drifted nodes go, and in which hours they do so next. It is empty where all go now.
func pace(budgets budget.List, now time.Time, drifted, nodes int) string {
	opens, closes := budgets.NextWindow(budget.Drifted, now, nodes)
	if opens.IsZero() && budgets.Allowed(budget.Drifted, now, nodes) == 0 {
		return "the budgets allow none in the next week"
	}
	allowed := budgets.Allowed(budget.Drifted, opens, nodes)
	if allowed >= drifted && closes.IsZero() && !opens.After(now) {
		return ""
	}
	speed := waves(drifted, allowed, budgets.Allowed(budget.Drifted, opens, nodes+allowed))
	hour := func(t time.Time) string { return t.UTC().Format("Mon 15:04") + " UTC" }
	if !closes.IsZero() {
		speed += ", with a pause from " + hour(closes)
	}
	if opens.After(now) {
		return "the budgets allow none until " + hour(opens) + ", and then " + speed
	}
	return "the budgets allow " + speed
}

// waves gives bounds, since a percentage grows with the replacements that are already there.
func waves(drifted, allowed, most int) string {
	if allowed >= drifted {
		return "that in one wave"
	}
	if fewest := (drifted + most - 1) / most; fewest < (drifted+allowed-1)/allowed {
		return fmt.Sprintf("%d to %d at a time, in %d to %d waves", allowed, most, fewest, (drifted+allowed-1)/allowed)
	}
	return fmt.Sprintf("%d at a time, in %s", allowed, text.Count((drifted+allowed-1)/allowed, "wave"))
}
