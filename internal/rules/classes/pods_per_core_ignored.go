package classes

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var podsPerCoreIgnored = &rule.Rule{
	Name: "pods-per-core-ignored", Severity: finding.Warning, Kinds: rule.Classes,
	Summary:   "podsPerCore is set for Bottlerocket, which has no such setting. From 1.15, Karpenter refuses the class instead.",
	Karpenter: "It drops the setting, and nodes fill to maxPods or to the number of their addresses.",
	Example:   example.Replacing("podsPerCore: 4", "maxPods: 8", exampleClassOf("alias: bottlerocket@v1.50.0", "kubelet: {podsPerCore: 4}")).Under("check --release 1.14.1"),
	Run: func(p *rule.Pass) {
		class := p.Object.Class
		family, _ := aws.FamilyOf(class)
		isSet := class.Kubelet.PodsPerCore != "" && class.Kubelet.PodsPerCore != "0"
		if !isSet || !family.IgnoresPodsPerCore || p.Release.Has(release.ChecksKubelet) {
			return
		}
		p.Report(rule.Fault{
			Severity: finding.Warning, Field: "spec.kubelet.podsPerCore",
			Cause:       "Karpenter ignores podsPerCore on " + familyTitle(class.ImageFamily),
			Consequence: rule.Effect("it does not limit the pods on a node"),
			Remedy:      "Use maxPods instead. From 1.15, Karpenter launches nothing with a class that sets this.",
		})
	},
}
