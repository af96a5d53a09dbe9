package impact

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/drift"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func (a *analysis) fate(s Stranded) disruption.Fate {
	if a.InCluster() && s.Workload.PodsOnPools() == 0 {
		return disruption.Fate{Outcome: disruption.NotRunning}
	}
	host := a.hostOf(s)
	if host == nil {
		return disruption.Fate{Outcome: disruption.RunsOn}
	}
	edit := disruption.Edit{Before: host, After: a.After().Pool(host.Name), Orphans: a.Orphans, Release: a.After().Release(host.Provider)}
	if _, isKnown := a.drifting[host]; !isKnown {
		a.drifting[host] = edit.After != nil && a.drifts(host, edit.After)
	}
	edit.Drifts = a.drifting[host]
	return edit.FateOf(a.Workloads(), s.Workload)
}

// hostOf returns the pool that the pods run on, which need not be the one that fitted them: in a migration, they are
// still on a pool that has been tainted. It returns nil where that pool is gone already.
func (a *analysis) hostOf(s Stranded) *model.Object {
	if !a.InCluster() || s.Workload.PodsOn(s.Pool.Name) > 0 {
		return s.Pool
	}
	for _, pool := range a.Before.Pools() {
		if s.Workload.PodsOn(pool.Name) > 0 {
			return pool
		}
	}
	return nil
}

func (a *analysis) drifts(before, after *model.Object) bool {
	if drift.Compare(before, after) != nil {
		return true
	}
	stored := a.Before.ClassOf(before)
	edited := a.After().ClassOf(after)
	if stored == nil || edited == nil || stored == edited {
		return false
	}
	changes := cloud.ClassChanges(stored, edited, a.After().Release(edited.Provider).ID)
	return len(changes) > 0 && changes[0].Effect >= classdrift.MayReplace
}
