package preflight

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/moves"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// returningEntries lists what was stripped from the object and the target allows. The manifest in Git still has it.
func (r *run) returningEntries(o *model.Object, move ends) []finding.Finding {
	installed := r.installedSchema(move)
	var findings []finding.Finding
	for _, entry := range mutate.Removed(o) {
		// What the installed CRD allows too is stripped for a target release, and a move does not change that.
		wasAllowed := installed != nil && allows(installed, o, entry)
		if !wasAllowed && allows(move.to.Schema, o, entry) {
			findings = append(findings, returning(o, entry, move.to))
		}
	}
	return findings
}

// installedSchema returns nil where nothing tells what the cluster's CRDs accept.
func (r *run) installedSchema(move ends) *release.Schema {
	given := r.givenSchema()
	if given == nil && move.from != nil {
		return move.from.Schema
	}
	return given
}

func allows(schema *release.Schema, o *model.Object, entry requirement.Entry) bool {
	allowlist := schema.Kind(o.Group(), o.Kind).Allowlist(o.APIVersion)
	if entry.IsLabel {
		return allowlist.AllowsLabel(entry.Key)
	}
	return allowlist.AllowsKey(entry.Key)
}

func returning(o *model.Object, entry requirement.Entry, to *side) finding.Finding {
	at := o.At(annotationField(model.StrippedAnnotation))
	if entry.IsLabel {
		message := fmt.Sprintf("the template label %s was stripped and %s allows it, so the unchanged manifest would bring it back and replace every node of this pool.", entry.Key, to.name)
		return moves.Stripped.Finding(at, message, keptStripped)
	}
	if o.Pool != nil && mutate.ReturnReplacesNodes(entry) {
		message := fmt.Sprintf("%s was stripped and %s allows it, so the unchanged manifest would bring it back and replace the nodes that lack the label.", entry, to.name)
		return moves.Stripped.Finding(at, message, keptStripped)
	}
	message := fmt.Sprintf("%s was stripped and %s allows it, so the unchanged manifest brings it back, and this %s then follows it.", entry, to.name, kinds.Noun(o))
	return moves.Stripped.Finding(at, message, "If you no longer want it, remove it from the manifest before the move.")
}

const keptStripped = "Take it out of the manifest before the move. The webhook keeps it stripped, but only while it is up, does more than warn, and " + model.StripAnnotation + " is not off."
