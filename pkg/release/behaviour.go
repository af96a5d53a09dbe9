package release

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Behaviour holds the settings and figures of a release's controller. What it does or does not do is a Feature.
type Behaviour struct {
	// FeatureGates holds the gates that the release has, with the controller's defaults.
	FeatureGates map[string]bool
	// ProviderGates holds the gates that the provider reads from a setting of its own, such as AWS_FEATURE_GATES.
	ProviderGates map[string]bool
	// ClassHash is the version of the NodeClass hash.
	ClassHash string
	// OldestKubernetes and NewestKubernetes are the supported minor versions of 1.x, or zero if they are not known.
	OldestKubernetes, NewestKubernetes int
	// Avoid says why the release should not be run.
	Avoid string

	absentLabels []string
}

// LacksLabel reports whether the key is one that the provider's instance types have in other releases, and not in this one.
func (b Behaviour) LacksLabel(key string) bool { return slices.Contains(b.absentLabels, key) }

// Behaviour returns what the release's controller does. One newer than any known is taken to act like the newest.
func (id ID) Behaviour() Behaviour {
	b := Behaviour{FeatureGates: coreGates(id)}
	switch id.Provider {
	case provider.AWS:
		b.addAWS(id)
	case provider.Azure:
		b.addAzure(id)
	case provider.Core:
		b.Avoid = coreRegression(id)
	default:
	}
	return b
}

func coreGates(id ID) map[string]bool {
	gates := map[string]bool{"SpotToSpotConsolidation": false}
	if id.since(version(1, 1, 0)) {
		gates["NodeRepair"] = false
	}
	if id.since(version(1, 3, 0)) {
		gates["ReservedCapacity"] = id.since(version(1, 6, 0))
	}
	if id.since(version(1, 7, 0)) {
		gates["NodeOverlay"] = false
		gates["StaticCapacity"] = false
	}
	if id.since(version(1, 14, 0)) {
		gates["CapacityBuffer"] = false
	}
	if id.since(version(1, 15, 0)) {
		gates["TerminateFirstDrift"] = false
		gates["TerminateFirstRepair"] = false
		gates["PodDeletionCostManagement"] = false
	}
	return gates
}

func coreRegression(id ID) string {
	switch id.Version() {
	case "1.8.1":
		return "upstream retracted it, for a regression in topology spread"
	case "1.11.0":
		return "upstream warns against it, for a regression in CPU use"
	}
	return ""
}

func version(major, minor, patch int) ID { return ID{Major: major, Minor: minor, Patch: patch} }

func (id ID) since(first ID) bool { return id.Compare(first) >= 0 }

func (id ID) before(first ID) bool { return id.Compare(first) < 0 }

// history is a value that changes with releases, oldest first.
type history[T any] []struct {
	since ID
	value T
}

func (h history[T]) at(id ID) T {
	var value T
	for _, change := range h {
		if id.since(change.since) {
			value = change.value
		}
	}
	return value
}
