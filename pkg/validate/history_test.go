package validate_test

import (
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
)

func TestOnlyNewFaultsRefuse(t *testing.T) {
	const badCron = "{nodes: '0', schedule: '0 25 * * *', duration: 1h}"
	const otherBadCron = "{nodes: '0', schedule: '61 * * * *', duration: 1h}"
	ruletest.Run(t, "updates.txt",
		ruletest.Update("moved and reworded", "warning requirement-conflict, note offerings-changed", Web("team In a", "team In b"), Web("@arch In arm64", "team In c", "team In a")),
		ruletest.Update("on another key", "error requirement-conflict", Web("team In a", "team In b"), Web("tier In a", "tier In b")),
		ruletest.Update("a warning grows to an error", "error invalid-value, note offerings-changed", Web("@arch In arm64,x86"), Web("@arch In x86")),
		ruletest.Update("half repaired", "warning requirement-conflict", Web("@arch In x86", "@arch In arm64"), Web("@arch In amd64", "@arch In arm64")),
		ruletest.Update("a budget is moved", "warning budget-invalid", Budgets(badCron), Budgets("{nodes: '1'}, "+badCron)),
		ruletest.Update("a second bad budget", "error budget-invalid, warning budget-invalid", Budgets(badCron), Budgets(otherBadCron+", "+badCron)),
		ruletest.Update("an old fault hides no new one", "error requirement-conflict, warning invalid-value, warning invalid-value", Web("@arch In x86"), Web("@arch In x86", "@arch NotIn x86")),
		ruletest.Update("an old note is silent", "", Web("team Exists"), Web("team Exists", "weight: 1")),
		ruletest.Update("a fault of two only warns", "warning overlay-tie", Web(), Price("b", "weight: 2", "@arch In arm64"), Price("a", "weight: 1"), Price("a", "weight: 2")),
	)
}
