package validate

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var budgetInvalid = Rule{
	Name: "budget-invalid", Severity: finding.Error, Kinds: pools,
	Summary:   "A budget's schedule does not parse, or names a date that never comes.",
	Karpenter: "The pool stays Ready. One budget that does not parse blocks all disruption, for every reason, and only the log says so. A schedule that never occurs counts as always active.",
	Example:   example("fri-sun", "fri,sat,sun", examplePool("budgets:\n- {nodes: 10%}\n- {nodes: \"0\", schedule: \"0 6 * * fri-sun\", duration: 12h}")),
	run: func(p *pass) {
		const blocksAll = "so Karpenter blocks all disruption of this pool, at all times and for every reason."
		for _, b := range p.budgets {
			f := fault{severity: finding.Error, field: b.Field + ".schedule"}
			switch {
			case p.Object.IsPlaceholder(b.Schedule + b.Nodes):
				continue
			case b.ScheduleError != nil:
				cause, remedy := explainCron(b.Schedule, b.ScheduleError)
				f.message, f.remedy = fmt.Sprintf("%s does not parse (%s), %s", text.Quote(b.Schedule), cause, blocksAll), remedy
			case b.NeverOccurs():
				f.message = fmt.Sprintf("%s never occurs, which Karpenter takes for always, so this budget is in force for good.", text.Quote(b.Schedule))
				f.remedy = "Correct the date: the fields are minute, hour, day of month, month and day of week."
			case b.BadNodes:
				f.field, f.remedy = b.Field+".nodes", `For no limit, write "100%".`
				f.message = fmt.Sprintf("%s is not a number that Karpenter can read, %s", text.Quote(b.Nodes), blocksAll)
			default:
				continue
			}
			p.report(f)
		}
	},
}

func explainCron(schedule string, err error) (cause, remedy string) {
	fields := strings.Fields(schedule)
	switch {
	case strings.Contains(schedule, "TZ="):
		return "Karpenter adds a time zone of its own", "Remove the zone, and write the schedule in UTC."
	case len(fields) != 5 && !strings.HasPrefix(schedule, "@"):
		return fmt.Sprintf("it has %s", text.Count(len(fields), "field")), "Write five: minute, hour, day of month, month and day of week."
	case len(fields) == 5 && (strings.Contains(fields[4], "7") || strings.Contains(strings.ToLower(fields[4]), "-sun") || strings.HasSuffix(fields[4], "-0")):
		return "Sunday is day 0, and starts the week", "List Sunday on its own, as in fri-sat,sun."
	}
	return text.Cut(err.Error(), 120), "Write minute (0-59), hour (0-23), day of month, month and day of week (0-6), with ranges that run upward."
}
