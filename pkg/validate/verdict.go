package validate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Occasion is why objects are being judged.
type Occasion = rule.Occasion

// The occasions.
const (
	// InFiles is a whole set of objects, in files or in a cluster. Every fault counts.
	InFiles = rule.InFiles
	// InChange is a set of objects beside its earlier state. Only new faults count.
	InChange = rule.InChange
	// OnCreate, OnUpdate and OnDelete are writes to a cluster, where an error refuses.
	OnCreate = rule.OnCreate
	OnUpdate = rule.OnUpdate
	OnDelete = rule.OnDelete
	// BeforeMove is a preflight, where what the target refuses blocks the move.
	BeforeMove = rule.BeforeMove
	// InFix is the rewriting of files for a target, where all that it refuses or prunes is left to do.
	InFix = rule.InFix
)

// OnWrite is OnUpdate if there is a stored object, and otherwise OnCreate.
func OnWrite(stored *model.Object) Occasion {
	if stored != nil {
		return OnUpdate
	}
	return OnCreate
}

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
	// needsTwo is true where the fault rests on another object, and mayBeRename where that one may be about to go.
	needsTwo, mayBeRename bool
	// doubt returns a sentence that says what the fault assumes, or "". It may be nil.
	doubt func() string
	// excuses returns the entries of plumbline/ignore that name it. It may be nil.
	excuses func() []model.Excuse
}

func (s standing) narrowExcuses() []model.Excuse {
	if s.excuses == nil {
		return nil
	}
	return s.excuses()
}

// Judge gives their verdict to findings from outside the engine, such as those of mutate.Plan, and returns those that are
// to be shown. The object is nil for findings about a file or a release.
func (p Policy) Judge(o *model.Object, c Circumstances, findings ...finding.Finding) []finding.Finding {
	var shown []finding.Finding
	for _, f := range findings {
		// What comes as an error is known to be new. The user's settings must not make one of an old fault.
		known := standing{mayBeOld: c.Occasion.HasPast() && f.Severity != finding.Error}
		if o != nil {
			known.doubt = func() string { return o.Source.AssumptionOn(field.Parse(f.Field)) }
		}
		if p.decide(&f, o, c, known) {
			shown = append(shown, f)
		}
	}
	return shown
}

// decide is the one place where a finding gets its severity. It reports whether the finding is to be shown, and places it.
func (p Policy) decide(f *finding.Finding, o *model.Object, c Circumstances, known standing) bool {
	made := cmp.Or(rulesByName()[f.Rule], &rule.Rule{})
	f.Severity = p.severityOf(*f, made, c.Occasion)
	isIgnored := o != nil && o.Annotations[model.IgnoreAnnotation] != "" && (o.Ignores(f.Rule) || isExcused(o, known.narrowExcuses()))
	if f.Severity == Off || isIgnored || known.isOld && (f.Severity == finding.Note || c.Occasion == InChange) {
		return false
	}
	if f.Severity == finding.Error {
		known.needsTwo = known.needsTwo && !made.RefusesEdits
		f.WouldRefuse = p.WarnOnly && c.Occasion.IsWrite() && p.wouldRefuse(*f, o, c, known)
		p.weighError(f, o, c, known)
	}
	if f.WouldRefuse {
		f.Remedy += " Without warnOnly, this write is refused."
	}
	if f.Severity == finding.Error && made.RefusesEdits && c.Occasion.IsWrite() && o != nil {
		f.Remedy += " To go ahead all the same, annotate the pool with " + offered(o, f.Rule, known.narrowExcuses()) + "."
	}
	f.Location = f.Placed()
	f.Related = slices.Clone(f.Related)
	for i := range f.Related {
		f.Related[i] = f.Related[i].Placed()
	}
	return true
}

// severityOf applies the occasion, and then the user's level for the rule.
func (p Policy) severityOf(f finding.Finding, made *rule.Rule, occasion Occasion) finding.Severity {
	severity := f.Severity
	switch {
	case severity == finding.Warning && slices.Contains(made.Blocks, occasion):
		severity = finding.Error
	case severity == finding.Error && slices.Contains(made.Warns, occasion):
		severity = finding.Warning
	}
	severity = cmp.Or(p.Rules[f.Rule], severity)
	if severity == finding.Error && made.NeverRefuses {
		return finding.Warning
	}
	return severity
}

// weighError leaves an error only where it is new, proven, and may count against the object.
func (p Policy) weighError(f *finding.Finding, o *model.Object, c Circumstances, known standing) {
	doubt := c.Doubt
	if known.doubt != nil && !known.isOld {
		doubt = cmp.Or(known.doubt(), doubt)
	}
	switch {
	case known.isOld:
		soften(f, "This fault is not new, so it does not block the write.")
	case doubt != "":
		soften(f, doubt)
	case known.mayBeOld || o != nil && p.spares(o, c, known):
		soften(f, "")
	case known.mayBeRename && c.Occasion == OnCreate:
		soften(f, "If this is a rename, the old one's removal ends the tie.")
	case known.needsTwo && c.Occasion == OnCreate && o != nil:
		f.Remedy += " If the other object changes or goes in the same sync, apply that first, or annotate this one with " + offered(o, f.Rule, known.narrowExcuses()) + "."
	}
}

func (p Policy) wouldRefuse(f finding.Finding, o *model.Object, c Circumstances, known standing) bool {
	p.WarnOnly = false
	p.weighError(&f, o, c, known)
	return f.Severity == finding.Error
}

// spares reports whether even a new and proven fault must not count against the object.
func (p Policy) spares(o *model.Object, c Circumstances, known standing) bool {
	if c.Occasion == InFiles || c.Occasion == InChange {
		return o.PoolOwned
	}
	if !c.Occasion.IsWrite() {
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
