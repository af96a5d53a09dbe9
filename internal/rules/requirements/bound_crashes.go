package requirements

import (
	"fmt"
	"math"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var boundCrashes = &rule.Rule{
	Name: "bound-crashes", Severity: finding.Error, Kinds: rule.PoolsAndClaims,
	Summary:   "A bound on a custom label leaves Karpenter no range to draw a value from.",
	Karpenter: "The controller panics with \"invalid argument to Intn\" when it picks the label's value, and again after every restart. No pool launches anything. From 1.9 a hand-written claim no longer does this.",
	Example:   example.Replacing(`"0"`, `"10"`, example.Pool(example.Entry("example.com/shard", "Lt", `"0"`))),
	Run: func(p *rule.Pass) {
		if p.Object.Kind == model.NodeClaim && !p.Release.Has(release.CrashesOnClaimBound) {
			return
		}
		for i := range p.Object.Requirements {
			c := &p.Object.Requirements[i]
			if !p.Provider.IsCustom(c.Key) {
				continue
			}
			culprit, crashes := crashingBound(c)
			if crashes {
				p.Report(rule.Fault{
					Severity: finding.Error, Field: culprit.Field, Subject: rule.OnLabel(c.Key),
					Cause:       fmt.Sprintf("%s leaves no range to draw the label's value from", culprit),
					Consequence: rule.NoLaunch("the Karpenter controller crashes, for every pool"),
					Remedy:      "Use a bound between 1 and a realistic maximum, or Exists.",
				})
			}
		}
	},
}

// crashingBound repeats Karpenter's arithmetic, overflow included: it draws from Intn(high+1-low).
func crashingBound(c *requirement.Constraint) (culprit requirement.Entry, crashes bool) {
	var lows, highs []int64
	for _, entry := range c.Entries {
		n, isBound := entry.Bound()
		leavesNoNumber := entry.Operator == requirement.Gt && n == math.MaxInt64
		switch {
		case entry.Operator == requirement.In || entry.Operator == requirement.DoesNotExist || leavesNoNumber:
			return entry, false // nothing is drawn
		case !isBound:
			continue
		case entry.Operator == requirement.Gt:
			lows = append(lows, n+1)
		case entry.Operator == requirement.Gte:
			lows = append(lows, n)
		case entry.Operator == requirement.Lt:
			highs = append(highs, n-1)
		default:
			highs = append(highs, n)
		}
		if n == 0 && entry.Operator == requirement.Lt || n >= math.MaxInt64-1 {
			culprit = entry
		}
	}
	low := slices.Max(append(lows, 0))
	if highs == nil {
		return culprit, low == math.MaxInt64
	}
	high := slices.Min(highs)
	if lows != nil && low > high {
		return culprit, false // read as DoesNotExist
	}
	return culprit, high+1-low <= 0
}
