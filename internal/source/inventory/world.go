package inventory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Assumed is the origin of a release that nothing names.
const Assumed = "assumed"

// Judged returns the objects from files that go to the environment: the shared ones, and its own. There are none under a
// release that is too old to judge by.
func (e *Environment) Judged() []*model.Object {
	if installed := e.Installed(); installed != nil && installed.IsTooOld {
		return nil
	}
	return e.judged()
}

func (e *Environment) judged() []*model.Object { return slices.Concat(e.group.shared, e.Objects) }

// World lays the environment's objects and workloads over the cluster's. Each call makes a new one, so that memory grows
// with the objects and not with their square.
func (e *Environment) World() *model.World { return e.worldOf(slices.Concat(e.borrowed(), e.Judged())) }

// WidestWorld adds to a guessed environment the objects of the others, where their names are free. The guess may have put
// a workload's pool into another.
func (e *Environment) WidestWorld() *model.World {
	if !e.IsGuess {
		return e.World()
	}
	return e.worldOf(slices.Concat(e.all.inventory.Objects, e.Judged()))
}

func (e *Environment) worldOf(objects []*model.Object) *model.World {
	in := e.all.inventory
	facts := in.factsWith(e.controller())
	facts.Release = cmp.Or(e.Release, facts.Release)
	facts.Target = cmp.Or(e.Target, facts.Target)
	if installed := e.Installed(); installed != nil && !installed.IsTooOld {
		facts.Version, facts.IsVersionAssumed = installed.ID, installed.IsAssumed
	}
	// A dump is of one cluster.
	if in.Client == nil && len(in.dumped.Nodes)+len(in.dumped.Claims) > 0 && len(e.all.list) == 1 {
		facts.Fleet = &in.dumped
	}
	facts.OtherNodes = in.otherNodes()
	facts.JudgesByRelease = in.CRDs == nil && !facts.Release.IsZero()
	facts.MayMixClusters = !e.IsKnown() && in.Client == nil
	facts.MayLackObjects = in.MayLackObjects()
	facts.Workloads = in.Workloads(e.Holds)
	return model.NewWorld(slices.Concat(in.Live, objects), facts)
}

// BeforePlan returns the world as it is before the Terraform plan among the files is applied, or nil if there is none.
func (e *Environment) BeforePlan(after *model.World) *model.World {
	if e.all.inventory.Unplanned == nil {
		return nil
	}
	isUntouched := func(o *model.Object) bool { return DocumentOf(o.Source).Planned == nil }
	return after.Changed(nil, slices.DeleteFunc(e.Judged(), isUntouched)).Changed(e.all.inventory.Unplanned, nil)
}

// Stored returns the cluster as it is.
func (in *Inventory) Stored() *model.World {
	facts := in.factsWith(nil)
	if in.listed != nil && in.forbidden == nil {
		facts.Workloads = in.Workloads(func(*manifest.Document) bool { return false })
	}
	return model.NewWorld(in.Live, facts)
}

// factsWith takes the controller that the files install, which may be nil. Its settings count, and the cluster's version.
func (in *Inventory) factsWith(written *model.Controller) model.Facts {
	facts := in.facts
	facts.Release, facts.Target, facts.Now = in.Release, in.Target, in.Now
	if running := cmp.Or(written, in.Controller); running != nil {
		facts.Controller = *running
	}
	if in.Controller != nil {
		facts.Version = cmp.Or(in.Controller.Version, facts.Version)
	}
	facts.MinValuesPolicy = cmp.Or(in.MinValuesPolicy, facts.MinValuesPolicy)
	switch {
	case in.CRDs != nil:
		facts.CRDs = in.CRDs.Named("the given CRDs")
	case in.Installed != nil:
		facts.CRDs = in.Installed.Named("the installed CRDs")
	}
	return facts
}

// controller returns the environment's own or else a shared one, or nil if there is none or they differ.
func (e *Environment) controller() *model.Controller {
	var own, shared []*model.Controller
	for _, found := range e.all.inventory.controllers {
		if group, owners := e.all.owning(found.doc); owners == nil && (group == e.group || group.destination == "") {
			shared = append(shared, found.Controller)
		} else if slices.Contains(owners, e) {
			own = append(own, found.Controller)
		}
	}
	if own != nil {
		return controller.Agreed(own)
	}
	return controller.Agreed(shared)
}

// JudgedBy is the release that one environment's objects were judged by.
type JudgedBy struct {
	// Name is empty where the input is one cluster.
	Name        string `json:"name"`
	Release     string `json:"release"`
	ReleaseFrom string `json:"releaseFrom"`
}

// Releases has an entry for each provider whose objects are in the environment's world. It returns an error if the release
// that the user names is not one of theirs.
func (e *Environment) Releases(world *model.World) ([]JudgedBy, error) {
	if installed := e.Installed(); installed != nil && len(e.Judged()) == 0 {
		return []JudgedBy{{Name: e.Name, Release: installed.Of(provider.AWS).String(), ReleaseFrom: installed.Origin()}}, nil
	}
	objects := slices.Concat(world.Objects(), e.Judged())
	hasKnownProvider := slices.ContainsFunc(objects, func(o *model.Object) bool { return o.Provider.Traits().HasReleases })
	var all []JudgedBy
	seen := map[provider.ID]bool{}
	for _, o := range objects {
		owner := world.ProviderOf(o)
		if seen[owner] {
			continue
		}
		seen[owner] = true
		if _, err := world.Facts().Release.Nearest(owner); err != nil && (world.Facts().CRDs == nil || world.Facts().JudgesByRelease) {
			return nil, fmt.Errorf("%s is for %s: %w", o.At("").Object(), owner.Title(), err)
		}
		entry := JudgedBy{Name: e.Name, Release: world.Release(owner).ID.String(), ReleaseFrom: e.ReleaseFrom(world, owner)}
		if !owner.Traits().Managed && (owner.IsKnown() || !hasKnownProvider) && !slices.Contains(all, entry) {
			all = append(all, entry)
		}
	}
	return all, nil
}

// ReleaseFrom says what names the release of the environment's world.
func (e *Environment) ReleaseFrom(world *model.World, owner provider.ID) string {
	switch in := e.all.inventory; {
	case !e.Release.IsZero():
		return e.releaseFrom
	case !in.Release.IsZero():
		return in.ReleaseFrom
	case e.Installed() != nil && !e.Installed().IsTooOld:
		return e.Installed().Origin()
	case !world.NamedRelease(owner).IsZero():
		return "the controller's Deployment"
	case world.Facts().CRDs != nil:
		return world.Facts().CRDs.Name
	}
	return Assumed
}
