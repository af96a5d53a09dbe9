package model

import (
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// PodLabels are a pod's labels, but for those that a controller gives to one replica or one run. Equal ones share their
// memory, and the zero PodLabels has none.
type PodLabels struct{ packed unique.Handle[string] }

// No label holds these.
const (
	afterKey   = "\x00"
	afterValue = "\x01"
)

func podLabelsOf(all map[string]string) PodLabels {
	var packed strings.Builder
	for _, key := range slices.Sorted(maps.Keys(all)) {
		switch key {
		case "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash":
		case "pod-template-hash", "rollouts-pod-template-hash", "controller-uid", "job-name":
		default:
			if provider.Domain(key) != "batch.kubernetes.io" && provider.Domain(key) != "topology.kubernetes.io" {
				packed.WriteString(key + afterKey + all[key] + afterValue)
			}
		}
	}
	return PodLabels{unique.Make(packed.String())}
}

func (l PodLabels) String() string {
	if l == (PodLabels{}) {
		return ""
	}
	return l.packed.Value()
}

// Lookup returns a label's value, and whether it is set.
func (l PodLabels) Lookup(key string) (string, bool) {
	for pair := range strings.SplitSeq(l.String(), afterValue) {
		if own, value, isPair := strings.Cut(pair, afterKey); isPair && own == key {
			return value, true
		}
	}
	return "", false
}

// Has reports whether a label is set.
func (l PodLabels) Has(key string) bool {
	_, isSet := l.Lookup(key)
	return isSet
}

// Get returns a label's value, or "".
func (l PodLabels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}
