package changes

import (
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/impact"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var offeringsChanged = &rule.Rule{
	Name: "offerings-changed", Severity: finding.Note, Kinds: rule.Pools,
	Summary:   "An edit makes a pool lose or gain instance types, zones or capacity types.",
	Karpenter: "New nodes are chosen from what is left. Consolidation moves pods to what is gained, where that is cheaper.",
	Example:   example.Changing("[m7i]", "[m7i, m8i]", `["m7i"]`, example.Pool(example.Entry(example.AWSInstance+"family", "In", "m7i"))),
	Stage:     rule.Impact,
	Run: func(p *rule.Pass) {
		if p.Change == nil || p.Stored == nil || impact.HaveSameEntries(p.Stored, p.Object) || p.Object.Unresolved || p.Stored.Unresolved {
			return
		}
		if allowedValues(p, p.Object, provider.CapacityType).IsEmpty() || allowedValues(p, p.Object, provider.Zone).IsEmpty() {
			return // it launches nothing, so it gains no type
		}
		var found difference
		found.addTypes(p)
		found.addValues(p, provider.Zone, "zone")
		found.addValues(p, provider.CapacityType, "capacity type")
		var clauses []string
		if found.lost != nil {
			clauses = append(clauses, "loses "+strings.Join(found.lost, ", and "))
		}
		if found.gained != nil {
			clauses = append(clauses, "gains "+strings.Join(found.gained, ", and "))
		}
		if clauses != nil {
			p.Report(rule.Fault{
				Severity: finding.Note, Field: p.Object.NodeField("requirements"),
				Cause: "this pool " + strings.Join(clauses, "; it "), Remedy: "Run plumbline explain " + text.Argument("nodepool/"+p.Object.Name) + " to see what it allows.",
				Follows: []rule.Subject{{Topic: rule.InstanceTypes}},
			})
		}
	},
}

// difference holds phrases such as "the zone eu-west-1c".
type difference struct{ lost, gained []string }

func (d *difference) addTypes(p *rule.Pass) {
	if p.Catalog == nil || p.Matcher.CatalogFor(p.Stored, p.Stored.Provider) != p.Catalog {
		return
	}
	before, _ := p.Matcher.PoolTypes(p.Stored)
	family := p.Provider.Traits().Hardware.Family
	d.lost = append(d.lost, typeNames(before.Without(p.Types), family)...)
	d.gained = append(d.gained, typeNames(p.Types.Without(before), family)...)
}

// typeNames names a few types, and the families of many.
func typeNames(types catalog.Types, familyKey string) []string {
	const few = 4
	count := text.Count(types.Len(), "known instance type")
	families := types.Values(familyKey)
	switch {
	case types.Len() == 0:
		return nil
	case types.Len() <= few || len(families) == 0:
		return []string{count + " (" + text.Some(types.Values(provider.InstanceType)) + ")"}
	}
	return []string{count + " (in " + text.Some(families) + ")"}
}

func (d *difference) addValues(p *rule.Pass, key, noun string) {
	before := allowedValues(p, p.Stored, key)
	after := allowedValues(p, p.Object, key)
	d.lost = append(d.lost, valuesBeyond(before, after, noun)...)
	d.gained = append(d.gained, valuesBeyond(after, before, noun)...)
}

func allowedValues(p *rule.Pass, pool *model.Object, key string) requirement.Set {
	if values, areKnown := p.Supply(pool).Values(key); areKnown {
		return requirement.OneOf(values...)
	}
	return pool.Requirements.Set(key)
}

// valuesBeyond names the values that one set has and the other lacks.
func valuesBeyond(set, other requirement.Set, noun string) []string {
	values, isListed := set.Values()
	othersValues, isOtherListed := other.Values()
	switch {
	case isListed:
		values = slices.DeleteFunc(slices.Clone(values), other.Has)
	case isOtherListed:
		return []string{"every " + noun + " but " + text.And(othersValues)}
	default:
		values = slices.DeleteFunc(slices.Clone(other.Excluded()), func(value string) bool { return !set.Has(value) })
	}
	if len(values) == 0 {
		return nil
	}
	return []string{"the " + text.Plural(len(values), noun, noun+"s") + " " + text.And(values)}
}
