package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
)

// WorkloadFacts is what is known of a set of workloads besides its parts. The zero WorkloadFacts describe files.
type WorkloadFacts struct {
	// Listed holds the kinds, such as PodKind, of which the set has every object in a cluster.
	Listed map[string]bool
}

// Workloads is an immutable set of workloads, with the objects that decide where their pods can run.
// The slices that it returns are shared. A nil *Workloads is an empty set.
type Workloads struct {
	facts      WorkloadFacts
	all        []*Workload
	daemonSets []*Workload
	twins      []*Workload

	declared       map[templateKey]*Workload
	pods           []*LivePod
	poolOfNode     map[string]string
	claims         map[namespacedName]*VolumeClaim
	volumes        map[string]*Volume
	storageClasses map[string]*StorageClass
	runtimeClasses map[string]*RuntimeClass
	budgets        map[string][]*DisruptionBudget // by namespace
	podsUnder      sync.Map
	nodesOfPool    map[string]int
}

type namespacedName struct{ namespace, name string }

type templateKey struct {
	WorkloadRef
	template string
}

// NewWorkloads indexes the parts, and gathers live pods under their controllers. Of two parts with one name, the later
// counts. A declared workload takes the place of the live pods that have its name, and takes over their Presence
// and, if it is a StatefulSet, their volumes.
func NewWorkloads(parts []WorkloadPart, facts WorkloadFacts) *Workloads {
	s := &Workloads{
		facts:          facts,
		nodesOfPool:    map[string]int{},
		declared:       map[templateKey]*Workload{},
		poolOfNode:     map[string]string{},
		claims:         map[namespacedName]*VolumeClaim{},
		volumes:        map[string]*Volume{},
		storageClasses: map[string]*StorageClass{},
		runtimeClasses: map[string]*RuntimeClass{},
		budgets:        map[string][]*DisruptionBudget{},
	}
	for _, part := range parts {
		part.addTo(s)
	}
	for _, pool := range s.poolOfNode {
		s.nodesOfPool[pool]++
	}
	s.all = slices.DeleteFunc(s.gather(), func(w *Workload) bool {
		if w.Kind == DaemonSetKind {
			s.daemonSets = append(s.daemonSets, w)
		}
		return w.Kind == DaemonSetKind
	})
	return s
}

func (w *Workload) addTo(s *Workloads) {
	key := templateKey{w.key(), w.template}
	if earlier := s.declared[key]; earlier != nil && earlier.Source != nil {
		s.twins = append(s.twins, earlier)
	}
	s.declared[key] = w
}

// Twins returns the written workloads whose place a later one of the same name has taken.
func (s *Workloads) Twins() []*Workload {
	if s == nil {
		return nil
	}
	return s.twins
}

func (p *LivePod) addTo(s *Workloads)      { s.pods = append(s.pods, p) }
func (n *PoolNode) addTo(s *Workloads)     { s.poolOfNode[n.Name] = n.Pool }
func (v *Volume) addTo(s *Workloads)       { s.volumes[v.Name] = v }
func (c *StorageClass) addTo(s *Workloads) { s.storageClasses[c.Name] = c }
func (c *RuntimeClass) addTo(s *Workloads) { s.runtimeClasses[c.Name] = c }

func (c *VolumeClaim) addTo(s *Workloads) {
	key := namespacedName{orDefault(c.Namespace), c.Name}
	// Applying a file does not unbind the stored claim.
	if stored := s.claims[key]; stored == nil || stored.Volume == "" || c.Volume != "" {
		s.claims[key] = c
	}
}

func (b *DisruptionBudget) addTo(s *Workloads) {
	namespace := orDefault(b.Namespace)
	others := slices.DeleteFunc(s.budgets[namespace], func(other *DisruptionBudget) bool { return other.Name == b.Name })
	s.budgets[namespace] = append(others, b)
}

func compareWorkloads(a, b *Workload) int {
	if order := a.Compare(b.WorkloadRef); order != 0 {
		return order
	}
	if order := strings.Compare(a.template, b.template); order != 0 {
		return order
	}
	if order := slices.Compare(a.Pod.Digest[:], b.Pod.Digest[:]); order != 0 {
		return order
	}
	return cmp.Or(slices.Compare(a.Claims, b.Claims), strings.Compare(a.Labels.String(), b.Labels.String()))
}

// Listed reports whether the set has every object of the kind in a cluster, so that one it lacks does not exist.
func (s *Workloads) Listed(kind string) bool { return s != nil && s.facts.Listed[kind] }

// All returns every workload but the DaemonSets, by namespace and name. Those that share a WorkloadRef are neighbours.
func (s *Workloads) All() []*Workload {
	if s == nil {
		return nil
	}
	return s.all
}

// DaemonSets returns the DaemonSets, by namespace and name.
func (s *Workloads) DaemonSets() []*Workload {
	if s == nil {
		return nil
	}
	return s.daemonSets
}

// PodsNamed returns the live pods of that name, one from each namespace that has one, each as a workload of its own.
func (s *Workloads) PodsNamed(name string) []*Workload {
	if s == nil {
		return nil
	}
	var named []*Workload
	for _, pod := range s.pods {
		if pod.Name != name {
			continue
		}
		ref := WorkloadRef{Kind: PodKind, Namespace: pod.Owner.Namespace, Name: name}
		w := &Workload{WorkloadRef: ref, Pod: pod.Pod, Labels: pod.Labels, Claims: pod.Claims, Replicas: 1, Live: new(Presence{OnPools: map[string]int{}})}
		w.Live.add(s.placeOf(pod))
		named = append(named, w)
	}
	slices.SortFunc(named, compareWorkloads)
	return named
}

// NodesOf counts the pool's nodes.
func (s *Workloads) NodesOf(pool string) int {
	if s == nil {
		return 0
	}
	return s.nodesOfPool[pool]
}

// Claim returns the PersistentVolumeClaim, or nil.
func (s *Workloads) Claim(namespace, name string) *VolumeClaim {
	if s == nil {
		return nil
	}
	return s.claims[namespacedName{orDefault(namespace), name}]
}

// Volume returns the PersistentVolume, or nil.
func (s *Workloads) Volume(name string) *Volume {
	if s == nil {
		return nil
	}
	return s.volumes[name]
}

// StorageClassOf returns the class that the claim names, or else the default one. It returns nil if the set lacks it.
func (s *Workloads) StorageClassOf(claim *VolumeClaim) *StorageClass {
	if s == nil {
		return nil
	}
	if !claim.TakesDefaultClass {
		return s.storageClasses[claim.StorageClass]
	}
	for _, name := range slices.Sorted(maps.Keys(s.storageClasses)) {
		if s.storageClasses[name].isDefault {
			return s.storageClasses[name]
		}
	}
	return nil
}

// RuntimeClass returns the RuntimeClass, or nil.
func (s *Workloads) RuntimeClass(name string) *RuntimeClass {
	if s == nil {
		return nil
	}
	return s.runtimeClasses[name]
}
