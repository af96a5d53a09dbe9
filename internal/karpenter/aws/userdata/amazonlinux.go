package userdata

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

const bootstrapScript = "/etc/eks/bootstrap.sh"

func checkAL2(content string) []Problem {
	if !isMIME(content) {
		format := formatOf(content)
		if format != "" && format != shellScript {
			return []Problem{{Flaw: OtherFormat, Name: format}}
		}
		return checkOwnBootstrap(content)
	}
	parts, problems := readArchive(content)
	if slices.ContainsFunc(parts, func(p part) bool { return p.mediaType == nodeConfigType }) {
		problems = append(problems, Problem{Flaw: OtherFormat, Name: nodeConfig})
	}
	return append(problems, checkOwnBootstrap(content)...)
}

// checkOwnBootstrap finds a script that starts the kubelet before the provider's own call can.
func checkOwnBootstrap(content string) []Problem {
	return slices.DeleteFunc(checkTaint(content), func(p Problem) bool { return p.Name != bootstrapScript })
}

func checkAL2023(content string) []Problem {
	if !isMIME(content) {
		return append(checkSinglePart(content), checkPaths(content)...)
	}
	parts, problems := readArchive(content)
	if slices.ContainsFunc(parts, func(p part) bool { return p.mediaType == nodeConfigType && !isNodeConfig(p.content) }) {
		problems = append(problems, Problem{Flaw: BrokenNodeConfig})
	}
	if slices.ContainsFunc(parts, func(p part) bool { return p.mediaType != nodeConfigType && formatOf(p.content) == nodeConfig }) {
		problems = append(problems, Problem{Flaw: NodeConfigInScriptPart})
	}
	return append(problems, checkPaths(content)...)
}

var scriptAsNextDocument = regexp.MustCompile(`(?ms)kind:.*^---\s*^#!`)

// checkSinglePart follows the provider, which takes any YAML map for a NodeConfig, and all else for a script.
func checkSinglePart(content string) []Problem {
	format := formatOf(content)
	isYAML := yaml.Unmarshal([]byte(content), new(map[string]any)) == nil
	switch {
	case format == nodeConfig && scriptAsNextDocument.MatchString(content):
		return []Problem{{Flaw: ScriptAfterNodeConfig}}
	case isYAML && isNodeConfig(content):
		return nil
	case isYAML && (format == shellScript || strings.HasPrefix(content, "#cloud-config") || strings.TrimSpace(withoutComments(content)) == ""):
		return []Problem{{Flaw: ScriptAsNodeConfig}}
	case isYAML:
		return []Problem{{Flaw: BrokenNodeConfig}}
	case format == nodeConfig:
		return []Problem{{Flaw: NodeConfigAsScript}}
	case format == bottlerocketTOML || format == powerShell:
		return []Problem{{Flaw: OtherFormat, Name: format}}
	default:
		return nil
	}
}

// isNodeConfig reports whether nodeadm can decode the text. It passes over fields that it does not know.
func isNodeConfig(content string) bool {
	// nodeadm also takes base64, and gzip inside that.
	_, err := base64.StdEncoding.DecodeString(content)
	if err == nil && strings.TrimSpace(content) != "" {
		return true
	}
	var config struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Spec       struct {
			Cluster      map[string]json.RawMessage `json:"cluster"`
			Instance     map[string]json.RawMessage `json:"instance"`
			FeatureGates map[string]bool            `json:"featureGates"`
			Containerd   struct {
				Config string `json:"config"`
			} `json:"containerd"`
			Kubelet struct {
				Config map[string]json.RawMessage `json:"config"`
				Flags  []string                   `json:"flags"`
			} `json:"kubelet"`
		} `json:"spec"`
	}
	data, err := yaml.YAMLToJSON([]byte(content))
	if err != nil || json.Unmarshal(data, &config) != nil {
		return false
	}
	return config.Kind == "NodeConfig" && config.APIVersion == "node.eks.aws/v1alpha1"
}

// asksWhichSystem matches a script that is written for both AL2 and AL2023.
var asksWhichSystem = regexp.MustCompile(`/etc/(os|system)-release|(command -v|which|type) +(nodeadm|dnf|amazon-linux-extras)|/etc/kubernetes/kubelet/config\.json`)

// printedLines match the commands that only print, and so may name a path without using it.
var printedLines = regexp.MustCompile("(?m)^[ \t]*(?:echo|printf|logger) [^|>;&(`\n]*$")

func checkPaths(content string) []Problem {
	const moveTo = "Remove the step, and put its settings in a NodeConfig, under "
	code := printedLines.ReplaceAllString(withoutComments(content), "")
	if asksWhichSystem.MatchString(code) {
		return nil
	}
	var problems []Problem
	for _, path := range []Problem{
		{Flaw: AL2Path, Name: bootstrapScript, Expected: moveTo + "spec.kubelet.flags."},
		{Flaw: AL2Path, Name: "/etc/kubernetes/kubelet/kubelet-config.json", Expected: moveTo + "spec.kubelet.config."},
		{Flaw: AL2Path, Name: "/etc/eks/containerd/containerd-config.toml", Expected: moveTo + "spec.containerd.config."},
		{Flaw: AL2Path, Name: "amazon-linux-extras", Expected: "Install the package with dnf."},
	} {
		if strings.Contains(code, path.Name) && !testsFor(code, path.Name) {
			problems = append(problems, path)
		}
	}
	return problems
}

var fileTest = regexp.MustCompile(`(?:\[|\btest) +(?:! +)?-[efrsx] +["']?([^\s"';\]]+)`)

// testsFor reports whether the script may look for the file before it uses it.
func testsFor(code, path string) bool {
	return slices.ContainsFunc(fileTest.FindAllStringSubmatch(code, -1), func(match []string) bool {
		return match[1] == path || strings.HasPrefix(match[1], "$")
	})
}
