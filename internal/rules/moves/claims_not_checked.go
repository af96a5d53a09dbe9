package moves

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// ClaimsNotChecked runs on a move.
var ClaimsNotChecked = &rule.Rule{
	Name: "claims-not-checked", Severity: finding.Warning,
	Summary:   "The input has no NodeClaims, and the running release writes claims that the target refuses.",
	Karpenter: "Karpenter adds requirements to its claims that no pool shows, so clean files do not mean clean claims. Run preflight on the cluster.",
	Example:   example.Rerunning("preflight --from aws/1.2.1 --to aws/1.0.8", "preflight --from aws/1.2.1 --to aws/1.0.9", example.Pool()),
	Stage:     rule.Move,
	OnWorld: onWholeMove(func(p *rule.WorldPass, move Move) {
		refused := RefusedWrites(move)
		switch {
		case move.From == nil:
			p.Skip(fromUnknown)
		case refused != nil && !p.World.IsLive() && p.World.Facts().ClaimCount == 0:
			p.Report(rule.Fault{
				Cause:  fmt.Sprintf("the input has no NodeClaims, and %s writes %s into its claims, which %s refuses", move.From.Name, text.And(refused), move.To.Name),
				Remedy: "Run plumbline preflight without a path, to check the live cluster.",
			})
		}
	}),
}

// RefusedWrites lists what the running controller adds to claims by itself and the target's CRD refuses.
func RefusedWrites(move Move) []string {
	if move.From == nil {
		return nil
	}
	claims := move.To.Schema.Kind(model.Group, model.NodeClaim).Allowlist("v1")
	owner := move.From.Schema.Provider()
	group, kind := owner.NodeClass()
	classKey := model.ClassRef{Group: group, Kind: kind}.LabelKey()
	reservationKey := owner.Traits().Reservations.ID
	var refused []string
	if move.From.Has(release.WritesClassKey) && !claims.AllowsKey(classKey) {
		refused = append(refused, classKey)
	}
	if move.From.Has(release.KnowsReserved) && reservationKey != "" && !claims.AllowsKey(reservationKey) {
		refused = append(refused, reservationKey)
	}
	if move.From.Has(release.WritesInclusiveBounds) && !claims.AllowsOperator("Gte") {
		refused = append(refused, "Gte", "Lte")
	}
	return refused
}
