package validate

import (
	"fmt"
	"math"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var boundCrashes = Rule{
	Name: "bound-crashes", Severity: finding.Error, Kinds: poolsAndClaims,
	Summary:   "A bound on a custom label leaves Karpenter no range to draw a value from.",
	Karpenter: "The controller panics with \"invalid argument to Intn\" when it picks the label's value, and again after every restart. No pool launches anything.",
	Example:   example(`"0"`, `"10"`, examplePool(entry("example.com/shard", "Lt", `"0"`))),
	run: func(p *pass) {
		for i := range p.Object.Requirements {
			if c := &p.Object.Requirements[i]; p.provider.IsCustom(c.Key) {
				if culprit, crashes := crashingBound(c); crashes {
					p.report(fault{
						severity: finding.Error, field: culprit.Field, subject: c.Key, stopsLaunch: true,
						message: fmt.Sprintf("%s leaves no range to draw the label's value from, so the Karpenter controller crashes, for every pool.", culprit),
						remedy:  "Use a bound between 1 and a realistic maximum, or Exists.",
					})
				}
			}
		}
	},
}

// crashingBound repeats Karpenter's arithmetic, overflow included: it draws from Intn(high+1-low).
func crashingBound(c *requirement.Constraint) (culprit requirement.Entry, crashes bool) {
	low, high, hasLow, hasHigh := int64(0), int64(math.MaxInt64), false, false
	for _, entry := range c.Entries {
		n, isBound := entry.Bound()
		switch {
		case entry.Operator == requirement.In || entry.Operator == requirement.DoesNotExist || entry.Operator == requirement.Gt && n == math.MaxInt64:
			return entry, false // nothing is drawn
		case !isBound:
			continue
		case entry.Operator == requirement.Gt:
			low, hasLow = max(low, n+1), true
		case entry.Operator == requirement.Gte:
			low, hasLow = max(low, n), true
		case entry.Operator == requirement.Lt:
			high, hasHigh = min(high, n-1), true
		default:
			high, hasHigh = min(high, n), true
		}
		if n == 0 && entry.Operator == requirement.Lt || n >= math.MaxInt64-1 {
			culprit = entry
		}
	}
	if hasLow && hasHigh && low > high {
		return culprit, false // read as DoesNotExist
	}
	if hasHigh {
		high++
	}
	return culprit, high-low <= 0
}
