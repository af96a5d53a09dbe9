package userdata

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/plumbline-k8s/plumbline/pkg/release"
)

type table = map[string]any

func checkBottlerocket(content string, own table, running release.Release) []Problem {
	var document table
	err := toml.Unmarshal([]byte(content), &document)
	if err != nil {
		return []Problem{{Flaw: NotTOML, Name: formatUnlessTOML(content), Line: lineOf(err)}}
	}
	if !running.Has(release.ReadsTOML11) && needsTOML11(content) {
		return []Problem{{Flaw: NewerTOML}}
	}
	settings, _ := document["settings"].(table)
	kubernetes, _ := settings["kubernetes"].(table)
	switch {
	case document["settings"] != nil && settings == nil:
		return []Problem{{Flaw: WrongType, Name: "settings", Expected: "a table"}}
	case settings["kubernetes"] != nil && kubernetes == nil:
		return []Problem{{Flaw: WrongType, Name: "settings.kubernetes", Expected: "a table"}}
	}
	problems := checkKubernetes(kubernetes, own, running)
	if commands, isSet := settings["bootstrap-commands"]; isSet && running.Has(release.KeepsBootstrapCommands) && !bootstrapCommands.accepts(commands) {
		problems = append(problems, Problem{Flaw: WrongType, Name: "settings.bootstrap-commands", Expected: bootstrapCommands.expected})
	}
	if len(document) > 1 || len(document) == 1 && document["settings"] == nil {
		problems = append(problems, Problem{Flaw: OutsideSettings})
	}
	// The provider writes the settings anew, without comments and without those that it drops.
	written, _ := toml.Marshal(settings)
	return append(problems, checkSize(len(written), true)...)
}

// checkKubernetes removes from the settings those that do not reach the node.
func checkKubernetes(settings, own table, running release.Release) []Problem {
	var problems []Problem
	for _, written := range slices.Sorted(maps.Keys(settings)) {
		name := strings.ToLower(written) // the decoder ignores case
		known, isKnown := kubernetesSettings()[name]
		problem := Problem{Flaw: Dropped}
		if isKnown || slices.Contains(neverKept, name) {
			problem.Name = "settings.kubernetes." + name
		}
		switch {
		case !isKnown || !known.isKept(running):
		case !known.accepts(settings[written]):
			problem.Flaw, problem.Expected = WrongType, known.expected
		case overwriter(name, settings[written], own) != "":
			problem.Flaw, problem.Expected = Overwritten, overwriter(name, settings[written], own)
		default:
			continue
		}
		delete(settings, written)
		if !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	return problems
}

// kubeletFields gives, for a setting, the field of spec.kubelet that takes its place if it is set.
var kubeletFields = map[string]string{
	"kube-reserved": "kubeReserved", "system-reserved": "systemReserved", "eviction-hard": "evictionHard", "eviction-soft": "evictionSoft",
	"eviction-max-pod-grace-period": "evictionMaxPodGracePeriod", "cpu-cfs-quota-enforced": "cpuCFSQuota", "cluster-dns-ip": "clusterDNS",
	"image-gc-high-threshold-percent": "imageGCHighThresholdPercent", "image-gc-low-threshold-percent": "imageGCLowThresholdPercent",
	"max-pods": "maxPods",
}

// overwriter names where Karpenter takes a setting from in place of the userData, or returns "". It passes over the
// cluster's name, address and certificate, which can only be meant to be Karpenter's own.
func overwriter(name string, value any, kubelet table) string {
	own := kubelet[kubeletFields[name]]
	differs := strings.Trim(fmt.Sprint(own), "[]") != fmt.Sprint(value) && fmt.Sprint(own) != fmt.Sprint(value)
	switch {
	case name == "node-taints":
		return "the pool's taints"
	case differs && (own != nil || name == "max-pods"): // it always works that out
		return "spec.kubelet." + kubeletFields[name]
	}
	return ""
}

var (
	stringOrComment = regexp.MustCompile(`(?s)"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\n]*`)
	lastComma       = regexp.MustCompile(`,\s*\}`)
)

// needsTOML11 reports whether valid TOML has an inline table over several lines, or one that ends in a comma.
func needsTOML11(content string) bool {
	code := stringOrComment.ReplaceAllString(content, "0")
	var open []rune
	for _, r := range code {
		switch {
		case r == '{' || r == '[':
			open = append(open, r)
		case len(open) == 0:
		case r == '}' || r == ']':
			open = open[:len(open)-1]
		case r == '\n' && open[len(open)-1] == '{':
			return true
		}
	}
	return lastComma.MatchString(code)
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
