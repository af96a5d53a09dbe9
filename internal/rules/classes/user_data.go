package classes

import (
	"cmp"
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws/userdata"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

const userDataField = "spec.userData"

var userData = &rule.Rule{
	Name: "user-data", Severity: finding.Error, Kinds: rule.Classes,
	Summary: "An EC2NodeClass's userData does not suit its AMI family. It is an error where Karpenter cannot read it, and a warning where the node " +
		"will not. No message quotes it.",
	Karpenter: "What Karpenter cannot read stops every launch. With the rest, instances launch and never join, or join without the settings.",
	Example:   example.Replacing("userData: >", "userData: |", exampleClassOf("alias: bottlerocket@v1.50.0", "userData: >", "  [settings.kernel]", `  lockdown = "integrity"`)),
	Run: func(p *rule.Pass) {
		if !isEC2Class(p.Object) {
			return
		}
		result := userdata.Check(p.Object, p.Release)
		if result.Unknown {
			p.CannotTell("a placeholder hides part of the userData or its family")
		}
		for _, problem := range result.Problems {
			f, isUnreadable := unreadableUserData(problem)
			if !isUnreadable {
				f = unsuitedUserData(problem, familyTitle(p.Object.Class.ImageFamily))
			}
			f.Field = userDataField
			f.Subject = userDataSubject(problem)
			p.Report(f)
		}
	},
}

// userDataSubject tells problems apart, so that an old one hides no new one. Text that is still not TOML is an old one.
func userDataSubject(problem userdata.Problem) rule.Subject {
	name := fmt.Sprintf("%s/%d", userDataField, problem.Flaw)
	if problem.Flaw != userdata.NotTOML {
		name += "/" + problem.Name
	}
	return rule.OnField(name)
}

// unreadableUserData words the problems that stop Karpenter itself.
func unreadableUserData(problem userdata.Problem) (rule.Fault, bool) {
	f := rule.Fault{Severity: finding.Error, Consequence: rule.NoLaunch("Karpenter cannot make a launch template, and launches no node with this class")}
	switch problem.Flaw {
	case userdata.NotTOML:
		f.Cause = "Bottlerocket's userData must be TOML, and this is not"
		if problem.Line > 0 {
			f.Cause += fmt.Sprintf(" (at its line %d)", problem.Line)
		}
		f.Remedy = "Correct the TOML. In YAML, start it with | rather than >, which joins the lines."
		if problem.Name != "" {
			f.Cause = "Bottlerocket's userData must be TOML, and this is " + problem.Name
			f.Remedy = "Write it as Bottlerocket settings, and move any script to a bootstrap container."
		}
	case userdata.WrongType:
		f.Cause = "userData gives " + problem.Name + " a type that Karpenter does not take"
		f.Remedy = "Write " + problem.Expected + "."
	case userdata.NewerTOML:
		f.Cause = "userData has an inline table that spans lines or ends in a comma, which Karpenter reads only from 1.14"
		f.Remedy = "Write it on one line with no last comma, or as a [table] of its own."
	case userdata.BrokenMIME:
		f.Cause = "userData starts as a MIME archive and is not a valid one"
		f.Remedy = "It needs " + problem.Expected + "."
	case userdata.TooLarge:
		f.Cause = fmt.Sprintf("userData is over the %d KiB that EC2 takes", userdata.Limit>>10)
		f.Remedy = "Shorten it, for instance by having it download the script."
	default:
		return f, false
	}
	return f, true
}

// unsuitedUserData words the problems that show on the instance.
func unsuitedUserData(problem userdata.Problem, family string) rule.Fault {
	f := rule.Fault{Severity: finding.Warning, Consequence: rule.Effect("it never takes effect")}
	neverJoins := rule.Effect("instances launch and never join the cluster")
	switch problem.Flaw {
	case userdata.OutsideSettings:
		f.Cause = "userData has TOML outside the table settings"
		f.Consequence = rule.Effect("Karpenter drops that part")
		f.Remedy = "Start every table's name with settings, as in [settings.kubernetes]."
	case userdata.Dropped:
		f.Cause = "userData sets " + cmp.Or(problem.Name, "a key of settings.kubernetes") + ", which this release of Karpenter does not know"
		f.Consequence = rule.Effect("it drops the setting, and nodes never get it")
		f.Remedy = "Correct or remove it, or set it with apiclient in settings.bootstrap-commands."
	case userdata.Overwritten:
		f.Cause = "userData sets " + problem.Name + ", which Karpenter overwrites"
		f.Remedy = "Put it in " + problem.Expected + "."
	case userdata.NearLimit:
		f.Cause = fmt.Sprintf("userData leaves under 1.4 KiB of EC2's %d KiB for the certificate and settings that Karpenter adds", userdata.Limit>>10)
		f.Consequence = rule.NoLaunch("EC2 is all but sure to refuse the launch template")
		f.Remedy = "Shorten it, for instance by having it download the script."
	case userdata.NoParts:
		f.Cause = "userData is a MIME archive in which the boundary of its Content-Type never occurs"
		f.Consequence = rule.Effect("Karpenter drops all of it")
		f.Remedy = "Start each part with a line that is -- and that boundary."
	case userdata.BrokenNodeConfig:
		f.Cause = "userData has a NodeConfig that nodeadm cannot read"
		f.Consequence = neverJoins
		f.Remedy = "Make it valid YAML with apiVersion node.eks.aws/v1alpha1 and kind NodeConfig, where kubelet.config is a map and kubelet.flags a list of strings."
	case userdata.NodeConfigAsScript:
		f.Cause = "userData looks like a NodeConfig and is not valid YAML"
		f.Consequence = rule.Effect("Karpenter passes it on as a shell script, and its settings are lost")
		f.Remedy = "Correct the YAML. To add a script to a NodeConfig, put both in a MIME archive."
	case userdata.NodeConfigInScriptPart:
		f.Cause = "userData has a NodeConfig in a MIME part of another type"
		f.Consequence = rule.Effect("nodeadm never reads it, and its settings are lost")
		f.Remedy = "Give that part the header Content-Type: application/node.eks.aws."
	case userdata.ScriptAfterNodeConfig:
		f.Cause = "userData has a script after its NodeConfig, and Karpenter passes both to nodeadm as one NodeConfig"
		f.Consequence = rule.Effect("the script never runs")
		f.Remedy = "Put the two in a MIME archive, each as a part of its own."
	case userdata.ScriptAsNodeConfig:
		f.Cause = "userData is no NodeConfig, but it parses as YAML, and Karpenter passes all YAML to nodeadm as a NodeConfig"
		f.Consequence = neverJoins
		f.Remedy = "Put it in a MIME archive, as a part of type text/x-shellscript or text/cloud-config."
	case userdata.OtherFormat:
		f.Cause = fmt.Sprintf("userData holds %s, and the AMI family is %s", problem.Name, family)
		f.Remedy = "Rewrite it for " + family + ", or change the family."
	case userdata.AL2Path:
		f.Cause = fmt.Sprintf("userData uses %s, which works on AL2 and not on AL2023", problem.Name)
		f.Consequence = rule.Effect("that step never takes effect")
		f.Remedy = problem.Expected
	case userdata.NoTaint:
		f.Cause = fmt.Sprintf("userData sets up the kubelet through %s without the taint %s:NoExecute", problem.Name, userdata.UnregisteredTaint)
		f.Consequence = rule.Effect("pods can land on a node before it has its pool's taints, and older releases never register the node")
		f.Remedy = "Add that taint to the kubelet's --register-with-taints, or to the setting of that name."
		if family != customFamily {
			f.Remedy = "Remove the call, since Karpenter adds its own."
		}
	default:
	}
	return f
}
