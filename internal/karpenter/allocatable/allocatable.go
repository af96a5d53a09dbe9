// Package allocatable works out what Karpenter expects a node of each instance type to have, and to leave for pods.
package allocatable

import (
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// The resources that every node has.
const (
	CPU     = "cpu"
	Memory  = "memory"
	Storage = "ephemeral-storage"
	Pods    = "pods"
)

// Input is what decides a node's resources.
type Input struct {
	Catalog *catalog.Catalog
	// Class is nil where the NodeClass is missing.
	Class *model.Class
	// Release is zero for the newest.
	Release release.ID
	// MemoryOverhead is the share of a node's memory that the controller expects the system to take.
	MemoryOverhead model.Share
}

// Table holds the resources of every type in a catalog under one class. It is immutable.
type Table struct {
	catalog    *catalog.Catalog
	sizer      Sizer
	nodes      []Node
	launchable catalog.Types
	exclusions []Exclusion
}

// Exclusion is a group of types that the class or the provider rules out.
type Exclusion struct {
	Types catalog.Types
	// Why is a clause: "AL2023 does not run on a1".
	Why string
}

// Sizer is one provider's arithmetic.
type Sizer interface {
	Size(index int) Node
	// Extended returns how to count a resource that only some nodes have, or nil if none has it.
	Extended(name string) func(catalog.Hardware) Amount
	// Lacks says what the input lacks for a resource, apart from the catalog's figures.
	Lacks(name string) string
	Exclusions() []Exclusion
}

// Node holds the resources that every node has.
type Node struct{ CPU, Memory, Storage, Pods Supply }

// Supply is what a node has of one resource, and how much of that pods can use.
type Supply struct{ Capacity, Allocatable Amount }

// Reserving keeps part of a capacity from pods.
func Reserving(capacity, reserved Amount) Supply { return Supply{capacity, capacity.minus(reserved)} }

// Whole leaves all of a capacity to pods.
func Whole(capacity Amount) Supply { return Supply{capacity, capacity} }

// New works out the table.
func New(types *catalog.Catalog, arithmetic Sizer) *Table {
	t := &Table{catalog: types, sizer: arithmetic, nodes: make([]Node, types.Len()), launchable: types.All()}
	for index := range t.nodes {
		t.nodes[index] = t.sizer.Size(index)
	}
	for _, exclusion := range t.sizer.Exclusions() {
		if !exclusion.Types.Empty() {
			t.exclusions = append(t.exclusions, exclusion)
			t.launchable = t.launchable.Without(exclusion.Types)
		}
	}
	return t
}

// Launchable returns the types that are in none of the Exclusions.
func (t *Table) Launchable() catalog.Types { return t.launchable }

// Exclusions lists the types that are ruled out whatever the pod. The slice is shared.
func (t *Table) Exclusions() []Exclusion { return t.exclusions }

// RealMemory returns the most that a real node could leave for pods. Karpenter goes by its lower estimate until a node
// of the type has run.
func (t *Table) RealMemory(index int) int64 {
	memory := t.nodes[index].Memory
	installed := Figure(t.catalog.Hardware(index).MemoryMiB, Mi)
	if !installed.Known() || memory.Capacity.Most == Unbounded {
		return Unbounded
	}
	return memory.Allocatable.Most + installed.Most - memory.Capacity.Most
}

// Resource is one resource across the types of a table.
type Resource struct {
	table *Table
	name  string
	of    func(index int) Supply
}

// Resource returns the resource of a name, such as cpu or nvidia.com/gpu. One that the provider does not know is zero.
func (t *Table) Resource(name string) Resource {
	return Resource{table: t, name: name, of: t.supplies(name)}
}

func (t *Table) supplies(name string) func(index int) Supply {
	switch name {
	case CPU:
		return func(index int) Supply { return t.nodes[index].CPU }
	case Memory:
		return func(index int) Supply { return t.nodes[index].Memory }
	case Storage:
		return func(index int) Supply { return t.nodes[index].Storage }
	case Pods:
		return func(index int) Supply { return t.nodes[index].Pods }
	}
	count := t.sizer.Extended(name)
	if count == nil {
		return func(int) Supply { return Supply{} }
	}
	return func(index int) Supply { return Whole(count(t.catalog.Hardware(index))) }
}

// Capacity returns what the type at an index has, which is what a pool's limits count.
func (r Resource) Capacity(index int) Amount { return r.of(index).Capacity }

// Allocatable returns what the type at an index leaves for pods. Below zero, Karpenter launches it for no pod.
func (r Resource) Allocatable(index int) Amount { return r.of(index).Allocatable }

// Lacks says, as a clause, why the resource is not known exactly for every type. It is empty if it is.
func (r Resource) Lacks() string {
	for index := range r.table.launchable.Indexes() {
		if r.Allocatable(index).Known() {
			continue
		}
		if lacks := r.table.sizer.Lacks(r.name); lacks != "" {
			return lacks
		}
		return "the catalog does not give the " + r.name + " of its instance types"
	}
	return ""
}

// The reasons for which a class leaves sizes unknown.
const (
	ClassMissing = "its NodeClass is not in the input"
	ClassHidden  = "a setting of its NodeClass is a placeholder or an expression"
)

// Either returns the bounds that hold for both nodes.
func (n Node) Either(other Node) Node {
	return Node{
		CPU:     n.CPU.either(other.CPU),
		Memory:  n.Memory.either(other.Memory),
		Storage: n.Storage.either(other.Storage),
		Pods:    n.Pods.either(other.Pods),
	}
}

func (s Supply) either(other Supply) Supply {
	return Supply{s.Capacity.Either(other.Capacity), s.Allocatable.Either(other.Allocatable)}
}

// GPUs counts the GPUs of one maker.
func GPUs(name string) func(catalog.Hardware) Amount {
	switch name {
	case "nvidia.com/gpu":
		return func(h catalog.Hardware) Amount { return Figure(h.NVIDIAGPUs, One) }
	case "amd.com/gpu":
		return func(h catalog.Hardware) Amount { return Figure(h.AMDGPUs, One) }
	default:
		return nil
	}
}

// Bracket is a rate that holds from the previous bracket's end to its own.
type Bracket struct{ UpTo, Rate float64 }
