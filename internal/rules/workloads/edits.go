package workloads

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// onEdit makes the function that tells, once for a pool, of all the workloads for which its edit brings a fault about.
// faultOf returns the zero Fault for a workload that has none.
func onEdit(concerns func(*model.Workload) bool, faultOf func(*scheduling.Scheduler, *model.Workload, *model.Object) rule.Fault) func(*rule.Pass) {
	return func(p *rule.Pass) {
		if p.Stored == nil || !p.Change.Narrows(p.Object) {
			return
		}
		var first rule.Fault
		var names []string
		for _, w := range p.Change.Workloads().All() {
			if !concerns(w) || p.Change.InCluster() && w.PodsOnPools() == 0 {
				continue
			}
			f := faultOf(p.Change.Scheduler(p.Change.After()), w, p.Object)
			if f.Cause == "" || faultOf(p.Change.Scheduler(p.Change.Before), w, nil).Cause != "" || !p.Blame(w.WorkloadRef) {
				continue
			}
			if names == nil {
				first = f
				first.Cause = "after this change, for " + w.String() + ", " + f.Cause
			}
			names = append(names, w.String())
		}
		if len(names) > 1 {
			first.Remedy += " The same goes for " + text.Some(names[1:]) + "."
		}
		if names != nil {
			first.RestsOn, first.NamesWorkloads = kinds.Pool, true
			p.Report(first)
		}
	}
}
