package input

import (
	"cmp"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// NotChecked is reported wherever a check could not be finished.
var NotChecked = &rule.Rule{
	Name: "not-checked", Severity: finding.Warning, Harm: finding.Unchecked, Kinds: rule.OwnKinds, NeverRefuses: true,
	Summary:   "An object was not checked in full. This never refuses.",
	Karpenter: "Karpenter gets the object as it was written. The webhook was starting, ran out of time or could not read the cluster, or Plumbline met a bug of its own. The audit checks the object later.",
	Example:   example.Rerunning("apply --before-ready", "apply", example.Class(), example.Pool()),
}

const checkByHand = "Run plumbline check --cluster, and see the webhook's log."

// AdmittedUnchecked is the finding for a write that the webhook let through. The reason is a clause.
func AdmittedUnchecked(at finding.Location, reason string) finding.Finding {
	return NotChecked.Finding(at, "this write was admitted without a full check, since "+reason+".", checkByHand)
}

// NotCompared is the finding for a write that was judged alone, after a live read failed.
func NotCompared(o *model.Object) finding.Finding {
	return NotChecked.Finding(o.At(""), "this "+o.Kind+" was not checked against other objects, since the cluster could not be read.", checkByHand)
}

// MetBug is the finding for an object on which Plumbline panicked.
func MetBug(at finding.Location) finding.Finding {
	return NotChecked.Finding(at, "this "+cmp.Or(at.Kind, "cluster")+" was not checked, since Plumbline met a bug of its own.", "Report the bug, with this object. The other objects were checked.")
}
