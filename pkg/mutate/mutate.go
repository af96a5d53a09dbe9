// Package mutate strips what an older CRD does not allow. It is pure: an object and allowlists in, a JSON patch and findings out.
package mutate

import (
	"cmp"
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/rules/moves"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Input is one write. Only Object is required.
type Input struct {
	Object *model.Object
	// Stored is the version that Object replaces.
	Stored *model.Object
	// Installed is the cluster's CRDs, and Target a release that the cluster must be able to move to.
	Installed *release.Schema
	Target    *release.Release
	// Mode applies unless the object's annotation names another.
	Mode Mode
	// Pool is a claim's pool, and ByKarpenter whether Karpenter made the claim.
	Pool        *model.Object
	ByKarpenter bool
	// Catalog holds the instance types that stand-ins list. The default is the built-in one.
	Catalog *catalog.Catalog
	// Claims are the metadata of the stored pool's claims, or nil if they were not read.
	Claims []*model.Object
	// WarnOnly changes no user's object, and says what would change. Karpenter's claims get the lossless changes.
	WarnOnly bool
	// IsProposal words the changes so that they hold whether they are written or not.
	IsProposal bool
	// KeepsLabels is for a pool whose stored version is not known. Its template labels then go only in the mode All.
	KeepsLabels bool
}

// Change is one entry that is removed or rewritten.
type Change struct {
	Entry requirement.Entry
	// Operator and Values replace the entry's. Without an Operator, the entry is removed.
	Operator requirement.Operator
	Values   []string
	// StandIn is the requirement that takes the place of a removed entry, or nil.
	StandIn *requirement.Entry

	// sharesStandIn is true where an earlier Change writes the StandIn.
	sharesStandIn bool
}

func (c Change) condition() string {
	return requirement.Entry{Operator: c.Operator, Values: c.Values}.Condition()
}

// Result is what to change, and what to say. An error among the Findings is something that the installed CRD will refuse.
type Result struct {
	Changes  []Change
	Patch    []Operation
	Findings []finding.Finding
}

// Plan works out the changes to an object. Applying them and planning again changes nothing.
func Plan(in Input) Result {
	o := in.Object
	if o.Kind == model.NodeClaim && in.Stored != nil {
		return Result{} // a claim's spec is immutable
	}
	p := planner{Input: in, installed: in.Installed.Kind(model.Group, o.Kind).Allowlist(o.APIVersion)}
	if in.Target != nil {
		p.target = in.Target.Schema.Kind(model.Group, o.Kind).Allowlist(o.APIVersion)
	}
	var own Mode
	if name, annotated := o.Annotations[model.StripAnnotation]; annotated {
		own, _ = ParseMode(name) // the rule annotation-invalid reports a wrong one
	}
	p.Mode = cmp.Or(own, in.Mode, Standard)
	if in.WarnOnly && in.ByKarpenter && p.Mode != Off {
		p.Mode = Lossless
	}
	if in.Catalog == nil {
		p.Catalog = catalog.BuiltIn()
	}
	p.planAll()
	if len(p.result.Changes) > 0 && len(recordOf(o, p.result.Changes)) > maxRecord {
		// What cannot be recorded is not stripped.
		p.Mode = Off
		p.planAll()
	}
	if p.onlyTells() {
		p.result.Changes = nil
	} else {
		p.result.Patch = patch(o, in.Stored, p.result.Changes)
	}
	finding.Sort(p.result.Findings)
	return p.result
}

type planner struct {
	Input
	installed, target release.Allowlist
	result            Result
}

// refuser is the schema that does not allow something.
type refuser int

const (
	byNeither refuser = iota
	byInstalled
	byTarget
)

func (p *planner) refuserOf(allows func(release.Allowlist) bool) refuser {
	switch {
	case !allows(p.installed):
		return byInstalled
	case !allows(p.target):
		return byTarget
	}
	return byNeither
}

func (p *planner) name(by refuser) string {
	if by == byInstalled {
		return "the installed " + p.Object.Kind + " CRD"
	}
	return moves.TargetName(p.Target)
}

func (p *planner) onlyTells() bool { return p.WarnOnly && !p.ByKarpenter }

func (p *planner) tense() string {
	if p.onlyTells() {
		return "would be"
	}
	if p.IsProposal {
		return "is"
	}
	return "was"
}

func (p *planner) planAll() {
	p.result = Result{}
	for _, entry := range p.Object.Entries {
		p.plan(entry)
	}
}

func (p *planner) plan(entry requirement.Entry) {
	ofKey := p.refuserOf(func(list release.Allowlist) bool {
		if entry.IsLabel {
			return list.AllowsLabel(entry.Key)
		}
		return list.AllowsKey(entry.Key)
	})
	var isRemoved bool
	if ofKey == byNeither {
		isRemoved = p.keepStripped(entry)
	} else {
		isRemoved = p.planKey(entry, ofKey)
	}
	if isRemoved || entry.Operator != requirement.Gte && entry.Operator != requirement.Lte {
		return
	}
	ofOperator := p.refuserOf(func(list release.Allowlist) bool { return list.AllowsOperator(string(entry.Operator)) })
	if ofOperator != byNeither {
		p.planBound(entry, ofOperator)
	}
}

func (p *planner) change(change Change, message, remedy string) {
	if p.onlyTells() {
		remedy = "Nothing was changed, since Plumbline only warns. " + remedy
	}
	p.result.Changes = append(p.result.Changes, change)
	p.result.Findings = append(p.result.Findings, moves.Stripped.Finding(p.Object.At(change.Entry.Field), message, remedy))
}

// keep reports what stays although it is not allowed. What the stored object has already is left for the API server to judge.
func (p *planner) keep(entry requirement.Entry, broken *rule.Rule, what string, by refuser, remedy string) {
	f := broken.Finding(p.Object.At(entry.Field), p.name(by)+" does not allow "+what+".", remedy)
	switch {
	case by == byTarget:
		f = moves.Refusal{Object: p.Object, Field: entry.Field, Problem: what + " is not allowed", Target: p.name(by), Remedy: remedy}.Finding()
	case p.isStored(entry):
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("%s does not allow %s, so the API server may refuse edits.", p.name(by), what)
	}
	p.result.Findings = append(p.result.Findings, f)
}
