package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// GroupKind names a kind of object.
type GroupKind struct{ Group, Kind string }

// Facts is what is known of a world besides its pools, overlays and classes. The zero Facts describe a set of files.
type Facts struct {
	// Listed holds the kinds of which the world has every object.
	Listed map[GroupKind]bool
	// Served holds the NodeClass kinds that have a CRD. It is nil where CRDs cannot be seen.
	Served map[GroupKind]bool
	// MayLackObjects is true where some file holds objects that could not be read.
	MayLackObjects bool
	// MayMixClusters is true where it is only a guess that the objects are all for one cluster.
	MayMixClusters bool

	// Release is the one that the user names, and Target one that the cluster must be able to move to. Either may be zero.
	Release, Target release.ID
	// CRDs may be nil. With JudgesByRelease, the Release's own take their place.
	CRDs            *CRDs
	JudgesByRelease bool
	StoredVersions  []StoredVersion
	// Kubernetes is the cluster's minor version, or zero.
	Kubernetes int
	Controller

	// Workloads is nil where they were not read.
	Workloads *Workloads
	// Fleet is nil where the nodes were not read.
	Fleet *Fleet
	// OtherNodes holds the labels of each group of nodes that Karpenter does not make.
	OtherNodes []map[string]string
	// Claims returns the metadata of a pool's claims, or nil if they could not be read. It is nil where there is no cluster.
	Claims func(pool string) []*Object
	// ClaimCount is how many claims were read, where all were.
	ClaimCount int
	Now        time.Time
}

// Controller is what is known of the running Karpenter. The zero Controller is one that cannot be seen.
type Controller struct {
	// Version has no provider.
	Version release.ID
	// IsVersionAssumed is true where the Version is a default that someone may override.
	IsVersionAssumed bool
	// FeatureGates has every gate, and SetGates those that are set explicitly. They are nil where they cannot be seen.
	FeatureGates, SetGates map[string]bool
	MinValuesPolicy        MinValuesPolicy
	MemoryOverhead         Share
	// IsStopped is true where its Deployment has no replicas.
	IsStopped bool
}

// MinValuesPolicy says what a controller does when minValues cannot be met.
type MinValuesPolicy string

// The policies.
const (
	// MinValuesStrict launches nothing. It is the default.
	MinValuesStrict MinValuesPolicy = "Strict"
	// MinValuesBestEffort launches with fewer values.
	MinValuesBestEffort MinValuesPolicy = "BestEffort"
	// MinValuesHidden stands for a policy that is set somewhere that is not read, such as a ConfigMap.
	MinValuesHidden MinValuesPolicy = "Hidden"
)

// World is one cluster: its pools, overlays and NodeClasses, and the Facts of what runs them. It is immutable.
// The slices that it returns are shared, and in name order.
type World struct {
	facts      Facts
	byName     map[objectKey]*Object
	present    map[GroupKind]bool
	unresolved map[GroupKind]bool // kinds with a placeholder in some name
	pools      []*Object
	overlays   []*Object
	classes    []*Object
	byWeight   map[int64][]*Object
	byKey      map[string][]*Object
	byPool     map[string][]*Object
	used       map[string]map[string]Quantity // by pool
	provider   provider.ID
	releases   *releases
}

type objectKey struct {
	GroupKind
	name string
}

// NewWorld indexes the objects. It leaves out claims and objects that are being deleted; of two with one name, the later counts.
func NewWorld(objects []*Object, facts Facts) *World {
	w := &World{
		facts: facts, byName: make(map[objectKey]*Object, len(objects)), present: map[GroupKind]bool{}, unresolved: map[GroupKind]bool{},
		byWeight: map[int64][]*Object{}, byKey: map[string][]*Object{}, byPool: map[string][]*Object{},
		used: map[string]map[string]Quantity{}, releases: new(releases),
	}
	for _, o := range objects {
		kind := GroupKind{o.Group(), o.Kind}
		w.present[kind] = true
		w.unresolved[kind] = w.unresolved[kind] || o.IsPlaceholder(o.Name)
		if !o.Deleting && o.Kind != NodeClaim {
			w.byName[objectKey{kind, o.Name}] = o
		}
		if o.Pool != nil && o.Pool.Used != nil {
			w.used[o.Name] = o.Pool.Used
		}
	}
	providers := map[provider.ID]bool{}
	for _, o := range slices.SortedFunc(maps.Values(w.byName), byName) {
		switch {
		case o.Pool != nil:
			w.pools = append(w.pools, o)
			providers[o.Provider] = true
		case o.Overlay != nil:
			w.addOverlay(o)
		case o.Class != nil:
			w.classes = append(w.classes, o)
		}
	}
	w.provider = provider.Core
	if len(providers) > 1 {
		// A managed controller may share a cluster with one that the user runs.
		maps.DeleteFunc(providers, func(id provider.ID, _ bool) bool { return id.Traits().Managed })
	}
	if len(providers) == 1 {
		w.provider = slices.Collect(maps.Keys(providers))[0]
	}
	return w
}

func byName(a, b *Object) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.APIVersion, b.APIVersion))
}

func (w *World) addOverlay(o *Object) {
	w.overlays = append(w.overlays, o)
	w.byWeight[o.Weight] = append(w.byWeight[o.Weight], o)
	for _, c := range o.Requirements {
		if names, listed := c.Set.Values(); c.Key == provider.NodePool && listed {
			for _, name := range names {
				w.byPool[name] = append(w.byPool[name], o)
			}
		} else if o.Provider.IsCustom(c.Key) {
			w.byKey[c.Key] = append(w.byKey[c.Key], o)
		}
	}
}

// Facts returns what is known besides the objects.
func (w *World) Facts() Facts { return w.facts }

// With returns the same objects under other Facts.
func (w *World) With(change func(*Facts)) *World {
	other := *w
	change(&other.facts)
	isSameSetup := other.facts.Release == w.facts.Release && other.facts.Version == w.facts.Version && other.facts.CRDs == w.facts.CRDs
	if !isSameSetup || other.facts.JudgesByRelease != w.facts.JudgesByRelease {
		other.releases = new(releases)
	}
	return &other
}

// IsLive reports whether the world is a cluster's, with or without files laid over it.
func (w *World) IsLive() bool { return w.facts.Served != nil }

// Workloads returns the world's, or nil if they were not read.
func (w *World) Workloads() *Workloads { return w.facts.Workloads }

// Pools returns every pool.
func (w *World) Pools() []*Object { return w.pools }

// Overlays returns every overlay.
func (w *World) Overlays() []*Object { return w.overlays }

// OverlaysWeighing returns the overlays of one weight.
func (w *World) OverlaysWeighing(weight int64) []*Object { return w.byWeight[weight] }

// OverlaysOnKey returns the overlays that select on a custom key.
func (w *World) OverlaysOnKey(key string) []*Object { return w.byKey[key] }

// OverlaysNaming returns the overlays that select a pool by its name.
func (w *World) OverlaysNaming(pool string) []*Object { return w.byPool[pool] }

// Get returns the object of a kind and name, or nil.
func (w *World) Get(kind GroupKind, name string) *Object { return w.byName[objectKey{kind, name}] }

// Pool returns the pool of that name, or nil.
func (w *World) Pool(name string) *Object { return w.Get(GroupKind{Group, NodePool}, name) }

// ClassOf returns the NodeClass that a pool or a claim refers to, or nil.
func (w *World) ClassOf(o *Object) *Object {
	ref := o.Node.ClassRef
	class := w.Get(ref.GroupKind(), ref.Name)
	// Before v1 a reference needs only the name.
	if at := slices.IndexFunc(w.classes, func(c *Object) bool { return c.Name == ref.Name }); at >= 0 && class == nil && o.IsBeta() {
		return w.classes[at]
	}
	if class == nil || class.Class == nil {
		return nil
	}
	return class
}

// Objects returns every pool, then every overlay, then every NodeClass.
func (w *World) Objects() []*Object { return slices.Concat(w.pools, w.overlays, w.classes) }

// Changed returns a world with the written objects laid over this one's, and without those that have the removed ones' names.
func (w *World) Changed(written, removed []*Object) *World {
	kept := maps.Clone(w.byName)
	for _, o := range removed {
		delete(kept, objectKey{GroupKind{o.Group(), o.Kind}, o.Name})
	}
	changed := NewWorld(append(slices.Collect(maps.Values(kept)), written...), w.facts)
	changed.releases = w.releases
	for _, pool := range changed.pools {
		if pool.Pool.Used == nil {
			changed.used[pool.Name] = w.used[pool.Name]
		}
	}
	return changed
}

// UsedBy returns what the pool's nodes add up to, or nil if that is not known. Applying a manifest leaves the status as it
// was, so a pool that has none takes that of the pool which it is laid over.
func (w *World) UsedBy(pool *Object) map[string]Quantity {
	if pool.Pool.Used != nil {
		return pool.Pool.Used
	}
	return w.used[pool.Name]
}

// Names lists the objects of a kind.
func (w *World) Names(kind GroupKind) []string {
	var names []string
	for key := range w.byName {
		if key.GroupKind == kind {
			names = append(names, key.name)
		}
	}
	slices.Sort(names)
	return names
}

// Knows reports whether an object of the kind that is not in the world can be called missing:
// the kind was listed from a cluster, or the files have one of that kind.
func (w *World) Knows(kind GroupKind) bool {
	return (w.facts.Listed[kind] || w.facts.Served == nil && w.present[kind]) && !w.unresolved[kind]
}

// ProviderOf returns the object's provider. An overlay whose keys name none has that of the pools, and a
// pool of v1beta1 that names only its class has that of the class.
func (w *World) ProviderOf(o *Object) provider.ID {
	if o.Overlay != nil && o.Provider == provider.Core {
		return cmp.Or(w.provider, provider.Core)
	}
	if o.Node != nil && o.Provider == provider.Core && o.IsBeta() {
		if class := w.ClassOf(o); class != nil {
			return class.Provider
		}
	}
	return o.Provider
}
