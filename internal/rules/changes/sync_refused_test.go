package changes_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestSyncRefused(t *testing.T) {
	const refused = "warning sync-refused"
	raised, warnOnly := refusingStranded(), refusingStranded()
	warnOnly.Policy.WarnOnly = true
	before, movedCart := list(Web(fast), cart), cartNeeding("lane: slow")
	silenced := func(selector string) string {
		return workload("cart", "plumbline/ignore: workload-stranded", selector+", containers: [{name: a}]")
	}
	var messages strings.Builder
	for _, c := range []struct {
		name          string
		options       validate.Options
		before, after []string
		want          string
	}{
		{"an edit with its workload", raised, before, list(Web(slow), movedCart), refused},
		{"an edit with a new pool that takes over", raised, before, list(Web(slow), Pool("next", fast), cart), refused},
		{"an edit with its workload's removal", raised, before, list(Web(slow)), refused},
		{"a removal of both", raised, list(Web(fast), Pool("other"), cart), list(Pool("other")), ""},
		{"a rename", raised, before, list(Pool("front", fast), cart), refused},
		{"a rename that no workload minds", raised, list(Web(fast)), list(Pool("front", fast)), ""},
		{"the rule is not raised", validate.Options{}, before, list(Web(slow), movedCart), ""},
		{"warn-only mode", warnOnly, before, list(Web(slow), movedCart), ""},
		{"the first of the two commits", raised, before, list(Web("labels: {lane: fast, track: fast}"), cartNeeding("track: fast")), ""},
		{"the second", raised, list(Web("labels: {lane: fast, track: fast}"), cartNeeding("track: fast")), list(Web("labels: {track: fast}"), cartNeeding("track: fast")), ""},
		{"another pool fits all along", raised, list(Web(fast), Pool("spare", fast), cart), list(Web(slow), Pool("spare", fast), movedCart), ""},
		{"nothing saves the workload", raised, before, list(Web(slow), cart), "error workload-stranded"},
		{"the pool excuses the workload", raised, before, list(Web(slow, ignoring("workload-stranded=shop/cart")), movedCart), ""},
		{"the pool excuses another", raised, before, list(Web(slow, ignoring("workload-stranded=shop/search")), movedCart), refused},
		{"the pool silences the rule", raised, before, list(Web(slow, ignoring("workload-stranded")), movedCart), ""},
		{"the running pods silence it", raised, list(Web(fast), silenced(needsFast)), list(Web(slow), silenced(needsSlow)), ""},
		{"only the new pods do", raised, before, list(Web(slow), silenced(needsSlow)), refused},
	} {
		result := ruletest.Engine(t, c.options).Compare(changeOfFiles(t, c.before, c.after), validate.Circumstances{Occasion: validate.InChange})
		found := ofRules(result, "sync-refused", "workload-stranded")
		fmt.Fprintf(&messages, "# %s\n", c.name)
		for _, f := range found {
			fmt.Fprintf(&messages, "%s: %s: %s\n", f.Severity, f.Object(), f)
		}
		t.Run(c.name, func(t *testing.T) {
			if ruletest.Verdicts(found) != c.want || result.Panics != nil {
				t.Errorf("got %v, want %q %v", found, c.want, result.Panics)
			}
		})
	}
	golden.Check(t, "sync.txt", messages.String())
}
