package userdata

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// kind is a type into which the provider decodes a setting. Bottlerocket itself takes more forms of several.
type kind struct {
	expected string
	accepts  func(value any) bool
}

var (
	aString = kind{"a string, in quotes", is[string]}
	aNumber = kind{"a whole number, without quotes", is[int64]}
	aLevel  = kind{"a whole number of 0 or more, without quotes", func(value any) bool {
		level, isNumber := value.(int64)
		return isNumber && level >= 0 && level <= math.MaxUint32
	}}
	aFlag       = kind{"true or false, without quotes", is[bool]}
	stringList  = kind{"a list of strings", isListOf(is[string])}
	stringTable = kind{"a table of strings, each in quotes", isTableOf(is[string])}
	taintTable  = kind{"a table of lists of strings", isTableOf(stringList.accepts)}

	credentialProviders = kind{
		"a table for each provider, in which enabled is true or false, image-patterns a list of strings and environment a table of strings",
		isTableOf(hasFields(map[string]kind{"enabled": aFlag, "cache-duration": aString, "image-patterns": stringList, "environment": stringTable})),
	}
	staticPods = kind{
		"a table for each pod, in which enabled is true or false and manifest a string",
		isTableOf(hasFields(map[string]kind{"enabled": aFlag, "manifest": aString})),
	}
	reservedMemory = kind{
		"a table for each NUMA node, in which enabled is true or false and the amounts are strings",
		isTableOf(hasFields(map[string]kind{"enabled": aFlag, "memory": aString, "hugepages-2mi": aString, "hugepages-1gi": aString})),
	}
	topologyOptions = kind{
		"a table in which prefer-closest-numa-nodes is true or false and max-allowable-numa-nodes a number",
		hasFields(map[string]kind{"prefer-closest-numa-nodes": aFlag, "max-allowable-numa-nodes": aNumber}),
	}
	bootstrapCommands = kind{
		"a table for each entry, in which commands is a list of lists of strings, mode a string and essential true or false",
		isTableOf(hasFields(map[string]kind{"commands": {accepts: isListOf(stringList.accepts)}, "mode": aString, "essential": aFlag})),
	}
)

// setting is one that the provider decodes in the releases that have all of its features.
type setting struct {
	kind
	needs []release.Feature
}

func (s setting) isKept(running release.Release) bool {
	return !slices.ContainsFunc(s.needs, func(feature release.Feature) bool { return !running.Has(feature) })
}

var kubernetesSettings = sync.OnceValue(func() map[string]setting {
	settings := map[string]setting{}
	add := func(of kind, names string, needs ...release.Feature) {
		for name := range strings.FieldsSeq(names) {
			settings[name] = setting{of, needs}
		}
	}
	add(aString, `api-server cloud-provider cluster-certificate cluster-dns-ip cluster-domain cluster-name container-log-max-size
		cpu-manager-policy cpu-manager-reconcile-period image-gc-high-threshold-percent image-gc-low-threshold-percent
		shutdown-grace-period shutdown-grace-period-for-critical-pods topology-manager-policy topology-manager-scope`)
	add(aNumber, "container-log-max-files event-burst event-qps kube-api-burst kube-api-qps max-pods registry-burst registry-qps")
	add(aFlag, "cpu-cfs-quota-enforced seccomp-default server-tls-bootstrap")
	add(stringList, "allowed-unsafe-sysctls")
	add(stringTable, "eviction-hard kube-reserved node-labels system-reserved")
	add(taintTable, "node-taints")
	add(credentialProviders, "credential-providers")
	add(staticPods, "static-pods")
	add(aNumber, "pod-pids-limit", release.KeepsPidsLimit)
	add(aFlag, "device-ownership-from-security-context", release.KeepsDeviceOwnership)
	add(aNumber, "eviction-max-pod-grace-period", release.KeepsSoftEviction)
	add(stringTable, "eviction-soft eviction-soft-grace-period", release.KeepsSoftEviction)
	add(aFlag, "single-process-oom-kill", release.KeepsSoftEviction)
	add(aNumber, "container-log-max-workers", release.KeepsLogWorkers)
	add(aString, "container-log-monitor-interval", release.KeepsLogWorkers)
	add(aLevel, "log-level", release.KeepsLogLevel)
	add(aNumber, "ids-per-pod", release.KeepsLogLevel)
	add(aString, "hostname-override-source", release.KeepsLogLevel)
	add(stringList, "cpu-manager-policy-options", release.KeepsLogLevel)
	add(aString, "memory-manager-policy", release.KeepsMemoryPolicy)
	add(topologyOptions, "topology-manager-policy-options", release.KeepsTopologyOptions)
	add(reservedMemory, "memory-manager-reserved-memory", release.KeepsReservedMemory)
	return settings
})

// neverKept are settings of Bottlerocket's that no release passes on. A message may name these, and no other key.
var neverKept = strings.Fields(`authentication-mode bootstrap-token cpu-cfs-quota-period device-plugins hostname-override image-maximum-gc-age
	image-minimum-gc-age max-parallel-image-pulls node-ip pod-infra-container-image provider-id reserved-cpus server-certificate
	server-key standalone-mode`)

func is[T any](value any) bool {
	_, matches := value.(T)
	return matches
}

func all(values []any, accepts func(any) bool) bool {
	return !slices.ContainsFunc(values, func(value any) bool { return !accepts(value) })
}

func isListOf(accepts func(any) bool) func(any) bool {
	return func(value any) bool {
		items, isList := value.([]any)
		return isList && all(items, accepts)
	}
}

func isTableOf(accepts func(any) bool) func(any) bool {
	return func(value any) bool {
		entries, isTable := value.(table)
		return isTable && all(slices.Collect(maps.Values(entries)), accepts)
	}
}

func hasFields(fields map[string]kind) func(any) bool {
	return func(value any) bool {
		entries, isTable := value.(table)
		for name, entry := range entries {
			if field, isKnown := fields[strings.ToLower(name)]; isKnown && !field.accepts(entry) {
				return false
			}
		}
		return isTable
	}
}
