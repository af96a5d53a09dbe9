package moves

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/wording"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// TargetRefuses is worded by Refusal, wherever it is found. It is a warning that the policy raises once the move is at hand.
var TargetRefuses = &rule.Rule{
	Name: "target-refuses", Severity: finding.Error, Kinds: append(slices.Clone(rule.OwnKinds), rule.AnyClass),
	Summary: "The target release's CRD refuses the object. It is an error in preflight and fix, and a warning in the webhook.",
	Karpenter: "Stored objects are not checked when a CRD is replaced. Afterwards such a NodeClaim cannot finish terminating before Kubernetes 1.33, " +
		"and such a pool cannot be edited.",
	Example: inclusiveBound.Under("preflight --from aws/1.9.0 --to aws/1.8.6"),
	Blocks:  []rule.Occasion{rule.BeforeMove, rule.InFix},
	Run: func(p *rule.Pass) {
		target := rule.Shared(p, againstTarget)
		isStripped := p.Occasion.IsWrite() || p.Occasion == rule.InFix
		for _, v := range target.violations {
			if v.Code != release.UnknownField && (!isStripped || !isLeftToStripping(v)) {
				refusal := Refusal{Object: p.Object, Field: v.Field, Target: TargetName(target.Release)}
				refusal.Problem, refusal.Remedy = wording.BeforeMove(p.Object, p.Provider, target.Schema, v)
				p.Report(refusal.fault())
			}
		}
	},
	RunOnMove: onMove(checkRefusedByMove),
}

// standingTarget is the release that the world must be able to move to, and what it refuses or prunes in the object.
type standingTarget struct {
	*release.Release
	violations []release.Violation
}

func againstTarget(p *rule.Pass) standingTarget {
	o := p.Object
	target := p.World.Target(o)
	// Another provider's class does not move with the target.
	if target == nil || o.JSON == nil || o.Class != nil && target.Schema.Kind(o.Group(), o.Kind) == nil {
		return standingTarget{}
	}
	isSaid := func(v release.Violation) bool {
		return slices.ContainsFunc(p.Violations, func(own release.Violation) bool { return own.Field == v.Field && own.Code == v.Code })
	}
	return standingTarget{target, slices.DeleteFunc(model.CRDsOf(*target).Violations(o), isSaid)}
}

func checkRefusedByMove(p *rule.Pass, m *objectMove) {
	o := p.Object
	for _, v := range m.after {
		if m.isOld(v) || lacksKind(v) || v.Code == release.UnknownField {
			continue
		}
		refusal := Refusal{Object: o, Field: v.Field, Target: m.To.Name, Consequence: consequenceOf(o, v, p.Facts.Kubernetes)}
		refusal.Problem, refusal.Remedy = wording.Problem(o, v), claimRemedy
		if o.Kind != model.NodeClaim {
			refusal.Problem, refusal.Remedy = wording.BeforeMove(o, m.owner, m.To.Schema, v)
		}
		p.Report(refusal.fault())
	}
}

func consequenceOf(o *model.Object, v release.Violation, kubernetes int) string {
	switch {
	case v.Code == release.NotServed:
		return "this manifest can no longer be applied"
	case o.Kind == model.NodeClaim:
		return consequenceForClaim(kubernetes)
	case o.Class != nil && v.Code == release.NotInEnum && strings.HasSuffix(v.Field, ".alias"):
		return "its CRD refuses the class, and its controller exits on a stored one"
	case v.Code == release.WrongType:
		return "its CRD refuses the " + kinds.Noun(o) + ", and its controller cannot read a stored one"
	case kubernetes == 0:
		return "its CRD refuses a new " + kinds.Noun(o) + " like this, and may refuse edits to a stored one"
	case kubernetes < ratchetsUpdates:
		return fmt.Sprintf("on Kubernetes 1.%d it stays stored, and every edit that leaves this in place is refused", kubernetes)
	}
	return fmt.Sprintf("it cannot be created again, and on Kubernetes 1.%d the stored one takes no other edit to this part", kubernetes)
}

func isLeftToStripping(v release.Violation) bool {
	operator := requirement.Operator(v.Value)
	return v.Code == release.RestrictedKey || operator == requirement.Gte || operator == requirement.Lte
}

// TargetName is what messages call a configured target.
func TargetName(target *release.Release) string { return "the target release " + target.ID.String() }

// Refusal is one thing in an object that a target's CRD refuses.
type Refusal struct {
	Object *model.Object
	Field  string
	// Problem is a clause, which the name of the Target follows.
	Problem, Target string
	// Consequence and Remedy may be empty. Without a Remedy, the target is taken to lack the kind.
	Consequence, Remedy string
}

func (r Refusal) fault() rule.Fault {
	return rule.Fault{
		Severity: finding.Warning, Field: r.Field, Subject: rule.Subject{Topic: rule.TargetField, Name: r.Field},
		Cause:       r.Problem + " in " + r.Target,
		Consequence: rule.Effect(cmp.Or(r.Consequence, "this "+r.Object.Kind+" blocks a move to that release")),
		Remedy:      cmp.Or(r.Remedy, "Delete this "+kinds.Noun(r.Object)+" before downgrading."),
	}
}

// Finding is the Refusal for code that has no Pass.
func (r Refusal) Finding() finding.Finding {
	f := r.fault()
	f.Rule = TargetRefuses
	return f.Finding(r.Object)
}
