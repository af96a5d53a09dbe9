package impact

import (
	"bytes"
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Narrows reports whether the written or removed object may keep from a pool a pod that fitted it before.
func (c *Change) Narrows(o *model.Object) bool {
	if slices.Contains(c.Removed, o) {
		return true
	}
	stored := c.Before.Get(kinds.Of(o), o.Name)
	switch {
	case o.Overlay != nil:
		return stored == nil || !isSameOverlay(stored, o)
	case stored == nil || stored == o:
		return false
	case o.Pool != nil:
		return !schedulesAlike(stored, o)
	}
	return !bytes.Equal(kinds.SpecOf(stored), kinds.SpecOf(o))
}

func schedulesAlike(a, b *model.Object) bool {
	sameKind := (a.Pool.Replicas == nil) == (b.Pool.Replicas == nil) && a.Pool.KeepsNoNodes() == b.Pool.KeepsNoNodes()
	return sameKind && a.Node.ClassRef == b.Node.ClassRef && slices.Equal(a.Node.Taints, b.Node.Taints) &&
		maps.Equal(a.Pool.Limits, b.Pool.Limits) && HaveSameEntries(a, b)
}

func isSameOverlay(a, b *model.Object) bool {
	return a.Weight == b.Weight && a.Overlay.SetsPrice() == b.Overlay.SetsPrice() && maps.Equal(a.Overlay.Capacity, b.Overlay.Capacity) && HaveSameEntries(a, b)
}

// HaveSameEntries reports whether two objects have the same requirements and template labels, in the same order.
func HaveSameEntries(a, b *model.Object) bool {
	return slices.EqualFunc(a.Entries, b.Entries, func(x, y requirement.Entry) bool {
		return x.Key == y.Key && x.Operator == y.Operator && x.IsLabel == y.IsLabel && x.MinValues == y.MinValues && slices.Equal(x.Values, y.Values)
	})
}

// suspects are the objects of a change that may strand a workload.
type suspects struct {
	pools    map[string]*model.Object
	classes  map[model.ClassRef]*model.Object
	overlays []*model.Object
}

func (c *Change) suspects() suspects {
	found := suspects{pools: map[string]*model.Object{}, classes: map[model.ClassRef]*model.Object{}}
	for _, o := range slices.Concat(c.Written, c.Removed) {
		switch {
		case o.Kind == model.NodeClaim || !c.Narrows(o):
		case o.Pool != nil:
			found.pools[o.Name] = o
		case o.Overlay != nil:
			found.overlays = append(found.overlays, o)
		case o.Class != nil:
			found.classes[kinds.RefTo(o)] = o
		}
	}
	return found
}

// around lists the suspects that bear on a pool, the likeliest first.
func (s suspects) around(pool *model.Object) []*model.Object {
	own := []*model.Object{s.pools[pool.Name], s.classes[pool.Node.ClassRef]}
	return append(slices.DeleteFunc(own, func(o *model.Object) bool { return o == nil }), s.overlays...)
}
