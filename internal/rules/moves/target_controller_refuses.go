package moves

import (
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws/kubelet"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/runtimecheck"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// TargetControllerRefuses runs on a move.
var TargetControllerRefuses = &rule.Rule{
	Name: "target-controller-refuses", Severity: finding.Error,
	Summary:   "The object passes the target's CRD and fails its controller's checks.",
	Karpenter: "The object is stored, and stops working when the target's controller starts. Some objects make that controller exit.",
	Example:   example.Replacing("ondemand", "on-demand", example.Pool(example.Entry("karpenter.sh/capacity-type", "In", "ondemand"))).Under("preflight --from aws/1.4.0 --to aws/1.5.1"),
	Stage:     rule.Move,
	Run: onMove(func(p *rule.Pass, m *objectMove) {
		checkFatalAnnotation(p, m)
		if m.reachesController(p.Object) && (p.Object.Kind != model.NodeClaim || startsToCrash(p.Object, m)) {
			checkUbuntuFamily(p, m)
			checkBottlerocketRAID(p, m, finding.Error)
			checkUnderTarget(p, m)
		}
	}),
}

// startsToCrash is true of the one move after which a claim can harm more than itself: to a controller that crashes on its bounds.
func startsToCrash(claim *model.Object, m *objectMove) bool {
	hasBound := slices.ContainsFunc(claim.Entries, func(e requirement.Entry) bool { return e.Operator.IsBound() })
	return hasBound && !claim.PoolOwned && m.gains(release.CrashesOnClaimBound)
}

// checkUnderTarget reports what the other rules find under the target, where that is new and has not been said.
func checkUnderTarget(p *rule.Pass, m *objectMove) {
	var before []rule.Fault
	if m.From != nil {
		before = faultsUnder(p, m, m.From)
	}
	for _, f := range faultsUnder(p, m, m.To) {
		isSame := func(g rule.Fault) bool { return g.Field == f.Field && g.Rule == f.Rule && g.Severity == f.Severity }
		explains := func(g rule.Fault) bool { return field.Within(g.Field, f.Field) }
		if slices.ContainsFunc(before, isSame) || slices.ContainsFunc(p.Faults, explains) {
			continue
		}
		if f.Severity == finding.Error || !strings.Contains(f.Message(), m.To.ID.String()) {
			f.Cause = "under " + m.To.Name + ", " + f.Cause
		}
		f.Related, f.Subject, f.Follows = nil, rule.Subject{}, nil
		switch {
		case f.Severity == finding.Error:
			f.Rule = nil // it is this rule's, which no setting for the other can hide
			p.Report(f)
		case f.Severity == finding.Warning && m.From != nil:
			p.Report(f)
		}
	}
}

// faultsUnder starts with the controller's own refusals, since those are what a user will find in its log.
func faultsUnder(p *rule.Pass, m *objectMove, end *End) []rule.Fault {
	o := p.Object
	var faults []rule.Fault
	refuse := func(at, problem, consequence, remedy string) {
		faults = append(faults, rule.Fault{Severity: finding.Error, Field: at, Cause: problem, Consequence: rule.Effect(consequence), Remedy: remedy})
	}
	if o.Class == nil {
		owner := o.Provider
		if o.Overlay != nil {
			owner = m.owner
		}
		for _, refusal := range runtimecheck.Refusals(o, owner, end.Release) {
			refuse(refusal.Field, refusal.Problem, runtimecheck.Consequence(o.Kind), refusal.Remedy)
		}
	}
	// kubelet-invalid only warns of a setting that older releases ignore. Here the release is known.
	if o.Class != nil && end.Has(release.ChecksKubelet) && o.Provider == end.ID.Provider {
		for _, refusal := range kubelet.Refusals(o) {
			refuse(refusal.Field, refusal.Problem, kubelet.Consequence, refusal.Remedy)
		}
	}
	return append(faults, p.Settings.FaultsUnder(o, end.Release)...)
}
