package mutate

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/drift"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// This file deals with what was stripped from the stored pool before. The source still has it, and sends it with every sync.

// earlierRemoval returns the stored pool's record of the removal of an entry on the same key, or nil.
func (p *planner) earlierRemoval(entry requirement.Entry) *recordedItem {
	if p.Stored == nil || p.Stored.Pool == nil || p.Mode == Off || p.isStored(entry) {
		return nil
	}
	var found *recordedItem
	for _, item := range removals(p.Stored) {
		if isOnSameKey(item.entry(), entry) && (found == nil || isSameEntry(item.entry(), entry)) {
			found = &item
		}
	}
	return found
}

// keepStripped removes an entry whose return would replace nodes, and reports whether it did.
func (p *planner) keepStripped(entry requirement.Entry) bool {
	earlier := p.earlierRemoval(entry)
	if earlier == nil || !drift.ReplacesUnlabelled(entry) {
		return false
	}
	how := p.strippingOf(entry)
	// Anyone can write the annotation, and it must not make us remove what no mode would. An edited entry is a new wish.
	if how.needs == never || !p.Mode.includes(how.needs) && !isSameEntry(earlier.entry(), entry) {
		return false
	}
	if p.keepWidened(entry, how) {
		return true
	}
	if !how.hasStandIn() && earlier.StandIn != "" {
		return false // the stand-in is lost, and its removal would widen the pool
	}
	cause := "it was stripped from this pool before, and its return would replace the nodes that lack the label"
	if entry.IsLabel {
		cause = "it was stripped from this pool before, and its return would replace every node"
	}
	p.strip(entry, how, cause, fmt.Sprintf("To bring it back and have the nodes replaced, set the annotation %s: %q on the pool.", model.StripAnnotation, Off))
	return true
}

// keepWidened deals with an entry that was removed with no stand-in. The pool gets one as soon as that replaces no node.
func (p *planner) keepWidened(entry requirement.Entry, how stripping) bool {
	earlier := p.earlierRemoval(entry)
	isWidened := earlier != nil && earlier.StandIn == "" && isSameEntry(earlier.entry(), entry)
	if !isWidened || !how.hasStandIn() || !p.wouldReplaceNodes(how.standIn) {
		return false
	}
	message := fmt.Sprintf("%s %s removed, as it was before, since narrowing the pool now may replace nodes; the pool can launch instance types that the entry excludes.", entry, p.tense())
	remedy := fmt.Sprintf("To narrow it and have those nodes replaced, write a requirement on %s in its place; plumbline fix does that.", how.standIn.Key)
	p.change(Change{Entry: entry}, message, remedy)
	return true
}
