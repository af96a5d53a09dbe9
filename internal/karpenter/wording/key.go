package wording

import (
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// AllowedIn writes the releases whose CRD for the kind allows the key, or "".
func AllowedIn(id provider.ID, kind, key string) string {
	owner := provider.ForKey(key)
	if owner.Traits().HasReleases {
		id = owner
	}
	return release.Spans(id, func(r release.Release) bool {
		k := r.Schema.Kind(model.Group, kind)
		return k != nil && k.Allowlist(k.StorageVersion).AllowsKey(key)
	})
}

// KeyRemedy names the releases that allow a refused key or, for a typo, the nearest key.
func KeyRemedy(o *model.Object, id provider.ID, key string) string {
	releases := AllowedIn(id, o.Kind, key)
	if releases != "" {
		return "It is allowed in " + releases + ": use those CRDs, or remove it."
	}
	owner := provider.ForKey(key)
	if owner.IsKnown() {
		id = owner
	}
	_, wellKnown := id.Label(key)
	if wellKnown {
		return "No release allows it on a " + o.Kind + ": remove it."
	}
	meant := meantKey(key, id.Keys())
	if meant != "" {
		return "No known release has this key. Did you mean " + meant + "?"
	}
	return "No known release allows it: remove it, or use a key in your own domain."
}

// KeyRemedyBeforeMove is KeyRemedy for a key that a target refuses, where other CRDs are no way out.
func KeyRemedyBeforeMove(o *model.Object, id provider.ID, key string) string {
	releases := AllowedIn(id, o.Kind, key)
	if releases == "" {
		return KeyRemedy(o, id, key)
	}
	if label, _ := provider.ForKey(key).Label(key); label.Source == provider.Hardware && o.Overlay == nil {
		return "Before the move, require the same instance types by an allowed key, as plumbline fix does; only removing it lets in others. It is allowed in " + releases + "."
	}
	return "Remove it before the move. It is allowed in " + releases + "."
}

// meantKey prefers the same name in another domain to a similar spelling.
func meantKey(key string, known []string) string {
	name := provider.Name(key)
	for _, candidate := range known {
		if provider.Name(candidate) == name {
			return candidate
		}
	}
	return text.Nearest(key, known, max(3, len(name)/3))
}
