package model

import (
	"sync"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// CRDs are a cluster's, or those that a user gave.
type CRDs struct {
	Schema *release.Schema
	// Name is what messages call them.
	Name string
	// Validate may do more than the Schema's own, such as run the CRDs' rules.
	Validate func(object []byte) []release.Violation
}

// StoredVersion is an entry of a CRD's status.storedVersions.
type StoredVersion struct {
	GroupKind
	CRD, Version string
}

// FactsFor returns the Facts as they hold for a provider's objects. The controller that we see does not run a managed one's.
func (w *World) FactsFor(owner provider.ID) Facts {
	facts := w.facts
	if owner.Traits().Managed {
		facts.Controller = Controller{MinValuesPolicy: MinValuesHidden}
	}
	return facts
}

// releases remembers the answers of a World, and of those that are made from it.
type releases struct{ byProvider sync.Map }

// Release returns the release that runs a provider's objects: the one that is named, else the newest that has the CRDs,
// else the newest. One that is named and not known has no Schema.
func (w *World) Release(owner provider.ID) release.Release {
	if known, isKnown := w.releases.byProvider.Load(owner); isKnown {
		return known.(release.Release)
	}
	found := w.findRelease(owner)
	w.releases.byProvider.Store(owner, found)
	return found
}

func (w *World) findRelease(owner provider.ID) release.Release {
	if owner.Traits().Managed {
		return release.Assumed(owner)
	}
	crds := w.facts.CRDs
	if crds != nil && !w.facts.JudgesByRelease {
		owner = crds.Schema.Provider()
	}
	id := w.NamedRelease(owner)
	if id.IsZero() {
		if crds != nil {
			if identified, isKnown := release.Identify(crds.Schema); isKnown {
				identified.IsAssumed = true
				return identified
			}
		}
		return release.Assumed(owner)
	}
	known, err := id.Nearest(owner)
	if err != nil {
		id = id.Of(owner)
		return release.Release{ID: id, Behaviour: id.Behaviour()}
	}
	known.IsAssumed = w.facts.Release.IsZero() && w.facts.IsVersionAssumed
	return known
}

// NamedRelease returns the release that the user or else the controller names, or the zero ID.
func (w *World) NamedRelease(owner provider.ID) release.ID {
	// Other providers number their releases as they like.
	if w.facts.Release.IsZero() && (owner.Traits().HasReleases || w.facts.CRDs == nil) {
		return w.facts.Version
	}
	return w.facts.Release
}

// CRDs returns what a provider's objects must pass: the real CRDs, or else the release's. Their Schema may be nil.
func (w *World) CRDs(owner provider.ID) CRDs {
	if w.facts.CRDs != nil && !w.facts.JudgesByRelease {
		return *w.facts.CRDs
	}
	running := w.Release(owner)
	if owner.Traits().Managed && !w.facts.Release.IsZero() {
		if named, err := w.facts.Release.Nearest(owner); err == nil {
			running = named
		}
	}
	return CRDsOf(running)
}

// CRDsOf returns a release's own.
func CRDsOf(r release.Release) CRDs {
	return CRDs{Schema: r.Schema, Name: r.ID.String(), Validate: r.Schema.Validate}
}

// Violations returns what the CRDs surely refuse or prune in an object.
func (c CRDs) Violations(o *Object) []release.Violation {
	if c.Schema == nil {
		return nil
	}
	return o.known(c.Validate(o.JSON))
}

// Target returns the release that an object must be able to move to, or nil if there is none for its provider.
func (w *World) Target(o *Object) *release.Release {
	if w.facts.Target.IsZero() || o.Provider.Traits().Managed {
		return nil
	}
	owner := w.ProviderOf(o)
	if !owner.IsKnown() && w.facts.CRDs != nil {
		owner = w.facts.CRDs.Schema.Provider()
	}
	target, err := w.facts.Target.Nearest(owner)
	isAnothers := target.ID.Provider != owner && target.ID.Provider.IsKnown() && owner.IsKnown()
	if err != nil || isAnothers {
		return nil
	}
	return &target
}
