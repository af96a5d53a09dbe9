package scheduling

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// overlay is a NodeOverlay that gives capacity to some of a pool's types.
type overlay struct {
	*model.Object
	types catalog.Types
}

func (s *Scheduler) matcher(d *podReader) reach.Matcher {
	return reach.Matcher{World: s.in.World, Catalog: d.catalog, ReadsRequirements: s.in.OverlaysReadRequirements, Release: d.release}
}

// overlaysOf returns the overlays that give the pool capacity, in Karpenter's order. Where the controller cannot be
// seen, its feature gate is taken to be on.
func (s *Scheduler) overlaysOf(p *stock) []overlay {
	_, hasGate := p.reader.release.Behaviour.FeatureGates[controller.NodeOverlay]
	if !hasGate || controller.IsOff(s.in.World.Facts(), controller.NodeOverlay) || p.reader.provider.Traits().Managed {
		return nil
	}
	lacksOffering := func(c requirement.Constraint) bool {
		offered, restricted := p.offers[c.Key]
		return restricted && !meets(c.Set, offered.Possible)
	}
	var giving []*model.Object
	for _, o := range s.in.World.Overlays() {
		if len(o.Overlay.Capacity) > 0 && s.matcher(p.reader).Applies(o, p.pool) && !slices.ContainsFunc(o.Requirements, lacksOffering) {
			giving = append(giving, o)
		}
	}
	var overlays []overlay
	for _, o := range ByPrecedence(giving) {
		if s.Dropped(o) == nil {
			overlays = append(overlays, overlay{o, p.reader.typesFor(o.Requirements)})
		}
	}
	return overlays
}

// withOverlays returns the provider's amounts, but where an overlay sets the resource. The first overlay wins.
func (p *stock) withOverlays(name string, provided func(index int) allocatable.Amount) amounts {
	all := make(amounts, p.reader.catalog.Len())
	for index := range all {
		all[index] = provided(index)
	}
	for _, o := range slices.Backward(p.overlays) {
		quantity, sets := o.Overlay.Capacity[name]
		if !sets {
			continue
		}
		amount, isKnown := quantity.Thousandths()
		given := allocatable.Amount{Least: amount, Most: amount}
		if !isKnown || o.Unresolved {
			given = allocatable.Amount{Most: allocatable.Unbounded}
		}
		for index := range o.types.Indexes() {
			all[index] = given
		}
	}
	return all
}

// hugePageSizes names the resources of huge pages that overlays give the pool.
func (p *stock) hugePageSizes() []string {
	var sizes []string
	for _, o := range p.overlays {
		for name := range o.Overlay.Capacity {
			if strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) && !slices.Contains(sizes, name) {
				sizes = append(sizes, name)
			}
		}
	}
	return sizes
}

// takeHugePages takes from each type's memory the huge pages that overlays give it.
func (p *stock) takeHugePages(memory amounts) {
	for _, name := range p.hugePageSizes() {
		for index, pages := range p.capacity(name).of {
			if pages.Most == 0 {
				continue
			}
			left := less(memory[index], pages)
			memory[index] = allocatable.Amount{Least: max(left.Least, 0), Most: max(left.Most, 0)}
		}
	}
}

// hugePagesOn adds up the huge pages that one type is known to have.
func (p *stock) hugePagesOn(index int) int64 {
	var total int64
	for _, name := range p.hugePageSizes() {
		total = min(total+p.capacity(name).of[index].Least, allocatable.Unbounded)
	}
	return total
}

// overlayFor words the change that gives the pool more of a resource which only overlays can give.
func (t *trial) overlayFor(name string) string {
	gives := func(o *model.Object) bool { return o.Overlay.Capacity[name] != "" }
	for _, applied := range t.overlays {
		if gives(applied.Object) {
			return fmt.Sprintf("raise %s in %s", name, nameOf(applied.Object))
		}
	}
	all := t.scheduler.in.World.Overlays()
	at := slices.IndexFunc(all, gives)
	if at < 0 {
		return fmt.Sprintf("add a NodeOverlay that gives %s as capacity to %s", name, nameOf(t.pool))
	}
	if miss := t.scheduler.matcher(t.reader).Miss(all[at], t.pool); miss.Reason != reach.Reached {
		return fmt.Sprintf("let %s, which gives %s, reach the pool: the pool %s", nameOf(all[at]), name, miss.Why())
	}
	return fmt.Sprintf("see with plumbline explain why Karpenter does not apply %s, which gives %s", nameOf(all[at]), name)
}
