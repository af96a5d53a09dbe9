package release

import "github.com/plumbline-k8s/plumbline/pkg/provider"

// Behaviour is what a release's controller does, as far as its CRDs do not show it.
type Behaviour struct {
	// WritesClassKey: every claim gets a requirement that repeats its NodeClass, whose group must then be right.
	WritesClassKey bool
	// WritesInclusiveBounds: Gt and Lt become Gte and Lte in claims, and the capacity type is always added.
	WritesInclusiveBounds bool
	// ChecksCapacityType and ChecksProviderValues: runtime validation refuses an In that has no known value.
	ChecksCapacityType, ChecksProviderValues bool
	// RestrictsKubernetesDomains: runtime validation refuses most labels under kubernetes.io and k8s.io.
	RestrictsKubernetesDomains bool
	// KnowsReserved: "reserved" is a capacity type.
	KnowsReserved bool
	// NamesAccelerators: instance-accelerator-name tells Neuron devices apart, which were all "inferentia" before.
	NamesAccelerators bool
	// LimitsDynamicNodes: limits.nodes holds for pools without replicas too.
	LimitsDynamicNodes bool
	// FeatureGates holds the gates that the release has, with their defaults.
	FeatureGates map[string]bool
	// ClassHash is the version of the NodeClass hash.
	ClassHash string
	// OldestKubernetes and NewestKubernetes are the supported minor versions of 1.x, or zero if they are not known.
	OldestKubernetes, NewestKubernetes int
	// Avoid says why the release should not be run.
	Avoid string
}

// Behaviour returns what the release's controller does. One newer than any known is taken to act like the newest.
func (id ID) Behaviour() Behaviour {
	from := func(minor, patch int) bool { return id.Compare(ID{Major: 1, Minor: minor, Patch: patch}) >= 0 }
	b := Behaviour{
		WritesClassKey:             from(1, 0),
		NamesAccelerators:          from(1, 0),
		KnowsReserved:              from(3, 0),
		ChecksCapacityType:         from(5, 0),
		WritesInclusiveBounds:      from(9, 0),
		RestrictsKubernetesDomains: !from(9, 0),
		LimitsDynamicNodes:         from(11, 0),
		FeatureGates:               map[string]bool{"SpotToSpotConsolidation": false},
	}
	for gate, minor := range map[string]int{"NodeRepair": 1, "ReservedCapacity": 3, "NodeOverlay": 7, "StaticCapacity": 7, "CapacityBuffer": 14} {
		if from(minor, 0) {
			b.FeatureGates[gate] = gate == "ReservedCapacity" && from(6, 0)
		}
	}
	if !from(0, 0) && id.Provider == provider.AWS {
		b.FeatureGates["Drift"] = true
	}
	switch id.Provider {
	case provider.AWS:
		b.ChecksProviderValues = from(9, 0)
		b.ClassHash = latest(id, []change[string]{{ID{}, "v3"}, {v(1, 1, 0), "v4"}, {v(1, 12, 0), "v5"}})
		b.OldestKubernetes = latest(id, []change[int]{{ID{}, 23}, {v(1, 0, 0), 25}, {v(1, 5, 0), 26}, {v(1, 15, 0), 0}})
		b.NewestKubernetes = latest(id, []change[int]{
			{ID{}, 30}, {v(1, 0, 5), 31}, {v(1, 2, 0), 32}, {v(1, 5, 0), 33}, {v(1, 6, 0), 34}, {v(1, 9, 0), 35}, {v(1, 13, 0), 36}, {v(1, 15, 0), 0},
		})
	case provider.Azure:
		b.ChecksProviderValues = from(12, 1)
		b.ClassHash = latest(id, []change[string]{{ID{}, "v1"}, {v(0, 7, 5), "v2"}, {v(1, 6, 2), "v3"}})
	default:
	}
	b.Avoid = avoided[id.String()]
	return b
}

var avoided = map[string]string{
	"aws/1.8.4":   "upstream's upgrade guide warns against it, for a regression in topology spread",
	"core/1.8.1":  "upstream retracted it, for a regression in topology spread",
	"aws/1.11.0":  "upstream warns against it, for a regression in CPU use",
	"core/1.11.0": "upstream warns against it, for a regression in CPU use",
	"aws/1.11.2":  "it is built on core 1.11.0, so it presumably has that release's regression in CPU use",
}

type change[T comparable] struct {
	since ID
	value T
}

func v(major, minor, patch int) ID { return ID{Major: major, Minor: minor, Patch: patch} }

func latest[T comparable](id ID, changes []change[T]) (value T) {
	for _, c := range changes {
		if id.Compare(c.since) >= 0 {
			value = c.value
		}
	}
	return value
}
