package explain

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// shownWorkloads caps each list in the text, since a general pool fits most of a cluster. The JSON has them all.
const shownWorkloads = 20

// servedWorkload is a workload that a pool fits, or may.
type servedWorkload struct {
	workloadName
	Verdict string `json:"verdict"`
	// Only is true where no other pool may fit the workload.
	Only bool `json:"only"`
	// Pods counts those on the pool's nodes now.
	Pods int `json:"pods,omitempty"`
}

// servedBy leaves out how full the pools are now, which says nothing of whom they serve. It returns nil where the input
// has no workloads.
func (e *Explainer) servedBy(pool *model.Object) []servedWorkload {
	if len(e.World.Workloads().All()) == 0 {
		return nil
	}
	in := e.scheduling()
	in.IgnoreUsage = true
	scheduler := scheduling.New(in)
	served := []servedWorkload{}
	for _, w := range e.World.Workloads().All() {
		verdict := scheduler.Gives(w, pool)
		if verdict == scheduling.No {
			continue
		}
		hasOther := slices.ContainsFunc(scheduler.Pools(), func(other *model.Object) bool {
			return other != pool && scheduler.Gives(w, other) != scheduling.No
		})
		name := nameWorkload(w)
		if len(served) == 0 || served[len(served)-1].workloadName != name {
			served = append(served, servedWorkload{workloadName: name, Verdict: verdict.String()})
		}
		entry := &served[len(served)-1]
		entry.Only = entry.Only || !hasOther
		entry.Pods += w.PodsOn(pool.Name)
	}
	return served
}

func writeServed(p *page, served []servedWorkload) {
	if served == nil {
		return
	}
	var only, shared [][]string
	for _, w := range served {
		if w.Only {
			only = append(only, w.row())
		} else {
			shared = append(shared, w.row())
		}
	}
	p.section("Workloads that only this pool serves", shorten(only))
	p.section("Workloads that other pools serve too", shorten(shared))
}

func (w servedWorkload) row() []string {
	row := []string{w.String()}
	if w.Pods > 0 {
		row = append(row, text.Count(w.Pods, "pod")+" on its nodes")
	}
	if w.Verdict == scheduling.Unknown.String() {
		row = append(row, "may fit")
	}
	return row
}

func shorten(rows [][]string) [][]string {
	if len(rows) <= shownWorkloads {
		return rows
	}
	return append(rows[:shownWorkloads], []string{fmt.Sprintf("and %d more (-o json lists them all)", len(rows)-shownWorkloads)})
}
