package input

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// IgnoreUnused is reported by the engine, which alone knows what each entry has excused.
var IgnoreUnused = &rule.Rule{
	Name: "ignore-unused", Severity: finding.Note, Kinds: append(kinds.Names(), rule.AnyClass),
	Summary:   "An entry of plumbline/ignore excuses nothing any more.",
	Karpenter: "Karpenter does not read the annotation. Left in place, the entry would hide the next such fault.",
	Example: example.Replacing(", annotations: {plumbline/ignore: requirement-conflict}", "", example.Class(),
		example.PoolWith("name: web, annotations: {plumbline/ignore: requirement-conflict}")),
}

// Unused is the fault of an entry that excuses nothing.
func Unused(excuse model.Excuse) rule.Fault {
	return rule.Fault{
		Rule: IgnoreUnused, Severity: finding.Note, Field: annotationField(model.IgnoreAnnotation), Subject: rule.OnField("ignore " + excuse.String()),
		Cause: "the entry " + text.Quote(excuse.String()) + " excuses nothing now", Consequence: rule.Effect("it can only hide a later fault"),
		Remedy: "Remove it, unless it is for a change that is still to come.",
	}
}
