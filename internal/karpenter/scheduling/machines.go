package scheduling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// machines are a catalog's instance types under one NodeClass. The pools of that class share them.
type machines struct {
	*allocatable.Table
	catalog *catalog.Catalog
}

type machinesKey struct {
	reader *podReader
	class  *model.Object
}

func (s *Scheduler) machinesOf(d *podReader, own supply.Supply) *machines {
	key := machinesKey{d, own.Class}
	if known := s.machines[key]; known != nil {
		return known
	}
	m := &machines{Table: allocatable.New(d.catalog, own.Sizer()), catalog: d.catalog}
	s.machines[key] = m
	return m
}

// bySize names the types, from the fewest CPUs and the least memory upwards.
func (m *machines) bySize(types catalog.Types) []string {
	cpu := m.Resource(allocatable.CPU)
	memory := m.Resource(allocatable.Memory)
	indexes := slices.SortedFunc(types.Indexes(), func(a, b int) int {
		return cmp.Or(
			cmp.Compare(cpu.Capacity(a).Most, cpu.Capacity(b).Most),
			cmp.Compare(memory.Capacity(a).Most, memory.Capacity(b).Most),
			strings.Compare(m.catalog.Name(a), m.catalog.Name(b)),
		)
	})
	names := make([]string, len(indexes))
	for i, index := range indexes {
		names[i] = m.catalog.Name(index)
	}
	return names
}

// amounts holds an amount of one resource for each type of the catalog, by its index.
type amounts []allocatable.Amount

// column is amounts that can be searched.
type column struct {
	of amounts
	// least and most search by the two ends of each amount's range.
	least, most *ladder
}

func (p *stock) columnOf(of amounts) *column {
	c := &column{of: of, most: newLadder(p.reader.catalog.All(), func(index int) int64 { return of[index].Most })}
	c.least = c.most
	if slices.ContainsFunc(of, func(a allocatable.Amount) bool { return !a.Known() }) {
		c.least = newLadder(p.reader.catalog.All(), func(index int) int64 { return of[index].Least })
	}
	return c
}

// capacity returns what each type has of the resource, with the overlays that reach the pool.
func (p *stock) capacity(name string) *column {
	if known := p.capacities[name]; known != nil {
		return known
	}
	p.capacities[name] = p.columnOf(p.withOverlays(name, p.machines.Resource(name).Capacity))
	return p.capacities[name]
}

// room returns what each type leaves of the resource for a pod, once the DaemonSets have theirs. It may be below zero.
func (p *stock) room(name string) *column {
	if known := p.rooms[name]; known != nil {
		return known
	}
	left := p.withOverlays(name, p.machines.Resource(name).Allocatable)
	if name == allocatable.Memory {
		p.takeHugePages(left)
	}
	for _, placed := range p.daemons {
		taken := allocatable.Amount{Least: placed.requests[name], Most: placed.requests[name]}
		if placed.unresolved {
			taken.Least = 0
		}
		if taken.Most == 0 {
			continue
		}
		for index := range placed.types.Indexes() {
			left[index] = less(left[index], taken)
		}
	}
	p.rooms[name] = p.columnOf(left)
	return p.rooms[name]
}

// less takes one range from another.
func less(have, taken allocatable.Amount) allocatable.Amount {
	left := allocatable.Amount{
		Least: max(have.Least-taken.Most, -allocatable.Unbounded),
		Most:  max(have.Most-taken.Least, -allocatable.Unbounded),
	}
	if have.Most == allocatable.Unbounded {
		left.Most = allocatable.Unbounded
	}
	return left
}

// takenByDaemons adds up what the DaemonSets request on one type.
func (p *stock) takenByDaemons(name string, index int) int64 {
	var taken int64
	for _, placed := range p.daemons {
		if !placed.unresolved && placed.types.Has(index) {
			taken = min(taken+placed.requests[name], allocatable.Unbounded)
		}
	}
	return taken
}

// greediestDaemon returns the DaemonSet that requests the most on one type. There must be one that requests some.
func (p *stock) greediestDaemon(name string, index int) daemon {
	var greediest daemon
	for _, placed := range p.daemons {
		if !placed.unresolved && placed.types.Has(index) && placed.requests[name] > greediest.requests[name] {
			greediest = placed
		}
	}
	return greediest
}
