package workloads

import (
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

const (
	doNotDisrupt = "karpenter.sh/do-not-disrupt"
	useSuccessor = "Write " + doNotDisrupt + `: "true" instead.`
)

var retiredAnnotation = &rule.Rule{
	Name: "retired-annotation", Severity: finding.Warning, Kinds: []string{rule.AnyWorkload, model.NodePool},
	Summary:   "A pod, or a pool's template, has do-not-evict or do-not-consolidate, and not do-not-disrupt.",
	Karpenter: "Since 1.0 it reads neither, and says nothing. The pods are evicted like any others.",
	Example: example.Replacing("do-not-evict", "do-not-disrupt", example.Class(), example.Pool(),
		example.Deployment(1, `annotations: {karpenter.sh/do-not-evict: "true"}`)),
	Run: func(p *rule.Pass) {
		if key := retiredKey(p.Object.Pool.TemplateAnnotations, p.Release.ID); key != "" {
			p.Report(rule.Fault{
				Severity: finding.Warning, Field: "spec.template.metadata.annotations[" + key + "]",
				Cause: noLongerRead(key), Consequence: rule.Effect("it does not protect the pool's nodes"),
				Remedy: useSuccessor + " That edit replaces the pool's nodes.",
			})
		}
	},
	OnWorkload: checkPodAnnotations,
}

// retiredKey returns an annotation that is meant to protect and no longer does, or "".
func retiredKey(annotations map[string]string, running release.ID) string {
	if _, hasSuccessor := annotations[doNotDisrupt]; hasSuccessor || running.Has(release.ReadsRetiredAnnotations) {
		return ""
	}
	for _, key := range []string{"karpenter.sh/do-not-evict", "karpenter.sh/do-not-consolidate"} {
		if annotations[key] == "true" {
			return key
		}
	}
	return ""
}

func noLongerRead(key string) string { return "Karpenter has not read " + key + " since 1.0" }

func checkPodAnnotations(p *rule.WorkloadPass) {
	var running release.ID
	if pools := p.World.Pools(); len(pools) > 0 {
		running = p.World.Release(pools[0].Provider).ID
	}
	for _, w := range p.Variants {
		if key := retiredKey(w.Pod.Annotations, running); key != "" {
			p.Report(rule.Fault{
				On: w.AtPod("metadata.annotations[" + key + "]"), Cause: noLongerRead(key),
				Consequence: rule.Effect("it evicts these pods like any others"), Remedy: useSuccessor,
			})
			return
		}
	}
}
