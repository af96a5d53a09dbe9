package schema

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws/kubelet"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// KubeletInvalid takes over from the CRD in the releases where that accepts any kubelet settings.
var KubeletInvalid = &rule.Rule{
	Name: "kubelet-invalid", Severity: finding.Error, Kinds: rule.Classes,
	Summary: "The controller refuses an EC2NodeClass's kubelet settings. A setting that older releases merely ignore is a warning.",
	Karpenter: "From 1.15 the CRD accepts any map as spec.kubelet. The controller validates it afterwards, " +
		"and a class that fails is not Ready, so its pools launch nothing.",
	Example: example.Replacing("maxPod", "maxPods", example.Class("kubelet: {maxPod: 110}")),
	Run: func(p *rule.Pass) {
		if !p.Release.Has(release.ChecksKubelet) || provider.ForGroup(p.Object.Group()) != p.Release.ID.Provider {
			return
		}
		for _, refusal := range kubelet.Refusals(p.Object) {
			p.Report(kubeletFault(refusal))
		}
		for _, expression := range kubelet.Expressions(p.Object) {
			reportExpression(p, expression)
		}
	},
}

func kubeletFault(refusal kubelet.Refusal) rule.Fault {
	f := rule.Fault{Severity: finding.Error, Field: refusal.Field, Cause: refusal.Problem, Consequence: rule.Effect(kubelet.Consequence), Remedy: refusal.Remedy}
	// Such a class works for all who run an older release and have not said so.
	if refusal.OnceIgnored {
		f.Severity = finding.Warning
		f.Consequence = rule.Effect("from 1.15 " + kubelet.Consequence + "; older releases ignore it")
	}
	return f
}

func reportExpression(p *rule.Pass, expression kubelet.Expression) {
	f := rule.Fault{
		Severity: finding.Note, Field: expression.Field,
		Cause:  text.Quote(expression.Value) + " is read as a CEL expression, which needs the feature gate " + kubelet.ExpressionGate,
		Remedy: "Set " + kubelet.ExpressionGate + "=true in the controller's AWS_FEATURE_GATES, or write a fixed value.",
	}
	switch {
	case expression.IsAccident():
		f.Severity = finding.Warning
		f.Remedy = "Write maxPods without quotes, and a quantity as Kubernetes does: 500m or 1Gi, not 1GB."
	case expression.UnknownVariable() != "":
		f.Severity = finding.Warning
		f.Cause = text.Quote(expression.Value) + " is read as a CEL expression, and there is no variable " + text.Quote(expression.UnknownVariable())
		f.Consequence = rule.Effect(kubelet.Consequence)
		f.Remedy = "Use " + text.Or(kubelet.Variables) + "."
	case controller.IsOn(p.Facts, kubelet.ExpressionGate):
		return
	case controller.IsOff(p.Facts, kubelet.ExpressionGate):
		f.Severity = finding.Warning
		f.Consequence = rule.Effect("while that is off, " + kubelet.Consequence)
	}
	p.Report(f)
}
