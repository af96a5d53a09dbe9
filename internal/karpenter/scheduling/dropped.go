package scheduling

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/runtimecheck"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Drop says why Karpenter does not use an overlay at all. One of its fields is set.
type Drop struct {
	// Problem is what Karpenter's own validation refuses.
	Problem string
	// Rival is the overlay of the same weight that sets the same thing, and comes first.
	Rival *model.Object
}

// Dropped returns why Karpenter drops an overlay of the World, or nil. A rival that is itself dropped drops nobody.
func (s *Scheduler) Dropped(overlay *model.Object) *Drop {
	if _, settled := s.drops[overlay]; !settled {
		s.settle(overlay.Weight)
	}
	return s.drops[overlay]
}

// settle goes through the overlays of one weight in Karpenter's order.
func (s *Scheduler) settle(weight int64) {
	kept := survivors{byValue: map[labelValue][]*model.Object{}, listing: map[string]int{}}
	for _, overlay := range slices.Backward(s.in.World.OverlaysWeighing(weight)) {
		drop := s.findDrop(overlay, &kept)
		s.drops[overlay] = drop
		if drop == nil {
			kept.add(overlay)
		}
	}
}

func (s *Scheduler) findDrop(overlay *model.Object, kept *survivors) *Drop {
	id := s.in.World.ProviderOf(overlay)
	if refusals := runtimecheck.Refusals(overlay, id, s.in.World.Release(id)); len(refusals) > 0 {
		return &Drop{Problem: refusals[0].Problem}
	}
	isKept := func(other *model.Object) bool { return s.drops[other] == nil }
	for _, rival := range kept.mayMeet(overlay, id) {
		meeting := s.Meeting(overlay, rival)
		if meeting == nil || !meeting.Certain {
			continue
		}
		isAdjacent := rival == kept.all[len(kept.all)-1]
		if isAdjacent || !s.overlayMatcher().Hidden(meeting, s.pools, isKept) {
			return &Drop{Rival: rival}
		}
	}
	return nil
}

// survivors are the overlays of one weight that Karpenter has kept so far. Many of those differ in one label, such as
// the pool or the instance type, and the index spares comparing each with all the others.
type survivors struct {
	all     []*model.Object
	byValue map[labelValue][]*model.Object
	// listing counts, by key, those that list its values.
	listing map[string]int
}

type labelValue struct{ key, value string }

func (k *survivors) add(overlay *model.Object) {
	k.all = append(k.all, overlay)
	for _, c := range overlay.Requirements {
		values, _ := c.Set.Values()
		if len(values) > 0 {
			k.listing[c.Key]++
		}
		for _, value := range values {
			at := labelValue{c.Key, value}
			k.byValue[at] = append(k.byValue[at], overlay)
		}
	}
}

func (k *survivors) mayMeet(overlay *model.Object, id provider.ID) []*model.Object {
	fewest := k.all
	for _, c := range overlay.Requirements {
		values, _ := c.Set.Values()
		label, _ := id.Label(c.Key)
		// Capacity belongs to the instance type, so different offerings do not keep it apart.
		separates := label.Source != provider.Offering || len(overlay.Overlay.Capacity) == 0
		if len(values) == 0 || !separates || k.listing[c.Key] < len(k.all) {
			continue
		}
		sharing := slices.Clip(k.byValue[labelValue{c.Key, values[0]}])
		for _, value := range values[1:] {
			sharing = append(sharing, k.byValue[labelValue{c.Key, value}]...)
		}
		if len(sharing) < len(fewest) {
			fewest = sharing
		}
	}
	return fewest
}

// Meeting returns where two overlays set the same thing in some pool, or nil.
func (s *Scheduler) Meeting(a, b *model.Object) *reach.Meeting {
	if len(s.pools) == 0 {
		return nil
	}
	matcher := s.overlayMatcher()
	meeting := matcher.Meet(a, b, s.in.World.ProviderOf(a))
	if meeting == nil {
		return nil
	}
	meetIn := func(pool *model.Object) bool { return pool != nil && matcher.In(meeting, pool) }
	names, namesPools := meeting.Pools()
	meetInNamed := func(name string) bool { return meetIn(s.in.World.Pool(name)) }
	if namesPools && slices.ContainsFunc(names, meetInNamed) || !namesPools && slices.ContainsFunc(s.pools, meetIn) {
		return meeting
	}
	return nil
}

// overlayMatcher is that of the first pool whose controller reads overlays. There must be some pool.
func (s *Scheduler) overlayMatcher() reach.Matcher {
	at := slices.IndexFunc(s.pools, func(pool *model.Object) bool { return !pool.Provider.Traits().Managed })
	return s.matcher(s.readerOf(s.pools[max(at, 0)]))
}
