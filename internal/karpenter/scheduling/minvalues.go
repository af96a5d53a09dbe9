package scheduling

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// checkMinValues counts, as Karpenter does, the values among the types that are left once the pod has narrowed them.
func (t *trial) checkMinValues() {
	policy := t.scheduler.in.World.Facts().MinValuesPolicy
	mayBeWaived := policy == model.MinValuesBestEffort || policy == model.MinValuesHidden
	if mayBeWaived && t.reader.release.Has(release.HasMinValuesPolicy) && !t.reader.provider.Traits().Managed {
		return
	}
	for i := range t.pool.Requirements {
		has := &t.pool.Requirements[i]
		switch {
		case has.MinValues == 0 || slices.Contains(t.refused, has.Key):
		case t.reader.selectsTypes(has.Key):
			t.countTypeValues(has)
		case t.reader.provider.IsCustom(has.Key):
			t.add(t.tooFewValues(has, func() []string { return nil })) // no instance type has the key
		default:
			t.countOfferedValues(has)
		}
	}
}

func (t *trial) countTypeValues(has *requirement.Constraint) {
	possible := t.possible
	allStated := possible.Stating(has.Key).Len() == possible.Len()
	switch {
	case hasValues(t.reader.catalog, t.sure, has):
	case allStated && !hasValues(t.reader.catalog, possible, has):
		t.add(t.tooFewValues(has, func() []string { return possible.Values(has.Key) }))
	case !t.sure.Empty():
		t.add(doubt("it is not known whether the pod leaves the %s values of %s that the pool demands", strconv.Itoa(has.MinValues), has.Key))
	}
}

// hasValues reports whether the types have as many values as the constraint demands.
func hasValues(known *catalog.Catalog, types catalog.Types, has *requirement.Constraint) bool {
	if has.Key == provider.InstanceType {
		return types.Len() >= has.MinValues
	}
	missing := has.MinValues
	for _, value := range known.Values(has.Key) {
		if missing > 0 && types.Includes(has.Key, value) {
			missing--
		}
	}
	return missing == 0
}

// countOfferedValues is for zones and the like. Earlier releases count all that the NodeClass offers, although the
// NodeClaim that they write lists only what the pod allows.
func (t *trial) countOfferedValues(has *requirement.Constraint) {
	offered := anything
	if known, restricted := t.offers[has.Key]; restricted {
		offered = known.Possible
	}
	left := t.allowed(has.Key).Intersect(offered)
	values, _ := left.Values()
	isTooFew := func(set requirement.Set) bool { return set.Len() < int64(has.MinValues) }
	isPinned := has.MinValues > 1 && t.spreadsOver(has.Key)
	switch {
	case isTooFew(offered), isTooFew(left) && t.reader.release.Has(release.NarrowsMinValues):
		t.add(t.tooFewValues(has, func() []string { return values }))
	case isPinned && t.reader.release.Has(release.NarrowsMinValues):
		t.add(t.pinnedBySpread(has))
	case isPinned, isTooFew(left):
		t.add(doubt("the pod leaves fewer values of %s than the pool's minValues of %s, so the API server may refuse the NodeClaim",
			has.Key, strconv.Itoa(has.MinValues)))
	case has.MinValues > 1 && t.gathersBy(has.Key):
		t.add(doubt("the pod's affinity may leave fewer values of %s than the pool's minValues", has.Key))
	}
}

func (t *trial) spreadsOver(key string) bool {
	return slices.ContainsFunc(t.need.pod.Spreads, func(spread model.Spread) bool { return spread.Key == key && (!spread.Preferred || t.insists) })
}

func (t *trial) gathersBy(key string) bool {
	return slices.ContainsFunc(t.need.pod.Affinities, func(term model.PodTerm) bool { return term.Key == key && (!term.Preferred || t.insists) })
}

func (t *trial) pinnedBySpread(has *requirement.Constraint) Reason {
	return Reason{Kind: MinValues, Subject: has.Key, PodField: "spec.topologySpreadConstraints", tell: func() wording {
		return wording{
			cause:     demandsChoice(has) + ", and the pod's topology spread ties each node to one",
			remedy:    fmt.Sprintf("Remove minValues from that entry of %s, or make the spread ScheduleAnyway.", nameOf(t.pool)),
			poolField: minValuesField(has),
		}
	}}
}

func demandsChoice(has *requirement.Constraint) string {
	return fmt.Sprintf("the pool demands a choice of %d values of %s (minValues)", has.MinValues, has.Key)
}

func minValuesField(has *requirement.Constraint) string {
	return has.Entries[slices.IndexFunc(has.Entries, func(e requirement.Entry) bool { return e.MinValues == has.MinValues })].Field
}

func (t *trial) tooFewValues(has *requirement.Constraint, left func() []string) Reason {
	reason := Reason{Kind: MinValues, Subject: has.Key, tell: func() wording {
		values := left()
		leaves := "no instance type has that label"
		remedy := fmt.Sprintf("Remove minValues from that entry of %s.", nameOf(t.pool))
		if len(values) > 0 {
			leaves = fmt.Sprintf("the pod leaves %d (%s)", len(values), text.Some(values))
			remedy = fmt.Sprintf("Let the pod accept more, or lower minValues to %d in %s.", len(values), nameOf(t.pool))
		}
		return wording{cause: demandsChoice(has) + ", and " + leaves, remedy: remedy, poolField: minValuesField(has)}
	}}
	if want := t.wants.Get(has.Key); want != nil {
		reason.PodField = lastEntry(want).Field
	}
	return reason
}
