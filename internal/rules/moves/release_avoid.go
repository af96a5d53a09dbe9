package moves

import (
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// ReleaseAvoid runs on a move.
var ReleaseAvoid = &rule.Rule{
	Name: "release-avoid", Severity: finding.Warning,
	Summary:   "Upstream warns against the target release.",
	Karpenter: "The release has a known regression, which a neighbouring patch release does not.",
	Example:   example.Rerunning("preflight --from aws/1.8.3 --to aws/1.8.4", "preflight --from aws/1.8.3 --to aws/1.8.5", example.Pool()),
	Stage:     rule.Move,
	OnWorld: onWholeMove(func(p *rule.WorldPass, move Move) {
		to := move.To
		switch {
		case !to.IsKnown():
			p.Skip(onlyCRDsKnown(to))
		case to.Behaviour.Avoid != "":
			later := release.Spans(to.ID.Provider, func(other release.Release) bool {
				return other.ID.Minor == to.ID.Minor && other.ID.Compare(to.ID) > 0 && other.Behaviour.Avoid == ""
			})
			p.Report(rule.Fault{Cause: to.Name + " should be avoided: " + to.Behaviour.Avoid, Remedy: "Choose a later one instead: " + later + "."})
		}
	}),
}
