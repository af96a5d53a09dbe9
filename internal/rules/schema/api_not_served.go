package schema

import (
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/wording"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// APINotServed is the only rule that runs on an object whose kind or version the schema lacks.
var APINotServed = &rule.Rule{
	Name: "api-not-served", Severity: finding.Error,
	Summary:   "The release does not have this kind or API version.",
	Karpenter: "kubectl finds no match for the kind. v1beta1 was removed in 1.1, and NodeOverlay arrived in 1.7.",
	Example:   example.Replacing("karpenter.sh/v1beta1", "karpenter.sh/v1", strings.Replace(example.Pool(), "/v1", "/v1beta1", 1)),
	Run: func(p *rule.Pass) {
		for _, v := range p.Violations {
			if v.Code == release.NotServed {
				p.Report(rule.Fault{
					Severity: finding.Error, Field: v.Field,
					Cause: v.Problem + " in " + p.SchemaName, Consequence: refused, Remedy: withOtherRelease(p, v, servedRemedy(p, v)),
				})
			}
		}
	},
}

// IsNotServed reports whether the violations say that the object's kind or version does not exist.
func IsNotServed(violations []release.Violation) bool {
	return len(violations) > 0 && violations[0].Code == release.NotServed
}

func servedRemedy(p *rule.Pass, v release.Violation) string {
	o := p.Object
	if len(v.Choices) > 0 {
		return conversion(p, o.Group()+"/"+v.Choices[0])
	}
	if home := kinds.ClassGroup(o.Kind); home != "" && home != o.Group() {
		return "Set apiVersion to " + home + "/" + release.Assumed(provider.ForGroup(home)).Schema.Kind(home, o.Kind).StorageVersion + "."
	}
	successor := kinds.Successor(o.Kind)
	if successor != "" {
		return "Convert it to " + successor + ", which replaced it."
	}
	releases := release.Spans(p.Release.ID.Provider, func(r release.Release) bool { return r.Schema.Kind(o.Group(), o.Kind) != nil })
	if releases != "" {
		return "It exists in " + releases + "."
	}
	kind, isOwn := kinds.Get(o.Kind)
	if isOwn {
		return "Set apiVersion to " + kind.Group + "/" + kind.Version + "."
	}
	return "Correct the kind." + text.DidYouMean(o.Kind, kinds.Names())
}

// conversion names what must change, besides the version, for the object to be valid in that version.
func conversion(p *rule.Pass, apiVersion string) string {
	converted := strings.Replace(string(p.Object.JSON), `"`+p.Object.APIVersion+`"`, `"`+apiVersion+`"`, 1)
	steps := []string{"Convert it to " + apiVersion}
	for _, left := range p.Schema.Validate([]byte(converted)) {
		moved := wording.Moved(left.Field)
		switch {
		case moved != "":
			steps = append(steps, moved)
		case left.Code == release.MissingField && len(left.Choices) == 0:
			steps = append(steps, "add "+left.Field)
		case left.Code == release.NotInEnum:
			steps = append(steps, "at "+left.Field+", "+left.Problem)
		}
	}
	return strings.Join(steps, "; ") + "."
}
