package budget_test

import (
	"testing"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func TestNextWindow(t *testing.T) {
	of := func(budgets ...model.Budget) budget.List { return budget.Of(&model.Pool{Budgets: budgets}) }
	freeze := func(schedule, length string) model.Budget {
		return model.Budget{Nodes: "0", Schedule: schedule, Duration: length}
	}
	hour := func(at time.Time) string {
		if at.IsZero() {
			return "never"
		}
		return at.Format("Mon 15:04")
	}
	for _, c := range []struct {
		name          string
		budgets       budget.List
		reason        string
		hours         time.Duration
		opens, closes string
	}{
		{"before a freeze", officeFreeze, budget.Drifted, 8, "Mon 08:00", "Mon 09:00"},
		{"as it starts", officeFreeze, budget.Drifted, 9, "Mon 17:00", "Tue 09:00"},
		{"as it ends", officeFreeze, budget.Drifted, 17, "Mon 17:00", "Tue 09:00"},
		{"over a weekend", officeFreeze, budget.Drifted, 4*24 + 10, "Fri 17:00", "Mon 09:00"},
		{"for another reason", officeFreeze, budget.Empty, 9, "Mon 09:00", "never"},
		{"the default", of(), budget.Drifted, 9, "Mon 09:00", "never"},
		{"always 0", of(model.Budget{Nodes: "0"}), budget.Drifted, 9, "never", "never"},
		{"freezes that meet", of(freeze("0 0 * * *", "12h"), freeze("0 12 * * *", "12h")), budget.Drifted, 9, "never", "never"},
		{"freezes that leave an hour", of(freeze("0 0 * * *", "12h"), freeze("0 13 * * *", "11h")), budget.Drifted, 9, "Mon 12:00", "Mon 13:00"},
		{"a schedule that only slows", of(model.Budget{Nodes: "1", Schedule: "0 10 * * *", Duration: "1h"}), budget.Drifted, 9, "Mon 09:00", "never"},
	} {
		t.Run(c.name, func(t *testing.T) {
			opens, closes := c.budgets.NextWindow(c.reason, monday.Add(c.hours*time.Hour), 21)
			if hour(opens) != c.opens || hour(closes) != c.closes {
				t.Errorf("got %s to %s, want %s to %s", hour(opens), hour(closes), c.opens, c.closes)
			}
		})
	}
}
