package moves

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// UpgradePath runs on a move.
var UpgradePath = &rule.Rule{
	Name: "upgrade-path", Severity: finding.Error,
	Summary:   "The move skips a step, or a CRD still lists v1beta1 among its stored versions.",
	Karpenter: "Only 1.0 converts between v1beta1 and v1. The API server refuses a CRD that drops a version in which objects may be stored.",
	Example:   example.Rerunning("preflight --from aws/0.37.7 --to aws/1.1.0", "preflight --from aws/0.37.7 --to aws/1.0.14", example.Pool()),
	Stage:     rule.Move,
	OnWorld: onWholeMove(func(p *rule.WorldPass, move Move) {
		if move.From == nil || move.From.ID.IsZero() {
			p.Skip(fromUnknown)
		}
		if move.HasVersions() && move.From.ID.Provider == provider.AWS {
			checkConversion(p, move.From.ID, move.To.ID)
		}
		checkStoredVersions(p, move.To)
	}),
}

// betaOnly is the last release that does not serve v1.
var betaOnly = release.ID{Provider: provider.AWS, Minor: 37}

func checkConversion(p *rule.WorldPass, from, to release.ID) {
	skips := func(older, newer release.ID) bool { return !older.AtLeast(1, 0) && newer.AtLeast(1, 1) }
	switch {
	case to == betaOnly && from.AtLeast(1, 0):
		p.Report(rule.Fault{
			Cause: "aws/0.37.0 has v1beta1 only and cannot read objects that are stored as v1", Consequence: rule.Effect("nothing goes back to it"),
			Remedy: "Go back no further than the last 0.37 patch release.",
		})
	case skips(from, to) || skips(to, from):
		p.Report(rule.Fault{
			Cause: "only 1.0 converts between v1beta1 and v1", Consequence: rule.Effect(fmt.Sprintf("the move from %s to %s cannot skip it", from, to)),
			Remedy: "Move to the last 1.0 patch release first, and run preflight again from there.",
		})
	case from == betaOnly && to.AtLeast(1, 0):
		p.Report(rule.Fault{
			Severity: finding.Warning, Cause: "aws/0.37.0 does not serve v1", Consequence: rule.Effect("there is no way back to it from 1.0"),
			Remedy: "Move to the last 0.37 patch release first.",
		})
	}
}

func checkStoredVersions(p *rule.WorldPass, to *End) {
	for _, stored := range p.Before.Facts().StoredVersions {
		if kind := to.Schema.Kind(stored.Group, stored.Kind); kind != nil && !kind.Serves(stored.Version) {
			p.Report(rule.Fault{
				Subject: rule.OnField(stored.CRD), Consequence: rule.Effect("the API server refuses the new CRD"),
				Cause:  fmt.Sprintf("the CRD %s lists %s in status.storedVersions and %s does not have that version", stored.CRD, stored.Version, to.Name),
				Remedy: fmt.Sprintf("Have every object rewritten in another version, as the last 1.0 release does for v1beta1, then take %s out of status.storedVersions.", stored.Version),
			})
		}
	}
}
