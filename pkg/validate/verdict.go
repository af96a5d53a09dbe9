package validate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/rules/changes"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/rules/moves"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Occasion is why objects are being judged.
type Occasion int

// The occasions.
const (
	// InFiles is a whole set of objects, in files or in a cluster. Every fault counts.
	InFiles Occasion = iota
	// InChange is a set of objects beside its earlier state. Only new faults count.
	InChange
	// OnCreate, OnUpdate and OnDelete are writes to a cluster, where an error refuses.
	OnCreate
	OnUpdate
	OnDelete
	// BeforeMove is a preflight, where what the target refuses blocks the move.
	BeforeMove
	// InFix is the rewriting of files for a target, where all that it refuses or prunes is left to do.
	InFix
)

// OnWrite is OnUpdate if there is a stored object, and otherwise OnCreate.
func OnWrite(stored *model.Object) Occasion {
	if stored != nil {
		return OnUpdate
	}
	return OnCreate
}

func (o Occasion) isWrite() bool { return o == OnCreate || o == OnUpdate || o == OnDelete }

func (o Occasion) hasPast() bool { return o == OnUpdate || o == InChange }

// Circumstances are what decides a verdict besides the finding and the Policy.
type Circumstances struct {
	Occasion Occasion
	// User sends the write.
	User string
	// SpecUnchanged is true of an update that leaves the spec as it was.
	SpecUnchanged bool
	// Doubt is a sentence that says why the input is not certain, or "".
	Doubt string
}

// standing is what the engine knows of one finding.
type standing struct {
	// isOld is true where the object had the fault before the change, and mayBeOld where that is not known.
	isOld, mayBeOld bool
	// isUntouched is true where the change leaves the object as it was.
	isUntouched bool
	// needsTwo is true where the fault rests on another object, and mayBeRename where that one may be about to go.
	needsTwo, mayBeRename bool
	doubt                 string
}

// Judge gives their verdict to findings from outside the engine, such as those of mutate.Plan, and returns those that are
// to be shown. The object is nil for findings about a file or a release.
func (p Policy) Judge(o *model.Object, c Circumstances, findings ...finding.Finding) []finding.Finding {
	var shown []finding.Finding
	for _, f := range findings {
		// What comes as an error is known to be new. The user's settings must not make one of an old fault.
		known := standing{mayBeOld: c.Occasion.hasPast() && f.Severity != finding.Error}
		if p.decide(&f, o, c, known) {
			shown = append(shown, f)
		}
	}
	return shown
}

// decide is the one place where a finding gets its severity. It reports whether the finding is to be shown.
func (p Policy) decide(f *finding.Finding, o *model.Object, c Circumstances, known standing) bool {
	if standsInTheWay(*f, c.Occasion) {
		f.Severity = finding.Error
	}
	if input.NoObjects.Made(*f) && (c.Occasion == InChange || c.Occasion == InFix) {
		f.Severity = finding.Warning
	}
	if !p.applySettings(f, o) {
		return false
	}
	if known.isOld && (f.Severity == finding.Note || c.Occasion == InChange && known.isUntouched) {
		return false
	}
	if f.Severity != finding.Error {
		return true
	}
	doubt := cmp.Or(known.doubt, c.Doubt)
	switch {
	case known.isOld:
		soften(f, "This fault is not new, so it does not block the "+c.Occasion.noun()+".")
	case doubt != "":
		soften(f, doubt)
	case known.mayBeOld || o != nil && p.spares(o, c, known):
		soften(f, "")
	case known.mayBeRename && c.Occasion == OnCreate:
		soften(f, "If this is a rename, the old one's removal ends the tie.")
	case known.needsTwo && c.Occasion == OnCreate:
		f.Remedy += fmt.Sprintf(" If the other object changes or goes in the same sync, apply that first, or annotate this one with %s: %s.", model.IgnoreAnnotation, f.Rule)
	case changes.WorkloadStranded.Made(*f) && c.Occasion.isWrite():
		f.Remedy += fmt.Sprintf(" To go ahead all the same, annotate the pool with %s: %s.", model.IgnoreAnnotation, f.Rule)
	}
	return true
}

func (o Occasion) noun() string {
	if o.isWrite() {
		return "write"
	}
	return "change"
}

// standsInTheWay reports whether the finding keeps a move, or a fix for one, from being done.
func standsInTheWay(f finding.Finding, occasion Occasion) bool {
	if moves.TargetRefuses.Made(f) {
		return occasion == BeforeMove || occasion == InFix
	}
	if input.NotRead.Made(f) {
		return occasion == BeforeMove && f.Severity == finding.Warning
	}
	return moves.TargetPrunes.Made(f) && occasion == InFix
}

// applySettings applies the user's level for the rule and the object's annotation, and reports whether the finding is left.
func (p Policy) applySettings(f *finding.Finding, o *model.Object) bool {
	if level, isSet := p.Rules[f.Rule]; isSet {
		f.Severity = level
	}
	isNoFault := changes.NodesReplaced.Made(*f) || moves.Stripped.Made(*f) || input.NotChecked.Made(*f)
	if isNoFault && f.Severity == finding.Error {
		soften(f, "")
	}
	return f.Severity != Off && (o == nil || !o.Ignores(f.Rule))
}

// spares reports whether even a new and proven fault must not count against the object.
func (p Policy) spares(o *model.Object, c Circumstances, known standing) bool {
	if c.Occasion == InFiles || c.Occasion == InChange {
		return o.PoolOwned
	}
	if !c.Occasion.isWrite() {
		return false
	}
	// Two objects that change in one commit pass through a fault of the two. Only a new overlay or claim can wait for the other.
	mayBePassing := known.needsTwo && (c.Occasion != OnCreate || o.Pool != nil || o.Class != nil)
	return mayBePassing || c.SpecUnchanged || !p.MayRefuse(o, c.User)
}

func soften(f *finding.Finding, why string) {
	f.Severity = finding.Warning
	f.Remedy = strings.TrimSpace(f.Remedy + " " + why)
}
