package classes

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/crash"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var classCrashes = &rule.Rule{
	Name: "class-crashes", Severity: finding.Error, Kinds: rule.Classes,
	Summary:   "The CRD admits the class, and the controller panics on it or cannot decode it: a block device mapping without deviceName or ebs, an empty threshold, or a duration without a unit.",
	Karpenter: "It lists the instance types of all pools in one loop, so one such class stops all provisioning and disruption. Only its log shows why.",
	Example:   example.Replacing("{ebs:", "{deviceName: /dev/xvda, ebs:", example.Class("blockDeviceMappings: [{ebs: {volumeSize: 50Gi}}]")),
	Run: func(p *rule.Pass) {
		crashes := cloud.Of(p.Provider).Crashes
		if crashes == nil {
			return
		}
		for _, cause := range crashes(p.Object, p.Release) {
			f := rule.Fault{Field: cause.Field, Cause: cause.Problem, Consequence: rule.NoLaunch(crashConsequences[cause.Reach]), Remedy: cause.Remedy}
			if cause.IsLikely {
				f.Severity, f.Consequence = finding.Warning, rule.NoLaunch("as far as is known every launch with this class fails")
			}
			p.Report(f)
		}
	},
}

var crashConsequences = map[crash.Reach]string{
	crash.Launches: "Karpenter panics at every launch with this class",
	crash.Listing:  "Karpenter panics once a pool uses this class, which stops launches and disruption in every pool",
	crash.Decoding: "Karpenter can read none of its classes, which stops launches in every pool",
}
