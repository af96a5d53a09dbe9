package moves

import (
	"fmt"
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// ReleaseDrift runs on a move.
var ReleaseDrift = &rule.Rule{
	Name: "release-drift", Severity: finding.Warning,
	Summary:   "The move may replace nodes, or changes what the controller does with the same objects and settings.",
	Karpenter: "Upstream's guide says of 1.12.0 that nodes are marked as drifted. A feature gate may be gone or have another default, and a setting may be ignored.",
	Example:   example.Rerunning("preflight --from aws/1.11.3 --to aws/1.12.0", "preflight --from aws/1.12.0 --to aws/1.12.2", example.Pool()),
	Stage:     rule.Move,
	Run: onMove(func(p *rule.Pass, m *objectMove) {
		if m.reachesController(p.Object) && p.Object.Kind != model.NodeClaim {
			checkIgnoredAnnotation(p, m)
			checkAcceleratorNames(p, m)
			checkBottlerocketRAID(p, m, finding.Warning)
			checkIgnoredReservations(p, m)
			checkMoveToV1(p, m)
		}
	}),
	OnWorld: onWholeMove(func(p *rule.WorldPass, move Move) {
		if !move.To.IsKnown() {
			p.Skip(onlyCRDsKnown(move.To))
		}
		switch {
		case move.From == nil || move.From.ID.IsZero():
			p.Skip(fromUnknown)
		case move.HasVersions():
			checkClassHash(p, move)
			checkSettings(p, move)
			checkDisruption(p, move)
		}
	}),
}

// checkClassHash passes over the other new versions of the hash, with which the controller stamps its claims anew.
func checkClassHash(p *rule.WorldPass, move Move) {
	if !move.gains(release.HashesCABundle) && !move.loses(release.HashesCABundle) {
		return
	}
	nodes := "every node"
	// Files may hold only some of the claims.
	if count := p.World.Facts().ClaimCount; p.World.IsLive() && count > 1 {
		nodes = fmt.Sprintf("all %d nodes", count)
	}
	p.Report(rule.Fault{
		Subject: rule.Subject{Topic: rule.Drift}, Remedy: "Set a budget for Drifted first.",
		Cause: fmt.Sprintf("this %s may replace %s as drifted, since from 1.12 the NodeClass hash covers the cluster's CA", move.noun(), nodes),
	})
}

// checkSettings reports the controller's settings that the target lacks, or gives another default.
func checkSettings(p *rule.WorldPass, move Move) {
	for _, gate := range slices.Sorted(maps.Keys(move.From.Behaviour.FeatureGates)) {
		checkGate(p, gate, move)
	}
	if p.Before.Facts().MinValuesPolicy == model.MinValuesBestEffort && move.loses(release.HasMinValuesPolicy) {
		p.Report(rule.Fault{
			Cause: "the minValues policy is BestEffort, and " + move.To.Name + " is always strict", Consequence: rule.Effect("a pool that cannot meet its minValues launches nothing"),
			Remedy: "Lower minValues to what each pool can always meet, and remove the setting.",
		})
	}
}

func checkGate(p *rule.WorldPass, gate string, move Move) {
	isOn, isSet := p.Before.Facts().SetGates[gate]
	wasDefault := move.From.Behaviour.FeatureGates[gate]
	newDefault, exists := move.To.Behaviour.FeatureGates[gate]
	isMoot := gate == controller.ReservedCapacity && move.To.ID.Provider.Traits().Reservations.ID == ""
	f := rule.Fault{Subject: rule.Subject{Topic: rule.FeatureGate, Name: gate}}
	// An upgrade drops a gate once its feature is always on, and a downgrade drops the feature with it.
	switch {
	case !exists && move.GoesUp() && isSet && !isOn:
		f.Cause = fmt.Sprintf("the feature gate %s is off, and in %s that feature is always on", gate, move.To.Name)
		f.Remedy = "Make sure that the cluster can bear it; a budget can hold back what replaces nodes."
	case !exists && move.GoesDown() && isOn:
		f.Cause = fmt.Sprintf("the feature gate %s is on, and %s does not have that feature", gate, move.To.Name)
		f.Remedy = "Make sure that nothing depends on it."
	case exists && !isSet && !isMoot && newDefault != wasDefault:
		f.Severity = finding.Note
		f.Cause = fmt.Sprintf("the default of the feature gate %s becomes %t", gate, newDefault)
		f.Remedy = fmt.Sprintf("To keep today's behaviour, set %s=%t in FEATURE_GATES.", gate, wasDefault)
	default:
		return
	}
	p.Report(f)
}
