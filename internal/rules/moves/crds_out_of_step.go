package moves

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// CRDsOutOfStep runs on a move, and on a cluster.
var CRDsOutOfStep = &rule.Rule{
	Name: "crds-out-of-step", Severity: finding.Warning,
	Summary:   "The installed CRDs are not those of the running controller.",
	Karpenter: "Helm does not upgrade the CRDs of the karpenter chart. A controller that is newer than its CRDs writes claims that they refuse, and launches nothing.",
	Example: example.Replacing("1.2.1", "1.0.8", example.Controller("1.2.1", "SpotToSpotConsolidation=false"), example.Pool()).
		Under("preflight --crds-of aws/1.0.8 --to aws/1.2.3"),
	Stage: rule.MoveOrWorld,
	OnWorld: func(p *rule.WorldPass) {
		facts := p.World.Facts()
		switch owner := ProviderOf(p.World, p.World); {
		case p.Occasion == rule.BeforeMove:
			checkInStep(p, p.Before, ProviderOf(p.Before, p.World))
		// A patch release that the table lacks may have CRDs of its own.
		case p.Occasion == rule.InFiles && p.World.IsLive() && owner.Traits().HasReleases && facts.Version.Of(owner).Supported() == nil && facts.Version.StandIn(owner) == "":
			checkInStep(p, p.World, owner)
		}
	},
}

func checkInStep(p *rule.WorldPass, world *model.World, owner provider.ID) {
	facts := world.Facts()
	if facts.CRDs == nil {
		return
	}
	version := cmp.Or(facts.Version, facts.Release)
	running, err := newEnd(version, owner, nil, "")
	if version.IsZero() || err != nil {
		p.Skip("the controller's release cannot be seen, or is unknown")
		return
	}
	if how := difference(owner, facts.CRDs.Schema, running.Schema); how != "" {
		p.Report(rule.Fault{
			Cause: fmt.Sprintf("the controller is %s and the installed CRDs %s", running.Name, how), Consequence: rule.Effect("they may refuse or prune what it writes"),
			Remedy: "Manage the CRDs with the karpenter-crd chart; Helm does not upgrade those of the karpenter chart.",
		})
	}
}

// difference says how the installed CRDs differ from the controller's own, or returns "".
func difference(owner provider.ID, installed, own *release.Schema) string {
	if installed.Agrees(own) {
		isMissing := func(k *release.Kind) bool { return k.Group == model.Group && installed.Kind(k.Group, k.Name) == nil }
		if slices.ContainsFunc(own.Kinds(), isMissing) {
			return "lack a kind that it has"
		}
		return ""
	}
	releases := release.Spans(owner, func(other release.Release) bool { return installed.Agrees(other.Schema) })
	if releases == "" {
		return "match no known release"
	}
	return "are those of " + releases
}
