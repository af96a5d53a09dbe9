package requirements

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var minValues = &rule.Rule{
	Name: "min-values", Severity: finding.Error, Kinds: rule.Pools,
	Summary: "minValues cannot be met: too few values are left, too few instance types have them, or the key is not one that instance types have.",
	Karpenter: "Under the Strict policy the pool stays Ready and launches nothing. Under BestEffort it launches with fewer, so a shortfall is only a note. " +
		"On a zone or a custom key the API server refuses Karpenter's NodeClaim, under either policy, and no other pool is tried.",
	Example: example.Replacing("minValues: 3", "minValues: 2",
		example.Pool("- {key: "+example.AWSInstance+"category, operator: In, values: [c, m, r], minValues: 3}", example.Entry(example.AWSInstance+"category", "NotIn", "r"))),
	Run: func(p *rule.Pass) {
		for i := range p.Object.Requirements {
			c := &p.Object.Requirements[i]
			if c.MinValues == 0 || rule.IsUnresolved(c) {
				continue
			}
			f := minValuesFault(p, c)
			if f == nil {
				continue
			}
			largest := slices.IndexFunc(c.Entries, func(e requirement.Entry) bool { return e.MinValues == c.MinValues })
			f.Field = c.Entries[largest].Field + ".minValues"
			f.Subject = rule.OnLabel(c.Key)
			p.Report(*f)
		}
	},
}

func minValuesFault(p *rule.Pass, c *requirement.Constraint) *rule.Fault {
	left := valuesLeft(p, c)
	switch {
	case p.Provider.IsCustom(c.Key):
		return minValuesOnCustomKey(p, c)
	case left < int64(c.MinValues):
		return shortfall(p, c, finding.Error, fmt.Sprintf("the entries on that key leave %d (%s)", left, c.Set))
	case c.Key == provider.Zone && c.MinValues > 1:
		return &rule.Fault{
			Severity:    finding.Warning,
			Cause:       "minValues on the zone cannot be met for a pod that needs one zone, as with a volume",
			Consequence: rule.Effect("its NodeClaim is refused and no other pool is tried"),
			Remedy:      "Remove minValues, and spread the pods with topologySpreadConstraints.",
		}
	case !catalogKnowsAllValues(p, c.Key):
		return nil
	}
	values := p.Types.Values(c.Key)
	if len(values) >= c.MinValues {
		return nil
	}
	f := shortfall(p, c, finding.Warning, fmt.Sprintf("the known instance types that this pool allows have %d (%s)", len(values), text.Some(values)))
	f.Follows = p.Labels()
	return f
}

func valuesLeft(p *rule.Pass, c *requirement.Constraint) int64 {
	label := p.Label(c.Key)
	if !label.Closed || p.MayKnowMoreValues(c.Key) {
		return c.Set.Len()
	}
	allowed := c.Set.Intersect(requirement.OneOf(label.Values...))
	return allowed.Len()
}

func catalogKnowsAllValues(p *rule.Pass, key string) bool {
	if p.Catalog == nil || p.Types.Len() == 0 {
		return false
	}
	return p.Types.Stating(key).Len() == p.Types.Len() && !reach.NamesUnknown(p.Catalog, p.Provider, p.Object.Requirements)
}

func minValuesOnCustomKey(p *rule.Pass, c *requirement.Constraint) *rule.Fault {
	f := &rule.Fault{
		Severity:    finding.Error,
		Cause:       "minValues counts the values that instance types have, and none has the custom label " + c.Key,
		Consequence: p.NeverWorks(), Remedy: "Remove minValues from this entry.",
	}
	if p.MayAddCapacityTypes() && provider.Domain(c.Key) != "" {
		f.Severity = finding.Warning
		f.Remedy = "Remove minValues from this entry, unless your provider defines the label."
	}
	return f
}

func shortfall(p *rule.Pass, c *requirement.Constraint, severity finding.Severity, obstacle string) *rule.Fault {
	f := &rule.Fault{
		Severity:    severity,
		Cause:       fmt.Sprintf("minValues asks for %s of %s, but %s", text.Count(c.MinValues, "value"), c.Key, obstacle),
		Consequence: p.NeverWorks(), Remedy: "Lower minValues, or allow more values.",
	}
	switch {
	case c.Key == provider.Zone: // the API server refuses the claim under either policy
	case p.Facts.MinValuesPolicy == model.MinValuesBestEffort:
		f.Severity = finding.Note
		f.Consequence = rule.Effect("Karpenter relaxes it on every launch")
	case p.Facts.MinValuesPolicy == model.MinValuesHidden:
		f.Severity = finding.Warning
		f.Consequence = rule.Effect("this pool launches nothing unless the controller's MIN_VALUES_POLICY is BestEffort")
	}
	return f
}
