package userdata

import (
	"errors"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

type table = map[string]any

func checkBottlerocket(content string) []Problem {
	var document table
	err := toml.Unmarshal([]byte(content), &document)
	if err != nil {
		return []Problem{{Flaw: NotTOML, Name: formatUnlessTOML(content), Line: lineOf(err)}}
	}
	settings, _ := document["settings"].(table)
	kubernetes, _ := settings["kubernetes"].(table)
	var problems []Problem
	for _, kind := range settingKinds() {
		for _, name := range kind.names {
			if value, isSet := kubernetes[name]; isSet && !kind.accepts(value) {
				problems = append(problems, Problem{Flaw: WrongType, Name: "settings.kubernetes." + name, Expected: kind.expected})
			}
		}
	}
	delete(document, "settings")
	if len(document) > 0 {
		problems = append(problems, Problem{Flaw: OutsideSettings})
	}
	return problems
}

func formatUnlessTOML(content string) string {
	format := formatOf(content)
	switch {
	case isMIME(content):
		return "a MIME archive"
	case format == bottlerocketTOML:
		return ""
	default:
		return format
	}
}

func lineOf(err error) int {
	decodeError, found := errors.AsType[*toml.DecodeError](err)
	if !found {
		return 0
	}
	line, _ := decodeError.Position()
	return line
}

// settingKind is a type into which every release of the provider decodes some of the kubelet's settings. Bottlerocket
// itself takes more forms of several.
type settingKind struct {
	expected string
	accepts  func(value any) bool
	names    []string
}

func settingKinds() []settingKind {
	return []settingKind{
		{"a string, in quotes", is[string], []string{
			"api-server", "cloud-provider", "cluster-certificate", "cluster-dns-ip", "cluster-domain", "cluster-name",
			"container-log-max-size", "cpu-manager-policy", "cpu-manager-reconcile-period",
			"image-gc-high-threshold-percent", "image-gc-low-threshold-percent",
			"shutdown-grace-period", "shutdown-grace-period-for-critical-pods", "topology-manager-policy", "topology-manager-scope",
		}},
		{"a whole number, without quotes", is[int64], []string{
			"container-log-max-files", "event-burst", "event-qps", "kube-api-burst", "kube-api-qps", "max-pods", "pod-pids-limit",
			"registry-burst", "registry-qps",
		}},
		{"true or false, without quotes", is[bool], []string{"cpu-cfs-quota-enforced", "seccomp-default", "server-tls-bootstrap"}},
		{"a list of strings", isStrings, []string{"allowed-unsafe-sysctls"}},
		{"a table of strings, each in quotes", isTableOf(is[string]), []string{"eviction-hard", "kube-reserved", "node-labels", "system-reserved"}},
		{"a table of lists of strings", isTableOf(isStrings), []string{"node-taints"}},
	}
}

func is[T any](value any) bool {
	_, matches := value.(T)
	return matches
}

func all(values []any, accepts func(any) bool) bool {
	return !slices.ContainsFunc(values, func(value any) bool { return !accepts(value) })
}

func isStrings(value any) bool {
	items, isList := value.([]any)
	return isList && all(items, is[string])
}

func isTableOf(accepts func(any) bool) func(any) bool {
	return func(value any) bool {
		entries, isTable := value.(table)
		return isTable && all(slices.Collect(maps.Values(entries)), accepts)
	}
}
