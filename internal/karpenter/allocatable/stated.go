package allocatable

import "github.com/plumbline-k8s/plumbline/pkg/catalog"

// StatedSizes stands for a provider whose arithmetic is not known. It goes by what a user's catalog states.
type StatedSizes struct{ Catalog *catalog.Catalog }

// Size allows any amount of what is not stated.
func (s StatedSizes) Size(index int) Node {
	stated := s.Catalog.Hardware(index).Stated
	of := func(name string) Supply {
		if stated == nil {
			return Whole(AnyAmount())
		}
		capacity, hasCapacity := stated.Capacity[name]
		left, hasAllocatable := stated.Allocatable[name]
		switch {
		case !hasCapacity:
			return Whole(AnyAmount())
		case hasAllocatable:
			return Supply{Exactly(capacity), Exactly(left)}
		case name == Pods:
			return Whole(Exactly(capacity))
		}
		return Supply{Exactly(capacity), Amount{Most: capacity}}
	}
	return Node{CPU: of(CPU), Memory: of(Memory), Storage: of(Storage), Pods: of(Pods)}
}

// Extended allows any amount on a type without a capacity.
func (StatedSizes) Extended(name string) func(catalog.Hardware) Amount {
	return func(h catalog.Hardware) Amount {
		if h.Stated == nil {
			return AnyAmount()
		}
		return Exactly(h.Stated.Capacity[name])
	}
}

// Lacks says what the catalog would have to give.
func (StatedSizes) Lacks(name string) string {
	return "the catalog does not give the allocatable " + name + " of its instance types"
}

// Exclusions has none.
func (StatedSizes) Exclusions() []Exclusion { return nil }
