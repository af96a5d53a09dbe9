package overlays

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/impact"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var overlayCutOff = &rule.Rule{
	Name: "overlay-cut-off", Severity: finding.Warning, Kinds: rule.Pools,
	Summary:   "An edit to a pool takes it out of an overlay's reach. It is a note if the overlay selects hardware and still reaches another pool.",
	Karpenter: "The overlay stays Ready, and the pool's new nodes go without its price or capacity.",
	Example: example.Replacing("tier: silver", "tier: gold", example.Class(), example.Overlay("gold", "priceAdjustment: -10%", example.Entry("example.com/tier", "In", "gold")),
		example.Pool("labels: {example.com/tier: gold}"), example.Pool("labels: {example.com/tier: silver}")).Under("apply"),
	Stage: rule.Edit,
	Run: func(p *rule.Pass) {
		if impact.HaveSameEntries(p.Stored, p.Object) {
			return
		}
		for _, overlay := range overlaysAtStake(p) {
			if hasSaidEnough(p) {
				return
			}
			if !p.Matcher.Applies(overlay, p.Stored) {
				continue
			}
			miss := p.Matcher.Miss(overlay, p.Object)
			if miss.Reason > reach.Undecided && p.Matcher.Miss(overlay, p.Stored).Reason == reach.Reached && p.Matcher.IsSound(overlay) {
				reportCutOff(p, overlay, miss)
			}
		}
	},
}

// overlaysAtStake leaves out the overlays on hardware alone where the edit changes only custom keys, which choose no types.
func overlaysAtStake(p *rule.Pass) []*model.Object {
	keepsHardware := p.Provider.IsKnown() && p.Stored.Node.ClassRef == p.Object.Node.ClassRef &&
		reflect.DeepEqual(wellKnownEntries(p.Stored), wellKnownEntries(p.Object))
	if !keepsHardware {
		return p.World.Overlays()
	}
	isCustom := func(c requirement.Constraint) bool { return p.Provider.IsCustom(c.Key) }
	return slices.DeleteFunc(slices.Clone(p.World.Overlays()), func(overlay *model.Object) bool {
		return !slices.ContainsFunc(overlay.Requirements, isCustom)
	})
}

func wellKnownEntries(pool *model.Object) []requirement.Entry {
	return slices.DeleteFunc(slices.Clone(pool.Entries), func(e requirement.Entry) bool { return pool.Provider.IsCustom(e.Key) })
}

func reportCutOff(p *rule.Pass, overlay *model.Object, miss reach.Miss) {
	f := rule.Fault{
		Severity: finding.Warning, Field: "spec.template", Subject: anyReach.Against(overlay),
		Cause:  fmt.Sprintf("after this edit %s no longer applies to this pool, which %s", p.Name(overlay), miss.Why()),
		Remedy: "Update or delete the overlay in the same change, if that is not meant.",
	}
	f.Involve(overlay, "spec.requirements")
	if miss.Wanted != nil {
		key := rule.OnLabel(miss.Wanted.Key)
		f.Follows = []rule.Subject{key, key.Against(overlay)}
	}
	if miss.Has != nil {
		f.Field = rule.Last(miss.Has).Field
	}
	selectsHardware := miss.Wanted == nil || !p.Provider.IsCustom(miss.Wanted.Key)
	isAnotherItReaches := func(pool *model.Object) bool {
		return pool.Name != p.Object.Name && p.Matcher.Miss(overlay, pool).Reason == reach.Reached
	}
	if selectsHardware && slices.ContainsFunc(p.World.Pools(), isAnotherItReaches) {
		f.Severity = finding.Note
	}
	p.Report(f)
}
