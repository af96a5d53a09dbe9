package rule

import (
	"cmp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Reporter holds what the rules have said of one object, workload or world.
type Reporter struct {
	Faults  []Fault
	Skipped []finding.Skip

	running *Rule
}

// Report adds a fault of the running rule.
func (r *Reporter) Report(f Fault) {
	if f.Subject == (Subject{}) {
		f.Subject = OnField(f.Field)
	}
	f.Rule = cmp.Or(f.Rule, r.running)
	f.Severity = cmp.Or(f.Severity, f.Rule.Severity)
	r.Faults = append(r.Faults, f)
}

// Skip records that the running rule lacks its input.
func (r *Reporter) Skip(reason string) { r.Skipped = append(r.Skipped, r.running.Skip(reason)) }

// CannotTell is Skip where the user has nothing more to give.
func (r *Reporter) CannotTell(reason string) {
	r.Skipped = append(r.Skipped, finding.Skip{Rule: r.running.Name, Reason: reason, IsUnavoidable: true})
}

// Reported counts the faults of the running rule.
func (r *Reporter) Reported() int {
	count := 0
	for i := len(r.Faults) - 1; i >= 0 && r.Faults[i].Rule == r.running; i-- {
		count++
	}
	return count
}

// Faulted reports whether an earlier rule found an error on the subject.
func (r *Reporter) Faulted(subject Subject) bool {
	return slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Subject == subject && f.Severity == finding.Error })
}

// WorkloadPass is one workload's run through the rules.
type WorkloadPass struct {
	Reporter
	World     *model.World
	Scheduler *scheduling.Scheduler
	// Cluster is nil where the nodes were not read.
	Cluster *disruption.Cluster
	// Variants are the workload's sets of like pods. There is at least one.
	Variants []*model.Workload
	// Change is nil unless the workload is judged as part of one.
	Change *Change

	taken []*model.Workload
}

// Run runs the rules on workloads, in order.
func (p *WorkloadPass) Run(rules []*Rule) {
	for _, r := range rules {
		if r.OnWorkload != nil && (p.Change == nil || !p.Change.blamed[blame{r, p.Variants[0].WorkloadRef}]) {
			p.running = r
			r.OnWorkload(p)
		}
	}
}

// Take returns the variants of which something holds, and which no earlier rule has taken. So each gets one cause.
func (p *WorkloadPass) Take(holds func(*model.Workload) bool) []*model.Workload {
	first := len(p.taken)
	for _, w := range p.Variants {
		if !slices.Contains(p.taken, w) && holds(w) {
			p.taken = append(p.taken, w)
		}
	}
	return p.taken[first:len(p.taken):len(p.taken)]
}

// WorldPass is the run through the rules that are about no one object.
type WorldPass struct {
	Reporter
	// Before is nil unless the World is the result of a change.
	Before, World *model.World
	Occasion      Occasion
	Scheduler     *scheduling.Scheduler
	// Cluster is nil where the nodes were not read.
	Cluster *disruption.Cluster
}

// Run runs the rules on a whole world, in order.
func (p *WorldPass) Run(rules []*Rule) {
	for _, r := range rules {
		if r.OnWorld != nil && (r.Stage == MoveOrWorld || (r.Stage == Move) == (p.Occasion == BeforeMove)) {
			p.running = r
			r.OnWorld(p)
		}
	}
}
