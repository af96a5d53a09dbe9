package input

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// AnnotationInvalid reads Plumbline's own annotations.
var AnnotationInvalid = &rule.Rule{
	Name: "annotation-invalid", Severity: finding.Warning, Kinds: append(kinds.Names(), rule.AnyClass),
	Summary:   "plumbline/ignore names no rule, plumbline/strip names no mode, or plumbline/stripped is no longer true.",
	Karpenter: "Karpenter does not read these annotations. Plumbline passes over the word that it does not know.",
	Example:   example.Replacing("everything", "all", example.PoolWith("name: web, annotations: {plumbline/strip: everything}")),
	Run: func(p *rule.Pass) {
		checkIgnoredRules(p)
		checkStripMode(p)
	},
}

func checkIgnoredRules(p *rule.Pass) {
	for _, excuse := range p.Object.Excuses() {
		name := excuse.Rule
		if slices.Contains(p.Settings.RuleNames, name) {
			continue
		}
		p.Report(rule.Fault{
			Severity: finding.Warning, Field: annotationField(model.IgnoreAnnotation),
			Cause:       "there is no rule " + text.Quote(name),
			Consequence: rule.Effect("nothing is silenced"),
			Remedy:      "See plumbline rules." + text.DidYouMean(name, p.Settings.RuleNames),
		})
		return
	}
}

func checkStripMode(p *rule.Pass) {
	mode, isSet := p.Object.Annotations[model.StripAnnotation]
	if !isSet || p.Settings.IsStripMode(mode) {
		return
	}
	p.Report(rule.Fault{
		Severity: finding.Warning, Field: annotationField(model.StripAnnotation),
		Cause:       text.Quote(mode) + " is not a stripping mode",
		Consequence: rule.Effect("the configured mode applies"),
		Remedy:      "Use off, lossless, standard or all.",
	})
}

func annotationField(key string) string { return "metadata.annotations[" + key + "]" }
