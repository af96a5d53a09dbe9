package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
)

var annotationInvalid = Rule{
	Name: "annotation-invalid", Severity: finding.Warning, Kinds: allKinds,
	Summary:   "plumbline/ignore names no rule, or plumbline/strip no mode.",
	Karpenter: "Karpenter does not read these annotations. Plumbline passes over the word that it does not know.",
	Example:   example("everything", "all", strings.Replace(examplePool(), "name: web", "name: web, annotations: {plumbline/strip: everything}", 1)),
	run: func(p *pass) {
		warn := func(annotation, message, remedy string) {
			p.report(fault{severity: finding.Warning, field: "metadata.annotations[" + annotation + "]", message: message, remedy: remedy})
		}
		for _, name := range p.Object.IgnoredRules() {
			if !slices.Contains(p.ruleNames, name) {
				warn(model.IgnoreAnnotation, fmt.Sprintf("there is no rule %s, so nothing is silenced.", text.Quote(name)), "See plumbline rules."+text.DidYouMean(name, p.ruleNames))
				break
			}
		}
		if mode, set := p.Object.Annotations[model.StripAnnotation]; set {
			if _, err := mutate.ParseMode(mode); err != nil {
				warn(model.StripAnnotation, text.Quote(mode)+" is not a stripping mode, so the configured mode applies.", "Use off, lossless, standard or all.")
			}
		}
	},
}
