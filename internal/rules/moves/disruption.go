package moves

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// disruptionChanges has, for each behaviour, what becomes true on a move that gains it, and on one that loses it.
var disruptionChanges = []struct {
	feature              release.Feature
	gained, lost, remedy string
	bearsOn              func(pool *model.Object) bool
}{
	{
		release.DriftSkipsBlockedPods,
		"terminationGracePeriod kills the protected pods of a drifted node even where they fit nowhere else",
		"a drifted node stays while its protected pods fit nowhere else, despite terminationGracePeriod",
		"Check that each protected workload has a pool.",
		func(pool *model.Object) bool { return disruption.GracePeriod(pool) != "" },
	},
	{
		release.RefusesSeveralBudgets,
		"a node whose pod has several PodDisruptionBudgets is never chosen for drift or consolidation",
		"a node whose pod has several PodDisruptionBudgets is chosen, and its drain hangs",
		"Keep one budget for each pod.",
		func(*model.Object) bool { return true },
	},
	{
		release.HoldsPodsForDurations,
		"a duration in a pod's " + disruption.DoNotDisrupt + " starts to protect it",
		"a duration in a pod's " + disruption.DoNotDisrupt + " protects nothing",
		`Write "true" where a pod must always be protected.`,
		func(*model.Object) bool { return true },
	},
	{
		release.EmptiesByCost,
		"a node counts as empty, and is deleted, if all its pods have a priority of -33554432 or less, or a very low deletion cost",
		"", "Raise such priorities, as of placeholder pods.",
		func(pool *model.Object) bool { return slices.Contains(budget.Reasons(pool.Pool), budget.Empty) },
	},
}

// checkDisruption gives notes, since a move does not read the pods that these turn on.
func checkDisruption(p *rule.WorldPass, move Move) {
	for _, change := range disruptionChanges {
		becomes := ""
		switch {
		case move.gains(change.feature):
			becomes = change.gained
		case move.loses(change.feature):
			becomes = change.lost
		}
		if becomes != "" && slices.ContainsFunc(p.World.Pools(), change.bearsOn) {
			p.Report(rule.Fault{Severity: finding.Note, Subject: rule.OnField(change.remedy), Cause: "under " + move.To.Name + ", " + becomes, Remedy: change.remedy})
		}
	}
}
