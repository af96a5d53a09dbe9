package classes

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

const gpuImageName = "gpu-image"

var gpuImage = &rule.Rule{
	Name: gpuImageName, Severity: finding.Warning, Kinds: poolsClaimsAndClasses,
	Summary:   "A pool names instance types with GPUs, and its class selects one of AWS's standard images by name.",
	Karpenter: "Only an alias picks an image by hardware. Otherwise the newest image serves each architecture, so GPU nodes can start without a driver and never initialize.",
	Example: example.Replacing("standard", "nvidia", example.Pool(example.Entry(example.AWSInstance+"family", "In", "g5")),
		exampleClassOf("name: amazon-eks-node-al2023-x86_64-standard-1.33-v20260701", "amiFamily: AL2023")),
	Run: func(p *rule.Pass) {
		if !isEC2Class(p.Object) || p.Catalog == nil {
			return
		}
		for _, u := range usesOf(p, gpuImageName) {
			checkGPUImage(u)
		}
	},
}

func checkGPUImage(u use) {
	for i, term := range u.class.Class.Images {
		if !aws.IsPlainImage(term) {
			continue
		}
		served := wantedGPUs(u).Intersect(u.Catalog.Select(provider.Arch, requirement.OneOf(aws.ImageArchitecture(term))))
		if served.Empty() {
			continue
		}
		u.report(rule.Fault{
			Field: u.user.NodeField("nodeClassRef.name"), Subject: rule.OnField("spec.amiSelectorTerms"),
			Cause:       fmt.Sprintf("%s can launch %s, and amiSelectorTerms[%d] of %s selects an image without a GPU driver", u.Name(u.user), served.Names()[0], i, u.Name(u.class)),
			Consequence: rule.Effect("GPU nodes can start without one"),
			Remedy:      "Use an alias, which picks the image by hardware, or give the GPU types a class with only the nvidia image.",
		}, fmt.Sprintf("spec.amiSelectorTerms[%d]", i))
		return
	}
}

// wantedGPUs returns the types with GPUs that the pool asks for, and not those that it merely does not exclude.
func wantedGPUs(u use) catalog.Types {
	allowed := u.types()
	maker := u.Provider.Traits().Hardware.GPUMaker
	withGPU := allowed.Intersect(u.Catalog.Select(maker, requirement.OneOf("nvidia")))
	plain := allowed.Intersect(u.Catalog.Select(maker, requirement.Entry{Operator: requirement.DoesNotExist}.Set()))
	for _, key := range []string{provider.InstanceType, u.Provider.Traits().Hardware.Family} {
		if listed, _ := u.user.Requirements.Set(key).Values(); listed != nil {
			return withGPU
		}
	}
	if plain.Empty() {
		return withGPU
	}
	return u.Catalog.None()
}
