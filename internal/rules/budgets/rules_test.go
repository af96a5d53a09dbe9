package budgets_test

import (
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
)

const allButUnhealthy = "{nodes: 5%, reasons: [Drifted, Empty, Underutilized]}"

var repairing = Gates("NodeRepair=true")

func TestRules(t *testing.T) {
	ruletest.Run(t, "messages.txt",
		ruletest.Create("hour 25", "error budget-invalid", Budgets("{nodes: '1'}, {nodes: '0', schedule: '0 25 * * *', duration: 1h}")),
		ruletest.Create("Sunday as day 7", "error budget-invalid", Budgets("{nodes: '1'}, {nodes: '0', schedule: '0 0 * * 7', duration: 1h}")),
		ruletest.Create("six fields", "error budget-invalid", Budgets("{nodes: '1'}, {nodes: '0', schedule: '0 0 0 * * *', duration: 1h}")),
		ruletest.Create("a count that overflows", "error budget-invalid", Budgets("{nodes: '99999999999999999999'}")),
		ruletest.Create("a leap day", "", Budgets("{nodes: '1'}, {nodes: '0', schedule: '0 0 29 2 *', duration: 24h}")),
		ruletest.Create("a freeze that starts every minute", "warning budget-never-lifts", Budgets("{nodes: '0', schedule: '* * * * *', duration: 1m}")),
		ruletest.Create("a monthly freeze of 31 days", "warning budget-never-lifts", Budgets("{nodes: '0', schedule: '@monthly', duration: 744h}")),
		ruletest.Create("a monthly freeze that lifts for an hour", "", Budgets("{nodes: '1'}, {nodes: '0', schedule: '@monthly', duration: 743h}")),
		ruletest.Create("two freezes that cover the day", "warning budget-never-lifts", Budgets("{nodes: '0', schedule: '0 8 * * *', duration: 12h}, {nodes: '0', schedule: '0 20 * * *', duration: 12h}")),
		ruletest.Create("a freeze and a window that cover the day", "", Budgets("{nodes: '0', schedule: '0 8 * * *', duration: 12h}, {nodes: '2', schedule: '0 20 * * *', duration: 12h}")),
		ruletest.Create("an empty list of reasons", "warning budget-no-effect", Budgets("{nodes: '1'}, {nodes: '0', reasons: []}")),
		ruletest.Create("a larger budget under a permanent one", "warning budget-no-effect", Budgets("{nodes: 10%}, {nodes: 100%, reasons: [Empty]}")),
		ruletest.Create("a count beside a percentage", "", Budgets("{nodes: 10%}, {nodes: '50'}")),
		ruletest.Create("hours written as a range and as a duration", "warning budget-overrun", Budgets("{nodes: '1'}, {nodes: '0', schedule: '* 9-17 * * 1-5', duration: 8h}")),
		ruletest.Create("a range joined by short windows", "", Budgets("{nodes: '1'}, {nodes: '0', schedule: '0 9-17 * * 1-5', duration: 1h}")),
		ruletest.Create("two starts", "", Budgets("{nodes: '1'}, {nodes: '0', schedule: '0 9,13 * * 1-5', duration: 4h}")),
		ruletest.Create("every hour of one day", "", Budgets("{nodes: '1'}, {nodes: '0', schedule: '0 * * * sat', duration: 23h}")),
		ruletest.Create("reasons that are left out", "warning budget-gap", Budgets("{nodes: '1', reasons: [Empty]}")),
		ruletest.Create("an empty list of budgets", "warning budget-gap", Budgets("")),
		ruletest.Create("only a freeze", "note budget-gap", Budgets("{nodes: '0', schedule: '0 9 * * *', duration: 8h}")),
		ruletest.Create("every reason that can occur", "", Web("disruption: {consolidateAfter: Never, budgets: [{nodes: '1', reasons: [Drifted]}]}")),
		ruletest.Create("an overrun hides no gap", "warning budget-overrun, warning budget-gap", Budgets("{nodes: '0', reasons: [Drifted], schedule: '0 9-17 * * *', duration: 8h}, {nodes: 20%, reasons: [Empty]}")),
		ruletest.Create("an endless freeze hides no gap", "warning budget-never-lifts, warning budget-gap", Budgets("{nodes: '0', reasons: [Drifted], schedule: '@daily', duration: 24h}")),
		ruletest.Create("a window hides no reason that is left out", "warning budget-gap, warning budget-gap", Budgets("{nodes: '1', reasons: [Drifted], schedule: '@daily', duration: 2h}")),
		ruletest.Create("a permanent freeze explains the other budgets", "warning budget-never-lifts", Budgets("{nodes: '0'}, {nodes: 10%}")),
		ruletest.Create("repair is not known to be on", "", Budgets(allButUnhealthy)),
		ruletest.Create("repair has no budget", "warning budget-gap", Budgets(allButUnhealthy)).Beside(repairing),
		ruletest.Create("repair before it had a reason", "", Budgets(allButUnhealthy)).Beside(repairing).Under("aws/1.14.1"),
		ruletest.Create("a larger budget governs repair", "", Budgets(allButUnhealthy+", {nodes: 20%}")).Beside(repairing),
		ruletest.Create("a larger budget without repair", "warning budget-no-effect", Budgets(allButUnhealthy+", {nodes: 20%}")),
	)
}
