package validate

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var requirementConflict = Rule{
	Name: "requirement-conflict", Severity: finding.Error, Kinds: allKinds,
	Summary: "Entries on one key, or a template label and an entry, leave no value.",
	Karpenter: "Entries on a key are intersected, and an empty result is read as DoesNotExist. The object stays Ready. " +
		"Depending on the key, it then launches nothing, launches nodes without the label, or replaces its nodes without end.",
	Example: example("]}\n      - {key: karpenter.sh/capacity-type, operator: In, values: [", ", ",
		examplePool(entry(provider.CapacityType, "In", "spot"), entry(provider.CapacityType, "In", "on-demand"))),
	run: func(p *pass) {
		for i := range p.Object.Requirements {
			c := &p.Object.Requirements[i]
			label, _ := p.provider.Label(c.Key)
			switch {
			case c.Set.IsEmpty():
				p.reportConflict(c, requirement.Conflict(c.Entries))
			case label.Closed && c.Set.Excluded() != nil && !label.Optional && !slices.ContainsFunc(label.Values, c.Set.Has) && !p.mayAddCapacityTypes():
				p.report(fault{
					severity: finding.Error, field: last(c).Field, subject: c.Key,
					message: fmt.Sprintf("%s %s excludes every value that this label has, so %s.", c.Key, c.Set, p.neverWorks()),
					remedy:  "Leave at least one of " + text.And(label.Values) + ".",
				})
			case label.Optional && c.Set.MatchesAbsent() && !c.Set.MayBeAbsent():
				p.report(fault{
					severity: finding.Note, field: last(c).Field, subject: c.Key,
					message: fmt.Sprintf("beside NotIn, Karpenter forgets that %s must exist, so nodes without the label match too.", c.Key),
					remedy:  "To leave those out, list the values with In.",
				})
			}
		}
	},
}

func (p *pass) reportConflict(c *requirement.Constraint, conflict []requirement.Entry) {
	culprit, others := conflict[len(conflict)-1], conflict[:len(conflict)-1]
	f := fault{severity: finding.Error, field: culprit.Field, subject: c.Key, remedy: conflictRemedy(conflict)}
	var named []string
	for _, other := range others {
		written := other.Condition()
		if other.Key != culprit.Key {
			written = "its alias " + other.String()
		}
		named = append(named, written+" at "+short(other.Field))
		f.related = append(f.related, p.Object.At(other.Field))
	}
	subject := culprit.String()
	if culprit.IsLabel {
		subject = "the template label " + subject
	}
	switch len(others) {
	case 0:
		f.message = subject + " matches no value"
	case 1:
		f.message = subject + " excludes " + named[0]
	default:
		f.message = subject + " leaves no value together with " + text.And(named)
	}
	f.message += ", so " + p.conflictConsequence(c) + "."
	p.report(f)
}

func (p *pass) conflictConsequence(c *requirement.Constraint) string {
	label, _ := p.provider.Label(c.Key)
	readAsAbsent := p.provider.IsCustom(c.Key) || label.Optional
	_, _, drawsAnyway := c.Set.Bounds()
	switch {
	case !readAsAbsent || p.Object.Kind == model.NodeClaim:
		return p.neverWorks()
	case p.Object.Overlay != nil && drawsAnyway:
		return "this overlay cannot select the nodes that it names"
	case p.Object.Overlay != nil:
		return "Karpenter reads it as DoesNotExist and applies this overlay to nodes without the label"
	case !label.Optional && (drawsAnyway || c.Label() != nil):
		return "every node is born drifted and is replaced without end"
	}
	return "Karpenter reads it as DoesNotExist and launches only nodes without the label"
}

func conflictRemedy(conflict []requirement.Entry) string {
	all := func(holds func(requirement.Entry) bool) bool {
		return !slices.ContainsFunc(conflict, func(e requirement.Entry) bool { return !holds(e) })
	}
	switch {
	case len(conflict) == 1:
		return "Use a bound that some whole number of 0 or more meets."
	case conflict[len(conflict)-1].IsLabel:
		return "Change the label, or let the requirement allow its value."
	case all(func(e requirement.Entry) bool { return e.Operator == requirement.In }):
		return "For either, list " + text.Plural(len(conflict)-1, "both", "all") + " values in one entry."
	case all(func(e requirement.Entry) bool { return e.Operator.IsBound() }):
		return "Widen the range: Gt and Lt leave out the number that they name."
	}
	return "Remove or widen one of these entries."
}
