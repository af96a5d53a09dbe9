package userdata

import (
	"regexp"
	"strings"
)

// UnregisteredTaint keeps pods off a node until Karpenter has given it the pool's labels and taints.
const UnregisteredTaint = "karpenter.sh/unregistered"

// command matches the start of a shell command, or of an item in cloud-init's runcmd.
const command = `(?m)(?:^|[;&|])[ \t]*(?:- +)?(?:(?:sudo|exec|bash|sh) +(?:-\w+ +)*)*`

// starters are the ways to start a kubelet that also carry its settings, so that the taint would be among them.
var starters = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{bootstrapScript, regexp.MustCompile(command + regexp.QuoteMeta(bootstrapScript) + `\s`)},
	{"a NodeConfig", nodeConfigKind},
	{"Bottlerocket's settings.kubernetes", regexp.MustCompile(`(?m)^\s*\[settings\.kubernetes\]`)},
	{"Start-EKSBootstrap.ps1", regexp.MustCompile(`Start-EKSBootstrap\.ps1`)},
	{"kubeadm join", regexp.MustCompile(command + `(?:/\S+/)?kubeadm +join\s`)},
	{"the kubelet's flags", regexp.MustCompile(command + `(?:\S*[/=])?kubelet[\s\\]+--(?:[^v]|v=)|\bKUBELET_EXTRA_ARGS=`)},
}

// hasTaint wants the effect too, where the text names one: Karpenter knows the taint by its key and NoExecute.
func hasTaint(code string) bool {
	hasOtherEffect := strings.Contains(code, "NoSchedule") && !strings.Contains(code, "NoExecute")
	return strings.Contains(code, UnregisteredTaint) && !hasOtherEffect
}

func checkTaint(content string) []Problem {
	code := withoutComments(content) + "\n"
	if hasTaint(code) {
		return nil
	}
	for _, starter := range starters {
		if starter.pattern.MatchString(code) {
			return []Problem{{Flaw: NoTaint, Name: starter.name}}
		}
	}
	return nil
}
