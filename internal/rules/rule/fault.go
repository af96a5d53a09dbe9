package rule

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Fault is what a rule reports: a fact, before any policy.
type Fault struct {
	// Severity is the rule's own by default.
	Severity finding.Severity
	Field    string
	// On takes the place of the object and its Field, for a fault of something else.
	On finding.Location
	// Subject is what the fault is known by. The default is its Field.
	Subject Subject
	// Cause is a clause with no full stop. The message is the Cause, and then ", so" and the Consequence if there is one.
	Cause       string
	Consequence Consequence
	Remedy      string
	Related     []finding.Location
	// Follows lists further subjects whose faults would explain this one.
	Follows []Subject
	// RestsOn is the kind of the other objects, present or missing, that the fault rests on. Others are those that are present.
	RestsOn model.GroupKind
	Others  []*model.Object
	// MayBeRename is true where the other object is this one under another name, and so may be about to go.
	MayBeRename bool

	// NamesWorkloads is true where the message does.
	NamesWorkloads bool
	// Workloads are those that the fault is about, as an Excuse names them. The annotation must name all to excuse it.
	Workloads []string
	// Impacts repeat for summaries what the message says of pools.
	Impacts []finding.Impact
	// Rule is set by Report.
	Rule *Rule
}

// Consequence is what Karpenter does about a fault.
type Consequence struct {
	Text string
	// StopsLaunch is true where the pool then launches no node at all.
	StopsLaunch bool
	// IsRefusal is true where the API server does not take the write.
	IsRefusal bool
}

// Effect is a consequence that leaves the pool able to launch.
func Effect(text string) Consequence { return Consequence{Text: text} }

// NoLaunch is a consequence after which the pool launches nothing.
func NoLaunch(text string) Consequence { return Consequence{Text: text, StopsLaunch: true} }

// Refusal is a consequence after which the object is not stored.
func Refusal(text string) Consequence { return Consequence{Text: text, IsRefusal: true} }

// Message is the cause and the consequence as one sentence.
func (f *Fault) Message() string {
	if f.Consequence.Text == "" {
		return f.Cause + "."
	}
	return f.Cause + ", so " + f.Consequence.Text + "."
}

// Finding places the fault on its object, which is nil for a fault that is On something else.
func (f *Fault) Finding(o *model.Object) finding.Finding {
	found := f.Rule.Finding(f.On, f.Message(), f.Remedy)
	found.Severity, found.Related, found.NamesWorkloads = f.Severity, f.Related, f.NamesWorkloads || f.Workloads != nil
	found.Subject, found.Impacts = fmt.Sprint(f.Subject), f.Impacts
	if o != nil {
		found.Location = o.At(f.Field)
		if f.Consequence.StopsLaunch && o.Overlay == nil {
			found.Harm = max(found.Harm, finding.NoLaunch)
		}
	}
	return found
}

// UsersOf lists the pools that refer to the class.
func UsersOf(class *model.Object, world *model.World) []*model.Object {
	ref := kinds.RefTo(class)
	return slices.DeleteFunc(slices.Clone(world.Pools()), func(pool *model.Object) bool {
		named := pool.Node.ClassRef
		if found := world.ClassOf(pool); found != nil {
			named = kinds.RefTo(found)
		}
		return named != ref
	})
}

// PoolsStoppedBy returns an impact for each pool that a fault of the pass's object keeps from launching.
func (p *Pass) PoolsStoppedBy(f *Fault) (impacts []finding.Impact) {
	if !f.Consequence.StopsLaunch || f.Consequence.IsRefusal { // a refused edit leaves the stored object at work
		return nil
	}
	pools := []*model.Object{p.Object}
	if p.Object.Class != nil {
		pools = f.Others
	}
	if pools == nil {
		pools = UsersOf(p.Object, p.World)
	}
	for _, pool := range pools {
		if pool.Pool != nil {
			impacts = append(impacts, finding.Impact{Kind: finding.Stops, Pool: pool.Name})
		}
	}
	return impacts
}

// Involve records that the fault rests on a field of another object.
func (f *Fault) Involve(other *model.Object, field string) {
	f.RestsOn = kinds.Of(other)
	f.Others = append(f.Others, other)
	f.Related = append(f.Related, other.At(field))
}

// NeedsTwo reports whether the fault rests on another object.
func (f *Fault) NeedsTwo() bool { return f.RestsOn != model.GroupKind{} }

// Excuses returns the narrowest entries of plumbline/ignore that together excuse the fault.
func (f *Fault) Excuses() []model.Excuse {
	names := f.Workloads
	switch {
	case names != nil:
	case f.Others != nil:
		for _, other := range f.Others {
			names = append(names, other.Name)
		}
	case f.Subject.Topic == Label || f.Subject.Topic == ListedValues || f.Subject.Topic == Taint:
		names = []string{f.Subject.Name}
	default:
		names = []string{""}
	}
	excuses := make([]model.Excuse, len(names))
	for i, name := range names {
		excuses[i] = model.Excuse{Rule: f.Rule.Name, What: name}
	}
	return slices.Compact(excuses)
}
