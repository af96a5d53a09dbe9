package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const stuck = "stuck"

// roll is how far a pool has come in replacing its drifted nodes.
type roll struct {
	// State is done, moving or stuck.
	State   string `json:"state"`
	Nodes   int    `json:"nodes"`
	Drifted int    `json:"drifted"`
	Going   int    `json:"going"`
	// Blockers counts the drifted nodes that each thing holds.
	Blockers map[string]int `json:"blockers,omitempty"`
}

// rollOf returns nil where the nodes were not read.
func (e *Explainer) rollOf(pool *model.Object) *roll {
	cluster := disruption.New(e.World, e.scheduler)
	if cluster == nil || !cluster.HasNodes() {
		return nil
	}
	r := &roll{State: "done", Nodes: len(cluster.NodesOf(pool.Name)), Blockers: map[string]int{}}
	heldForGood := 0
	for _, n := range cluster.NodesOf(pool.Name) {
		if !n.IsDrifted() {
			continue
		}
		r.Drifted++
		reason := budget.Drifted
		if n.IsDeleting() {
			reason = disruption.Deleting
			r.Going++
		}
		blockers := cluster.Blockers(n, reason)
		for _, blocker := range blockers {
			r.Blockers[blocker.String()]++
		}
		if slices.ContainsFunc(blockers, func(b disruption.Blocker) bool { return b.IsLasting }) {
			heldForGood++
		}
	}
	switch {
	case heldForGood > 0:
		r.State = stuck
	case r.Drifted > 0:
		r.State = "moving"
	}
	return r
}

func (r *roll) write(p *page) {
	if r == nil {
		return
	}
	p.heading(fmt.Sprintf("Roll: %s; of %s, %d drifted and %d of those going", r.State, text.Count(r.Nodes, "node"), r.Drifted, r.Going))
	for _, blocker := range slices.Sorted(maps.Keys(r.Blockers)) {
		p.row(text.Count(r.Blockers[blocker], "node"), blocker)
	}
}

// lifecycle is what ends a pool's nodes.
type lifecycle struct {
	Consolidation string `json:"consolidation"`
	ExpireAfter   string `json:"expireAfter"`
	GracePeriod   string `json:"terminationGracePeriod,omitempty"`
}

func lifecycleOf(pool *model.Object) lifecycle {
	l := lifecycle{
		Consolidation: cmp.Or(pool.Pool.ConsolidationPolicy, "WhenEmptyOrUnderutilized") + ", after " + cmp.Or(pool.Pool.ConsolidateAfter, "0s"),
		ExpireAfter:   cmp.Or(pool.Node.ExpireAfter, "the default"),
		GracePeriod:   disruption.GracePeriod(pool),
	}
	if !slices.Contains(budget.Reasons(pool.Pool), budget.Empty) {
		l.Consolidation = "never"
	}
	return l
}

func (l lifecycle) write(p *page) {
	p.section("How its nodes end", [][]string{
		{"consolidation", l.Consolidation}, {"expireAfter", l.ExpireAfter}, {"terminationGracePeriod", cmp.Or(l.GracePeriod, "none, so a drain waits without end")},
	})
}

// evictionOf says what may take a workload's pods off the nodes of the pool that it runs on, or would.
func (e *Explainer) evictionOf(w *model.Workload, fits []scheduling.Fit) string {
	at := slices.IndexFunc(fits, func(fit scheduling.Fit) bool { return w.PodsOn(fit.Pool.Name) > 0 })
	home, found := scheduling.Chosen(fits)
	if at >= 0 {
		home = fits[at]
	} else if !found {
		return ""
	}
	l := lifecycleOf(home.Pool)
	protection := disruption.Protection(e.World.Workloads(), w)
	switch {
	case protection != "" && l.GracePeriod != "":
		return fmt.Sprintf("In %s its pods are protected by %s, but drift and expiry kill them on the nodes that were launched with its terminationGracePeriod of %s.", home.Pool.Name, protection, l.GracePeriod)
	case protection != "":
		return fmt.Sprintf("In %s Karpenter evicts none of its pods, which are protected by %s.", home.Pool.Name, protection)
	}
	ways := []string{"drift"}
	if slices.Contains(budget.Reasons(home.Pool.Pool), budget.Underutilized) {
		ways = append(ways, "consolidation")
	}
	if l.ExpireAfter != "Never" {
		ways = append(ways, "expiry")
	}
	return fmt.Sprintf("In %s its pods may be evicted for %s.", home.Pool.Name, text.Or(ways))
}
