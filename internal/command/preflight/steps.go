package preflight

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/rules/moves"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

func (r *run) conclude(move ends) {
	r.report.Title = r.title(move)
	if move.from != nil && !move.from.ID.IsZero() {
		r.report.Environments = []inventory.JudgedBy{{Release: move.from.ID.String(), ReleaseFrom: r.fromOrigin()}}
	}
	r.report.Verdict = r.verdict(move)
	r.report.Steps = slices.Concat(r.firstSteps, r.repairSteps(move), r.preparationSteps(move), r.moveSteps(move))
}

func (r *run) title(move ends) string {
	title := "Preflight to " + move.to.name
	if move.from != nil {
		title = "Preflight from " + move.from.name + " to " + move.to.name
	}
	if r.Kubernetes > 0 {
		title += fmt.Sprintf(", on Kubernetes 1.%d", r.Kubernetes)
	}
	return title
}

func (r *run) fromOrigin() string {
	switch {
	case !r.From.IsZero():
		return r.FromOrigin
	case r.inventory.Controller != nil && !r.inventory.Controller.Version.IsZero():
		return "the controller's Deployment"
	}
	return "the installed CRDs"
}

func (r *run) hasErrors() bool { return finding.Count(r.report.Findings, finding.Error) > 0 }

// isBlocked leaves out the errors that only say what was not checked.
func (r *run) isBlocked() bool {
	return slices.ContainsFunc(r.report.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error && f.Harm != finding.Unchecked })
}

func (r *run) verdict(move ends) string {
	warnings := finding.Count(r.report.Findings, finding.Warning)
	verdict := fmt.Sprintf("Safe: nothing that was checked stands in the way of %s.", move.to.name)
	switch {
	case r.isBlocked():
		verdict = fmt.Sprintf("Not safe: do not move to %s yet.", move.to.name)
	case len(r.report.Checked) == 0:
		verdict = fmt.Sprintf("Not checked: there is no object to judge the move to %s by.", move.to.name)
	case r.inventory.MayLackObjects() || r.reportedBy(input.NotChecked) != nil:
		verdict = fmt.Sprintf("Not fully checked: some objects could not be read. The others do not block the move to %s.", move.to.name)
	case move.from == nil || move.from.ID.IsZero():
		verdict = fmt.Sprintf("Not fully checked: no error was found in these objects under %s, but what the move changes depends on the release in use. Name that with --from.", move.to.name)
	case warnings > 0:
		verdict = fmt.Sprintf("Nothing that was checked blocks the move to %s, but read the %s first.", move.to.name, text.Plural(warnings, "warning", "warnings"))
	}
	for _, s := range []*side{move.from, move.to} {
		if s != nil && s.standIn != "" {
			verdict += " " + s.standIn
		}
	}
	return verdict
}

// reportedBy returns the errors and warnings of the rules.
func (r *run) reportedBy(rules ...*rule.Rule) []finding.Finding {
	var found []finding.Finding
	for _, f := range r.report.Findings {
		made := func(by *rule.Rule) bool { return by.Made(f) }
		if f.Severity != finding.Note && slices.ContainsFunc(rules, made) {
			found = append(found, f)
		}
	}
	return found
}

func isOnClaim(f finding.Finding) bool { return f.Kind == model.NodeClaim }

// editable names the objects of the findings, but for claims, or returns "".
func editable(findings []finding.Finding) string {
	var names []string
	for _, f := range findings {
		if f.Kind != "" && !isOnClaim(f) {
			names = append(names, f.Object())
		}
	}
	slices.Sort(names)
	return text.And(slices.Compact(names))
}

func (r *run) repairSteps(move ends) []string {
	var steps []string
	if r.reportedBy(input.FileUnreadable) != nil {
		steps = append(steps, "Repair the files that could not be read.")
	}
	if r.reportedBy(moves.ClaimsStuck) != nil {
		steps = append(steps, "Free the claims that are stuck already, with plumbline rescue.")
	}
	refusals := r.reportedBy(moves.TargetRefuses)
	edited := editable(r.reportedBy(moves.TargetRefuses, moves.TargetControllerRefuses, moves.TargetPrunes, moves.TargetLacksKind, moves.ReleaseDrift, moves.Stripped))
	if edited != "" {
		step := "Change " + edited + " as the findings say, and apply that."
		if move.to.isKnown() && slices.ContainsFunc(refusals, isOnEntry) {
			step += fmt.Sprintf(" plumbline fix --to %s PATH makes the changes that stripping can.", move.to.ID)
		}
		steps = append(steps, step)
	}
	refusesClaims := slices.ContainsFunc(refusals, isOnClaim)
	if move.to.isKnown() && (refusesClaims || refusedWrites(move) != nil) {
		steps = append(steps, fmt.Sprintf("Run the webhook with --target-release=%s, so that new claims suit both releases.", move.to.ID))
	}
	if refusesClaims {
		steps = append(steps, "Let the claims above be replaced, by expiry or drift. If that cannot wait, run plumbline rescue --apply right after the CRDs change.")
	}
	return steps
}

// isOnEntry reports whether the finding is on a requirement or a template label that can be edited.
func isOnEntry(f finding.Finding) bool {
	lists := []string{"spec.requirements", "spec.template.spec.requirements", "spec.template.metadata.labels"}
	return !isOnClaim(f) && slices.ContainsFunc(lists, func(list string) bool { return model.FieldWithin(f.Field, list) })
}

func (r *run) preparationSteps(move ends) []string {
	var steps []string
	if move.to.ID.Provider == provider.AWS {
		steps = r.awsSteps(move)
	}
	if r.hasErrors() || r.inventory.MayLackObjects() || r.reportedBy(moves.ClaimsNotChecked) != nil {
		steps = append(steps, "Run preflight on the cluster, until it finds no error.")
	}
	return steps
}

func (r *run) moveSteps(move ends) []string {
	switch {
	case move.from == nil:
		return nil
	case move.goesUp():
		return append(wayBack(move), "Upgrade the CRDs, and then the controller.")
	case move.goesDown():
		return []string{"Downgrade the controller, and then the CRDs."}
	case !move.hasVersions():
		return []string{"Move. Going up, change the CRDs and then the controller; going down, the controller and then the CRDs."}
	case r.reportedBy(moves.CRDsOutOfStep) != nil:
		return []string{"Install the CRDs of " + move.to.ID.String() + "."}
	}
	return nil
}

// wayBack is the step that keeps what is written after an upgrade acceptable to the release that was left.
func wayBack(move ends) []string {
	if !move.from.isKnown() || !move.from.Schema.Kind(model.Group, model.NodeClaim).Serves("v1") {
		return nil
	}
	return []string{fmt.Sprintf("To keep the way back open, run the webhook with --target-release=%s until you are sure of %s.", move.from.ID, move.to.ID)}
}
