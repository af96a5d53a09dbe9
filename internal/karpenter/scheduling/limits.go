package scheduling

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

const resourceNodes = "nodes"

// limit is one of a pool's limits, and how much of it the pool's nodes use.
type limit struct {
	resource  string
	max, used int64
}

func (l limit) left() int64 { return l.max - l.used }

func (l limit) field() string { return "spec.limits[" + l.resource + "]" }

// limitsOf leaves out a limit that is no quantity.
func limitsOf(pool *model.Object, used map[string]model.Quantity) []limit {
	var limits []limit
	for _, name := range slices.Sorted(maps.Keys(pool.Pool.Limits)) {
		most, isKnown := pool.Pool.Limits[name].Thousandths()
		if isKnown {
			inUse, _ := used[name].Thousandths()
			limits = append(limits, limit{resource: name, max: most, used: inUse})
		}
	}
	return limits
}

// checkExhaustion is the part of the limits that needs no catalog: the count of nodes, and a limit that is used up.
func (t *trial) checkExhaustion() {
	for _, l := range t.limits {
		if t.isExhausted(l) {
			t.add(t.exhausted(l))
		}
	}
}

func (t *trial) isExhausted(l limit) bool {
	switch l.resource {
	case resourceNodes:
		return l.left() < 0 || l.left() == 0 && t.reader.release.Has(release.LimitsDynamicNodes)
	case allocatable.CPU, allocatable.Memory, allocatable.Pods, allocatable.Storage:
		return l.left() <= 0
	default:
		return l.left() < 0
	}
}

func (t *trial) exhausted(l limit) Reason {
	kind := LimitReached
	if l.max <= 0 {
		kind = LimitTooLow
	}
	return Reason{Kind: kind, Subject: l.resource, tell: func() wording {
		cause := fmt.Sprintf("the pool is at its limit: it uses %s of its %s", WriteAmount(l.resource, l.used), Describe(l.resource, l.max))
		if kind == LimitTooLow {
			cause = fmt.Sprintf("the pool's limit on %s is 0, which pauses it", l.resource)
		}
		return wording{cause: cause, remedy: fmt.Sprintf("Raise limits.%s in %s.", l.resource, nameOf(t.pool)), poolField: l.field()}
	}}
}

// checkLimits keeps the types whose whole capacity is within what the limits leave.
func (t *trial) checkLimits() {
	for _, l := range t.limits {
		if l.resource == resourceNodes || t.isExhausted(l) {
			continue
		}
		capacity := t.capacity(l.resource)
		within := t.possible.Without(capacity.least.atLeast(l.left() + 1))
		if within.Empty() {
			t.add(t.overLimit(t.possible, l))
			continue
		}
		t.possible = within
		t.keepSure(t.sure.Without(capacity.most.atLeast(l.left()+1)), func() Reason {
			return doubt("it is not known whether a node for the pod is within the pool's limit on %s", l.resource)
		})
	}
}

func (t *trial) overLimit(among catalog.Types, l limit) Reason {
	capacity := t.capacity(l.resource).of
	smallest := slices.MinFunc(slices.Collect(among.Indexes()), func(a, b int) int { return cmp.Compare(capacity[a].Least, capacity[b].Least) })
	size := capacity[smallest].Least
	kind := LimitReached
	if size > l.max {
		kind = LimitTooLow
	}
	return Reason{Kind: kind, Subject: l.resource, tell: func() wording {
		node := fmt.Sprintf("the smallest node for the pod (%s) has %s", t.reader.catalog.Name(smallest), named(l.resource, writeNeed(l.resource, size)))
		cause := fmt.Sprintf("%s, which is more than the pool's limit of %s", node, writeRoom(l.resource, l.max))
		if kind == LimitReached {
			cause = fmt.Sprintf("the pool is near its limit: it uses %s of its %s, and %s",
				WriteAmount(l.resource, l.used), Describe(l.resource, l.max), node)
		}
		return wording{
			cause:     cause,
			remedy:    fmt.Sprintf("Raise limits.%s in %s to at least %s.", l.resource, nameOf(t.pool), writeNeed(l.resource, l.used+size)),
			poolField: l.field(),
		}
	}}
}
