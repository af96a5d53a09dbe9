package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// rollEnd is what keeps some of a roll's nodes, or what the roll does to protected pods.
type rollEnd struct {
	// holds and kills are clauses.
	holds, kills   []string
	heldPools      []string
	remedy         string
	namesWorkloads bool
}

// endOfRoll goes by the earlier pools, since nodes keep the annotations and the grace period with which they were launched.
func endOfRoll(p *rule.Pass, pools ...*model.Object) (end rollEnd) {
	if p.Change == nil {
		return end
	}
	for _, now := range pools {
		pool := p.Change.Before.Pool(now.Name)
		if pool == nil {
			continue
		}
		hold := func(clause string) {
			end.holds, end.heldPools = append(end.holds, clause), append(end.heldPools, pool.Name)
		}
		if held := disruption.HoldsRoll(now, p.Facts); held != nil {
			hold(held.Cause)
			end.remedy = held.Remedy
			continue
		}
		if pool.Pool.TemplateAnnotations[disruption.DoNotDisrupt] == "true" {
			hold("every node of " + pool.At("").Object() + " carries " + disruption.DoNotDisrupt + " from its template")
			continue
		}
		grace := disruption.GracePeriod(pool)
		for w, protection := range protectedOn(p, pool) {
			end.namesWorkloads = true
			if grace == "" {
				hold(w.String() + " is protected by " + protection)
			} else {
				end.kills = append(end.kills, "those of "+w.String()+" within "+grace)
			}
		}
	}
	slices.Sort(end.holds)
	slices.Sort(end.kills)
	end.holds, end.kills = slices.Compact(end.holds), slices.Compact(end.kills)
	return end
}

// protectedOn returns the workloads that run on a pool's nodes, or in files those that may, and that are never evicted.
func protectedOn(p *rule.Pass, pool *model.Object) map[model.WorkloadRef]string {
	workloads := p.Change.Workloads()
	protected := map[model.WorkloadRef]string{}
	var scheduler *scheduling.Scheduler
	for _, w := range slices.Concat(workloads.All(), workloads.DaemonSets()) {
		isDaemon := w.Kind == model.DaemonSetKind
		if p.Change.InCluster() && !isDaemon && w.PodsOn(pool.Name) == 0 {
			continue
		}
		protection := disruption.Protection(workloads, w)
		if protection == "" || w.Replicas == 0 {
			continue
		}
		if scheduler == nil {
			scheduler = p.Change.Scheduler(p.Change.Before)
		}
		fit := scheduler.FitExisting
		if isDaemon {
			fit = scheduler.Runs
		}
		if w.PodsOn(pool.Name) > 0 || fit(w, pool).Verdict != scheduling.No {
			protected[w.WorkloadRef] = protection
		}
	}
	return protected
}

// addTo tells the end of the roll after its cause.
func (end rollEnd) addTo(f *rule.Fault) {
	f.NamesWorkloads = end.namesWorkloads
	tail := &f.Cause
	if f.Consequence.Text != "" {
		tail = &f.Consequence.Text
	}
	if end.holds != nil {
		*tail += ". But the roll does not finish: a node stays for as long as " + firstClauses(end.holds, ", or ")
		f.Remedy = cmp.Or(end.remedy, "Lift that protection for the roll.")
	}
	if end.kills != nil {
		*tail += ". The terminationGracePeriod kills protected pods once their node's drain begins: " + firstClauses(end.kills, ", and ")
	}
}

func impactsOfRoll(replaced finding.Impact, isHeld bool) []finding.Impact {
	if isHeld {
		return []finding.Impact{replaced, {Kind: finding.Holds, Pool: replaced.Pool}}
	}
	return []finding.Impact{replaced}
}

func firstClauses(clauses []string, joint string) string {
	const shown = 3
	joined := strings.Join(clauses[:min(len(clauses), shown)], joint)
	if len(clauses) > shown {
		joined += fmt.Sprintf(" (and %d more)", len(clauses)-shown)
	}
	return joined
}
