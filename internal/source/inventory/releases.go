package inventory

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Assumed is the origin of a release that nothing names.
const Assumed = "assumed"

// JudgedBy is the release that one environment's objects were judged by.
type JudgedBy struct {
	// Name is empty where the input is one cluster.
	Name        string `json:"name"`
	Release     string `json:"release"`
	ReleaseFrom string `json:"releaseFrom"`
}

// Releases has an entry for each environment and each provider whose objects are in it.
func (in *Inventory) Releases() []JudgedBy {
	var all []JudgedBy
	for _, e := range in.Environments().All() {
		world := e.World()
		objects := slices.Concat(in.Live, e.all.Shared, e.Objects)
		hasKnownProvider := slices.ContainsFunc(objects, func(o *model.Object) bool { return o.Provider.Traits().HasReleases })
		for _, o := range objects {
			owner := world.ProviderOf(o)
			against, err := e.SchemaFor(owner)
			entry := JudgedBy{Name: e.Name, Release: against.Release.ID.String(), ReleaseFrom: e.releaseFrom()}
			if err == nil && !owner.Traits().Managed && (owner.IsKnown() || !hasKnownProvider) && !slices.Contains(all, entry) {
				all = append(all, entry)
			}
		}
	}
	return all
}

func (e *Environment) releaseFrom() string {
	switch in := e.all.inventory; {
	case !e.Release.IsZero():
		return in.ConfigFile
	case !in.Release.IsZero():
		return in.ReleaseFrom
	case in.Controller != nil && !in.Controller.Version.IsZero() && (in.CRDs != nil || in.Installed != nil):
		return "the controller's Deployment"
	case in.CRDs != nil:
		return "the given CRDs"
	case in.Installed != nil:
		return "the installed CRDs"
	}
	return Assumed
}
