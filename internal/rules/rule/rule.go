// Package rule is what rules are made of: a Rule, the Pass that it reads, and the Faults that it reports.
// Rules report facts. What a fault costs is for the policy in pkg/validate to say.
package rule

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Rule is one kind of finding, with its documentation.
type Rule struct {
	// Name is permanent.
	Name string
	// Severity is the gravest that the rule reports.
	Severity finding.Severity
	Harm     finding.Harm
	// Kinds is nil for a rule that is not about particular kinds.
	Kinds   []string
	Summary string
	// Karpenter says what happens without Plumbline.
	Karpenter string
	Example   example.Example
	// Run judges one object, at its Stage. OnWorkload judges a workload, and OnWorld what is about no one object. A rule
	// about what could not be read or checked has none of them.
	Run        func(*Pass)
	OnWorkload func(*WorkloadPass)
	OnWorld    func(*WorldPass)
	Stage      Stage
	// RunOnMove is for a rule of another Stage that has something to say of a move too.
	RunOnMove func(*Pass)

	// NeverRefuses is true of a rule that tells of an effect, and not of a fault.
	NeverRefuses bool
	// RefusesEdits is true of a rule that the user raises to an error just so that it refuses an edit over other objects.
	RefusesEdits bool
	// Blocks lists the occasions on which its warnings are errors, and Warns those on which its errors are warnings.
	Blocks, Warns []Occasion
}

// Stage is when a rule runs on an object.
type Stage int

// The stages.
const (
	// Object rules find what is wrong with an object as it is.
	Object Stage = iota
	// Edit rules find what is wrong with the step from the stored version.
	Edit
	// Impact rules say what a write does to nodes and pods, and ImpactOrRemoval rules what a deletion does too.
	Impact
	ImpactOrRemoval
	// Move rules run only when the release changes, and MoveOrWorld rules on any other world too.
	Move
	MoveOrWorld
)

// AnyClass stands among a rule's Kinds for every provider's NodeClass.
const AnyClass = "NodeClass"

// AnyWorkload stands there for every kind that has pods.
const AnyWorkload = "Workload"

// The usual values of Kinds.
var (
	OwnKinds         = kinds.Names()
	Pools            = []string{model.NodePool}
	Claims           = []string{model.NodeClaim}
	Overlays         = []string{model.NodeOverlay}
	Classes          = []string{AnyClass}
	PoolsAndClaims   = []string{model.NodePool, model.NodeClaim}
	PoolsAndOverlays = []string{model.NodePool, model.NodeOverlay}
	PoolsAndClasses  = []string{model.NodePool, AnyClass}
)

func (r *Rule) concerns(o *model.Object) bool {
	kind := o.Kind
	if o.Class != nil {
		kind = AnyClass
	}
	return r.Kinds == nil || slices.Contains(r.Kinds, kind)
}

// Finding makes a finding of the rule at its own severity, for code that has no Pass. It must still go through the policy.
func (r *Rule) Finding(at finding.Location, message, remedy string) finding.Finding {
	return finding.Finding{Rule: r.Name, Severity: r.Severity, Location: at, Message: message, Remedy: remedy, Harm: r.Harm}
}

// Skip records that the rule lacked its input.
func (r *Rule) Skip(reason string) finding.Skip { return finding.Skip{Rule: r.Name, Reason: reason} }

// Made reports whether the finding is one of this rule's.
func (r *Rule) Made(f finding.Finding) bool { return f.Rule == r.Name }
