package moves

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// End is one end of a move, for one provider. Its ID is zero where only its CRDs are known.
type End struct {
	release.Release
	// Name is what messages call it.
	Name string
	crds model.CRDs
	// StandIn says which release's facts are used, for a patch release that the table lacks.
	StandIn string
}

// IsKnown reports whether the table has the release's behaviour, or that of a neighbour.
func (e *End) IsKnown() bool { return !e.ID.IsZero() && e.ID.Supported() == nil }

// Move is a change of release. From is nil where the release in use is not known at all.
type Move struct{ From, To *End }

// HasVersions reports whether both ends have a version.
func (m Move) HasVersions() bool { return m.From != nil && !m.From.ID.IsZero() && !m.To.ID.IsZero() }

// GoesUp reports whether the move is known to be an upgrade.
func (m Move) GoesUp() bool { return m.HasVersions() && m.From.ID.Compare(m.To.ID) < 0 }

// GoesDown reports whether the move is known to be a downgrade.
func (m Move) GoesDown() bool { return m.HasVersions() && m.From.ID.Compare(m.To.ID) > 0 }

func (m Move) gains(feature release.Feature) bool {
	return m.HasVersions() && !m.From.Has(feature) && m.To.Has(feature)
}

func (m Move) loses(feature release.Feature) bool {
	return m.HasVersions() && m.From.Has(feature) && !m.To.Has(feature)
}

func (m Move) noun() string {
	if m.GoesDown() {
		return "downgrade"
	}
	return "upgrade"
}

// ProviderOf returns the provider that the move as a whole is about: the one that is named, or else that of the objects.
func ProviderOf(before, after *model.World) provider.ID {
	if named := namedProvider(before, after); named != "" {
		return named
	}
	objects := after.Objects()
	for _, id := range provider.Known() {
		// With no object at all, the first provider stands for any.
		isTheirs := len(objects) == 0 || slices.ContainsFunc(objects, func(o *model.Object) bool { return o.Provider == id })
		if id.Traits().HasReleases && isTheirs {
			return id
		}
	}
	return provider.Core
}

func namedProvider(before, after *model.World) provider.ID {
	named := cmp.Or(after.Facts().Release.Provider, before.Facts().Release.Provider)
	for _, crds := range []*model.CRDs{before.Facts().CRDs, after.Facts().CRDs} {
		if crds != nil {
			named = cmp.Or(named, crds.Schema.Provider())
		}
	}
	return named
}

// OwnerOf returns the provider whose releases an object is judged by in a move.
func OwnerOf(o *model.Object, before, after *model.World) provider.ID {
	if namedProvider(before, after) == "" && o.Provider.Traits().HasReleases {
		return o.Provider
	}
	return ProviderOf(before, after)
}

// Between returns the move from the release of one world to that of another.
func Between(before, after *model.World, owner provider.ID) (Move, error) {
	to, err := newEnd(after.Facts().Release, owner, after.Facts().CRDs, "the target release")
	if err != nil {
		return Move{}, fmt.Errorf("%w; to check against it anyway, pass its CRDs with --to-crds", err)
	}
	const unnamed = "the installed release"
	running := before.NamedRelease(owner)
	installed := before.Facts().CRDs
	if running.IsZero() && installed == nil {
		return Move{To: to}, nil
	}
	// The release's own schema comes first: CRDs that were swapped already must not make the move look harmless.
	from, err := newEnd(running, owner, nil, unnamed)
	switch {
	case err == nil && !running.IsZero():
	case installed == nil:
		return Move{}, fmt.Errorf("%w; to start from it anyway, pass its CRDs with --crds", err)
	default:
		from, err = newEnd(running, owner, installed, unnamed)
	}
	return Move{From: from, To: to}, err
}

// newEnd takes the schema from the CRDs if there are any. Then the release need not be known, or named.
func newEnd(id release.ID, owner provider.ID, crds *model.CRDs, unnamed string) (*End, error) {
	nearest, err := id.Nearest(owner)
	end := &End{Release: nearest, crds: model.CRDsOf(nearest), StandIn: id.StandIn(owner)}
	if end.StandIn != "" {
		end.ID.Patch = id.Patch // the direction of the move, and the steps, go by the real version
	}
	end.Name = end.ID.String()
	if crds == nil {
		return end, err
	}
	var unknown *release.UnknownError
	switch {
	case errors.As(err, &unknown):
		end.Release = release.Release{ID: unknown.ID, Behaviour: unknown.ID.Behaviour()}
		end.Name = unknown.ID.String()
	case id.IsZero():
		end.ID, end.Name = release.ID{}, unnamed
		if identified, isKnown := release.Identify(crds.Schema); isKnown {
			end.Release, end.Name = identified, identified.ID.String()+" (going by its CRDs)"
		}
	}
	end.Schema, end.crds = crds.Schema, *crds
	return end, nil
}

// objectMove is one object in a move. Its rules share it.
type objectMove struct {
	Move
	owner provider.ID
	// before and after are what the two ends refuse or prune.
	before, after []release.Violation
}

// onMove makes the function of a rule that looks at each object which moves with the release.
func onMove(check func(*rule.Pass, *objectMove)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		if m := rule.Shared(p, newObjectMove); m != nil {
			check(p, m)
		}
	}
}

func newObjectMove(p *rule.Pass) *objectMove {
	o := p.Object
	owner := OwnerOf(o, p.Before, p.World)
	move, err := Between(p.Before, p.World, owner)
	// Whoever asks for a move has checked its ends. Another provider's class does not move with this release.
	if err != nil || o.Class != nil && o.Provider != move.To.ID.Provider && move.To.Schema.Kind(o.Group(), o.Kind) == nil {
		return nil
	}
	m := &objectMove{Move: move, owner: owner, after: move.To.crds.Violations(o)}
	if move.From != nil && len(m.after) > 0 {
		m.before = move.From.crds.Validate(o.JSON)
	}
	return m
}

func (m *objectMove) isOld(v release.Violation) bool {
	return slices.ContainsFunc(m.before, func(w release.Violation) bool { return w.Field == v.Field && w.Code == v.Code })
}

// reachesController reports whether the target's controller gets to see the object. The cloud's own does not move.
func (m *objectMove) reachesController(o *model.Object) bool {
	return m.To.Schema.Kind(o.Group(), o.Kind).Serves(o.APIVersion) && !o.Provider.Traits().Managed
}

// onWholeMove makes the function of a rule about the move itself.
func onWholeMove(check func(*rule.WorldPass, Move)) func(*rule.WorldPass) {
	return func(p *rule.WorldPass) {
		if move, err := Between(p.Before, p.World, ProviderOf(p.Before, p.World)); err == nil {
			check(p, move)
		}
	}
}

const fromUnknown = "the running release is not known: name it with --from"

func onlyCRDsKnown(to *End) string { return to.Name + " is unknown, so only its CRDs were checked" }

func annotationField(key string) string { return "metadata.annotations[" + key + "]" }
