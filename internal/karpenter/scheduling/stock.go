package scheduling

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/runtimecheck"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

const (
	nameField         = "metadata.name"
	classRefField     = "nodeClassRef"
	requirementsField = "requirements"
)

// stock is a pool's supply, with its DaemonSets, limits and overlays, ready for any pod.
type stock struct {
	reader *podReader
	pool   *model.Object
	// class is nil if it is not in the world.
	class *model.Object
	// faults hold for every pod: why the pool launches nothing, or what is not known of it.
	faults []Reason
	// defined holds the pool's entries, and the labels that Karpenter adds to them.
	defined requirement.List
	offers  supply.Offers
	daemons []daemon
	limits  []limit

	// The rest is set only where there is a catalog.
	machines *machines
	// launchable are the types that both the pool and its class allow.
	launchable catalog.Types
	// namesUnknownTypes is true where the pool lists hardware that the catalog lacks.
	namesUnknownTypes bool
	overlays          []overlay
	// daemonResources names what the DaemonSets request.
	daemonResources   []string
	rooms, capacities map[string]*column
}

func (s *Scheduler) stockOf(pool *model.Object) *stock {
	if known := s.stocks[pool]; known != nil {
		return known
	}
	p := &stock{
		reader:  s.readerOf(pool),
		pool:    pool,
		class:   s.in.World.ClassOf(pool),
		defined: definedBy(pool),
	}
	own := supply.Of(pool, s.in.World, s.in.Catalog)
	p.offers = own.Offers()
	used := s.in.World.UsedBy(pool)
	if s.in.IgnoreUsage {
		used = nil
	}
	p.limits = limitsOf(pool, used)
	if p.reader.catalog != nil {
		p.machines = s.machinesOf(p.reader, own)
		p.launchable = own.Allowed().Intersect(p.machines.Launchable())
		p.namesUnknownTypes = reach.NamesUnknown(p.reader.catalog, p.reader.provider, pool.Requirements)
		p.overlays = s.overlaysOf(p)
		p.rooms = map[string]*column{}
		p.capacities = map[string]*column{}
	}
	p.placeDaemons(s.in.World.Workloads().DaemonSets())
	p.checkReady(s.in.World)
	p.checkOwnEntries()
	if s.in.Obstacle != nil && !p.isBroken() {
		p.heed(s.in.Obstacle(pool))
	}
	s.stocks[pool] = p
	return p
}

func definedBy(pool *model.Object) requirement.List {
	label := func(key, value, field string) requirement.Entry {
		return requirement.Entry{
			Key: key, Operator: requirement.In, Values: []string{value}, Field: field, IsLabel: true, Unresolved: pool.IsPlaceholder(value),
		}
	}
	ref := pool.Node.ClassRef
	added := []requirement.Entry{
		label(provider.NodePool, pool.Name, nameField),
		label(ref.LabelKey(), ref.Name, pool.NodeField(classRefField)),
	}
	return requirement.Merge(slices.Concat(pool.Entries, added), pool.Provider.Canonical)
}

func (p *stock) isBroken() bool {
	return slices.ContainsFunc(p.faults, func(r Reason) bool { return r.Kind == BrokenPool })
}

func (p *stock) broken(field, cause, remedy string) {
	p.faults = append(p.faults, Reason{Kind: BrokenPool, tell: func() wording {
		return wording{cause: cause, remedy: remedy, poolField: field}
	}})
}

func (p *stock) heed(found *supply.Obstacle) {
	switch {
	case found == nil:
	case found.IsProven:
		p.broken(found.Field, "the pool launches nothing: "+found.Cause, found.Remedy)
	default:
		p.faults = append(p.faults, doubt("the pool may launch nothing: %s", found.Cause))
	}
}

// checkReady finds what keeps the pool from being Ready.
func (p *stock) checkReady(world *model.World) {
	ref := p.pool.Node.ClassRef
	field := p.pool.NodeField(classRefField)
	named := ref.Kind + " " + text.Quote(ref.Name)
	switch {
	case p.class != nil && p.class.Class.NotReady != "":
		p.broken(field, fmt.Sprintf("the pool is not Ready, since %s is not (%s)", named, p.class.Class.NotReady), "Repair "+named+".")
	case p.class != nil, p.pool.IsPlaceholder(ref.Name):
	case world.Facts().Listed[ref.GroupKind()]:
		p.broken(field, "the pool is not Ready, since "+named+" does not exist", "Create it, or correct the nodeClassRef of "+nameOf(p.pool)+".")
	case world.Knows(ref.GroupKind()) && ref.Name != p.reader.provider.Traits().BuiltInClass:
		p.faults = append(p.faults, doubt("%s is not in the input, and the pool launches nothing without it", named))
	}
	if refusals := runtimecheck.Refusals(p.pool, p.reader.provider, p.reader.release); len(refusals) > 0 {
		p.broken(refusals[0].Field, "the pool never becomes Ready, since "+refusals[0].Problem, refusals[0].Remedy)
	}
}

// checkOwnEntries finds entries that leave the pool nothing to launch.
func (p *stock) checkOwnEntries() {
	seeExplain := fmt.Sprintf("Correct %s; plumbline explain %s shows what each entry leaves.", nameOf(p.pool), text.Argument("nodepool/"+p.pool.Name))
	for i := range p.pool.Requirements {
		has := &p.pool.Requirements[i]
		offered, restricted := p.offers[has.Key]
		switch {
		case isUnresolved(has) && !p.reader.provider.IsCustom(has.Key):
			p.faults = append(p.faults, doubt("the pool's value for %s is a placeholder", has.Key))
		case !restricted || meets(has.Set, offered.Sure):
		case meets(has.Set, offered.Possible):
			p.faults = append(p.faults, doubt("the pool has %s, and %s", writeEntries(has), p.why(offered)))
		default:
			p.broken(lastEntry(has).Field, fmt.Sprintf("the pool launches nothing: it has %s, and %s", writeEntries(has), p.why(offered)), seeExplain)
		}
	}
	switch field := p.pool.NodeField(requirementsField); {
	case p.isBroken():
	case !p.hasSubnet(p.defined.Set(provider.Zone), p.defined.Set(provider.ZoneID)):
		p.broken(field, "the pool launches nothing: no subnet of its NodeClass has both one of its zones and one of its zone IDs", seeExplain)
	case p.machines != nil && p.launchable.Empty() && !p.namesUnknownTypes:
		p.broken(field, "the pool launches nothing: "+p.whyNoType(), seeExplain)
	case p.pool.Unresolved && len(p.faults) == 0:
		p.faults = append(p.faults, doubt("part of the pool is a placeholder"))
	}
}

func (p *stock) whyNoType() string {
	if allowed := p.reader.typesFor(p.pool.Requirements); !allowed.Empty() {
		return p.machines.whyExcluded(allowed)
	}
	var entries []string
	for _, c := range p.reader.emptying(p.reader.catalog.All(), p.pool.Requirements) {
		entries = append(entries, writeEntries(&c))
	}
	return "no known instance type has " + text.And(entries)
}

// stateLabels are those that Karpenter gives every node once it runs.
var stateLabels = requirement.Merge(model.LabelEntries("spec", map[string]string{"karpenter.sh/registered": "true", "karpenter.sh/initialized": "true"}), provider.Core.Canonical)

// labelOf returns what the pool says of a label, or nil.
func (p *stock) labelOf(key string, withState bool) *requirement.Constraint {
	if state := stateLabels.Get(key); state != nil && withState {
		return state
	}
	return p.defined.Get(key)
}
