// Package userdata reads an EC2NodeClass's userData as the AWS provider and the node's image will. That text may hold
// secrets, so none of it leaves this package, and neither does a parser's error, which may quote it.
package userdata

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Flaw is a way in which userData does not suit its family.
type Flaw int

// The flaws for which Karpenter cannot make a launch template.
const (
	NotTOML Flaw = iota + 1
	// WrongType is a setting of the Bottlerocket kubelet. Name is the setting, and Expected its type.
	WrongType
	// NewerTOML is TOML 1.1, in a release that reads 1.0.
	NewerTOML
	BrokenMIME
	TooLarge
)

// The flaws with which an instance is launched.
const (
	// OutsideSettings is TOML that Karpenter drops.
	OutsideSettings Flaw = iota + TooLarge + 1
	// Dropped is a setting of the Bottlerocket kubelet that Karpenter does not know. Name is empty if we do not either.
	Dropped
	// Overwritten is one that Karpenter takes from what Expected names.
	Overwritten
	// NearLimit leaves too little room for what Karpenter adds.
	NearLimit
	// NoParts is a MIME archive in which the boundary never occurs.
	NoParts
	// BrokenNodeConfig is one that nodeadm cannot decode.
	BrokenNodeConfig
	// NodeConfigAsScript is a NodeConfig that is not YAML, which Karpenter passes on as a script.
	NodeConfigAsScript
	// NodeConfigInScriptPart is a NodeConfig in a MIME part of another type.
	NodeConfigInScriptPart
	// ScriptAfterNodeConfig is a script that follows a NodeConfig as a further YAML document.
	ScriptAfterNodeConfig
	// ScriptAsNodeConfig is something else that happens to be YAML, which Karpenter passes on as a NodeConfig.
	ScriptAsNodeConfig
	// OtherFormat is written for another family. Name says what it is.
	OtherFormat
	// AL2Path is a file or a command that AL2023 lacks. Name is its name, and Expected says what to do in its place.
	AL2Path
	// NoTaint starts the kubelet without UnregisteredTaint. Name is what starts it.
	NoTaint
)

func (f Flaw) isOfForm() bool {
	return f == NotTOML || f == BrokenMIME || f == NoParts || f == NodeConfigInScriptPart || f == ScriptAfterNodeConfig
}

// Problem is a flaw in a class's userData. Its strings are this package's own, never the user's.
type Problem struct {
	Flaw           Flaw
	Name, Expected string
	// Line counts from the start of the userData. It is zero where it is not known.
	Line int
}

// Result is what was found in a class's userData.
type Result struct {
	Problems []Problem
	// Unknown is true where a placeholder left something undecided.
	Unknown bool
}

// Limit is the most user data that EC2 takes, in bytes.
const Limit = 16 << 10

func contentOf(class *model.Object) string {
	var wire struct {
		Spec struct {
			UserData string `json:"userData"`
		} `json:"spec"`
	}
	if json.Unmarshal(class.JSON, &wire) != nil {
		return ""
	}
	return wire.Spec.UserData
}

var usesDisks = regexp.MustCompile(`mount|mkfs|/dev/(xvd|sd|nvme|disk)|pvcreate|mdadm|(?i:-disk)`)

// MayUseDisks reports whether the userData may put a volume to use that Karpenter does not count.
func MayUseDisks(class *model.Object) bool {
	content := contentOf(class)
	return usesDisks.MatchString(content) || class.FromManifest() && hasPlaceholder(content)
}

// Check reads the userData of an EC2NodeClass.
func Check(class *model.Object, running release.Release) Result {
	content := contentOf(class)
	if strings.TrimSpace(content) == "" {
		return Result{}
	}
	if class.Class.ImageFamily == "" {
		return Result{Unknown: true}
	}
	problems := check(class, content, running)
	if !class.FromManifest() || !hasPlaceholder(content) {
		return Result{Problems: problems}
	}
	var result Result
	for _, problem := range problems {
		// Whatever is filled in, a path stays in the text, and the text stays in its format.
		switch {
		case problem.Flaw == AL2Path || problem.Flaw == OtherFormat || problem.Flaw == Dropped && problem.Name != "":
			result.Problems = append(result.Problems, problem)
		case problem.Flaw.isOfForm() && !mayChangeForm(content):
			result.Problems = append(result.Problems, problem)
		case problem.Flaw == NotTOML && problem.Name != "":
			result.Problems = append(result.Problems, Problem{Flaw: OtherFormat, Name: problem.Name})
		default:
			result.Unknown = true
		}
	}
	return result
}

func check(class *model.Object, content string, running release.Release) []Problem {
	family := class.Class.ImageFamily
	if family == "bottlerocket" {
		return checkBottlerocket(content, classdrift.Child(classdrift.SpecOf(class), "kubelet"), running)
	}
	var problems []Problem
	switch {
	case family == "al2023":
		problems = checkAL2023(content)
	case family == "al2":
		problems = checkAL2(content)
	case family == "custom":
		problems = checkTaint(content)
	case strings.HasPrefix(family, "windows"):
		problems = checkWindows(content)
	default:
		return nil
	}
	// These families pass the text on, with carriage returns dropped at most.
	return append(checkSize(len(content)-strings.Count(content, "\r"), family != "custom"), problems...)
}

func checkSize(size int, isAddedTo bool) []Problem {
	// The cluster's certificate alone is about this long.
	const leastAdded = 1400
	switch {
	case size > Limit:
		return []Problem{{Flaw: TooLarge}}
	case isAddedTo && size+leastAdded > Limit:
		return []Problem{{Flaw: NearLimit}}
	}
	return nil
}

// The formats that can be told from how the text starts.
const (
	shellScript      = "a shell script"
	bottlerocketTOML = "TOML for Bottlerocket"
	nodeConfig       = "a NodeConfig for AL2023"
	powerShell       = "PowerShell for Windows"
)

var (
	startsAsTOML     = regexp.MustCompile(`\A\s*\[settings[.\]]`)
	nodeConfigKind   = regexp.MustCompile(`(?m)^\s*kind: *["']?NodeConfig\b`)
	commentLines     = regexp.MustCompile(`(?m)^[ \t]*#.*$`)
	startsAsManifest = regexp.MustCompile(`\A\s*(---|apiVersion:|kind:)`)
)

func withoutComments(content string) string { return commentLines.ReplaceAllString(content, "") }

func formatOf(content string) string {
	start := strings.TrimSpace(content)
	code := withoutComments(content)
	switch {
	case startsAsTOML.MatchString(code):
		return bottlerocketTOML
	case startsAsManifest.MatchString(code) && nodeConfigKind.MatchString(code):
		return nodeConfig
	case strings.HasPrefix(start, "#!"):
		return shellScript
	case strings.HasPrefix(start, "<powershell>"):
		return powerShell
	default:
		return ""
	}
}

// checkWindows follows the provider, which puts the text inside its own PowerShell script.
func checkWindows(content string) []Problem {
	format := formatOf(content)
	if format == "" || format == powerShell {
		return nil
	}
	return []Problem{{Flaw: OtherFormat, Name: format}}
}
