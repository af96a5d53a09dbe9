package kubelet

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/crash"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Crashes lists the values that the releases which do not validate these settings parse without a check.
func Crashes(class *model.Object, readsSoftEviction bool) []crash.Cause {
	c := newChecker(class)
	var causes []crash.Cause
	thresholds := []string{"evictionHard"}
	if readsSoftEviction {
		thresholds = append(thresholds, "evictionSoft")
	}
	for _, name := range thresholds {
		for key, value := range c.written(name) {
			if key == "memory.available" || key == "nodefs.available" {
				causes = append(causes, c.ofQuantity(entryPath(name, key), strings.TrimSuffix(value, "%"), "5% or 500Mi")...)
			}
		}
	}
	for _, name := range []string{"kubeReserved", "systemReserved"} {
		for key, value := range c.written(name) {
			causes = append(causes, c.ofQuantity(entryPath(name, key), value, "100m or 1Gi")...)
		}
	}
	for key, value := range c.written("evictionSoftGracePeriod") {
		causes = append(causes, crash.OfDuration(class, entryPath("evictionSoftGracePeriod", key), value)...)
	}
	return causes
}

// written yields a map's strings in order. The API server drops a null, and refuses other types.
func (c *checker) written(name string) iter.Seq2[string, string] {
	var entries map[string]*string
	return func(yield func(string, string) bool) {
		if json.Unmarshal(c.settings[name], &entries) != nil {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if entries[key] != nil && !yield(key, *entries[key]) {
				return
			}
		}
	}
}

func (c *checker) ofQuantity(field, value, example string) []crash.Cause {
	if _, isQuantity := model.Quantity(value).Value(); isQuantity || c.class.IsPlaceholder(value) {
		return nil
	}
	return []crash.Cause{{Field: field, Problem: text.Quote(value) + " is not a quantity", Remedy: "Write a value such as " + example + ", or remove the entry.", Reach: crash.Listing}}
}
