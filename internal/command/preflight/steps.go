package preflight

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/rules/moves"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func (r *run) conclude(mayLackObjects bool) {
	r.report.Title = r.title()
	r.report.Verdict = r.verdict(mayLackObjects)
	var steps []string
	// What speaks against the target must be settled before anything else.
	for _, f := range r.reportedBy(moves.UpgradePath, moves.ReleaseAvoid, moves.KubernetesVersion) {
		steps = append(steps, f.Remedy)
	}
	for _, stage := range []func(leg) []string{r.repairSteps, r.preparationSteps, r.moveSteps} {
		for _, move := range r.legs {
			steps = append(steps, stage(move)...)
		}
	}
	for _, step := range steps {
		if !slices.Contains(r.report.Steps, step) {
			r.report.Steps = append(r.report.Steps, step)
		}
	}
}

func (r *run) title() string {
	var from []string
	for _, move := range r.legs {
		if move.From != nil && !slices.Contains(from, move.From.Name) {
			from = append(from, move.From.Name)
		}
	}
	title := "Preflight to " + r.legs[0].To.Name
	if from != nil {
		title = "Preflight from " + text.And(from) + " to " + r.legs[0].To.Name
	}
	if r.Kubernetes > 0 {
		title += fmt.Sprintf(", on Kubernetes 1.%d", r.Kubernetes)
	}
	return title
}

// isBlocked leaves out the errors that only say what was not checked.
func (r *run) isBlocked() bool {
	return slices.ContainsFunc(r.report.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error && f.Harm != finding.Unchecked })
}

// obstacle names the harm behind the errors, as a clause.
func (r *run) obstacle() string {
	var clauses []string
	for _, harm := range []struct {
		by    *rule.Rule
		words string
	}{
		{moves.UpgradePath, "a step must come first"}, {moves.TargetControllerRefuses, "its controller fails on"},
		{moves.TargetRefuses, "its CRDs refuse"}, {moves.TargetPrunes, "its CRDs drop a field of"}, {moves.TargetLacksKind, "it has no CRD for"},
	} {
		errors := slices.DeleteFunc(r.reportedBy(harm.by), func(f finding.Finding) bool { return f.Severity != finding.Error })
		if objects := countedByKind(errors); len(errors) > 0 && harm.by == moves.UpgradePath {
			clauses = append(clauses, harm.words)
		} else if objects != "" {
			clauses = append(clauses, harm.words+" "+objects)
		}
	}
	return cmp.Or(strings.Join(clauses, ", and "), "the check found "+text.Count(finding.Count(r.report.Findings, finding.Error), "error"))
}

// countedByKind names the findings' objects, and counts those of a kind that has many.
func countedByKind(findings []finding.Finding) string {
	byKind := map[string][]string{}
	for _, f := range findings {
		if f.Kind != "" {
			byKind[f.Kind] = append(byKind[f.Kind], f.Object())
		}
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		parts = append(parts, text.Few(slices.Compact(slices.Sorted(slices.Values(byKind[kind]))), kind))
	}
	return text.And(parts)
}

func (r *run) verdict(mayLackObjects bool) string {
	move := r.legs[0]
	warnings := finding.Count(r.report.Findings, finding.Warning)
	verdict := fmt.Sprintf("Safe: nothing that was checked stands in the way of %s.", move.To.Name)
	switch {
	case r.isBlocked():
		verdict = fmt.Sprintf("Not safe: do not move to %s yet, since %s.", move.To.Name, r.obstacle())
	case len(r.report.Checked) == 0:
		verdict = fmt.Sprintf("Not checked: there is no object to judge the move to %s by.", move.To.Name)
	case mayLackObjects || r.reportedBy(input.NotChecked) != nil:
		verdict = fmt.Sprintf("Not fully checked: some objects could not be read. The others do not block the move to %s.", move.To.Name)
	case slices.ContainsFunc(r.legs, func(move leg) bool { return move.From == nil || move.From.ID.IsZero() }):
		verdict = fmt.Sprintf("Not fully checked: no error was found in these objects under %s, but what the move changes depends on the release in use. Name that with --from.", move.To.Name)
	case warnings > 0:
		verdict = fmt.Sprintf("Nothing that was checked blocks the move to %s, but read the %s first.", move.To.Name, text.Plural(warnings, "warning", "warnings"))
	}
	for _, s := range []*moves.End{move.From, move.To} {
		if s != nil && s.StandIn != "" {
			verdict += " " + s.StandIn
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

func (r *run) repairSteps(move leg) []string {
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
		if move.To.IsKnown() && slices.ContainsFunc(refusals, isOnEntry) {
			step += fmt.Sprintf(" plumbline fix --to %s PATH makes the changes that stripping can.", move.To.ID)
		}
		steps = append(steps, step)
	}
	refusesClaims := slices.ContainsFunc(refusals, isOnClaim)
	if move.To.IsKnown() && (refusesClaims || moves.RefusedWrites(move.Move) != nil) {
		steps = append(steps, fmt.Sprintf("Run the webhook with --target-release=%s (in the chart, config.targetRelease), so that new claims suit both releases.", move.To.ID))
	}
	if refusesClaims {
		steps = append(steps, "Let the claims above be replaced, by expiry or drift. If that cannot wait, run plumbline rescue --apply right after the CRDs change.")
	}
	return steps
}

// isOnEntry reports whether the finding is on a requirement or a template label that can be edited.
func isOnEntry(f finding.Finding) bool {
	lists := []string{"spec.requirements", "spec.template.spec.requirements", "spec.template.metadata.labels"}
	return !isOnClaim(f) && slices.ContainsFunc(lists, func(list string) bool { return field.Within(f.Field, list) })
}

func (r *run) preparationSteps(move leg) []string {
	var steps []string
	if guide := cloud.Of(move.To.ID.Provider).UpgradeSteps; guide != nil && move.HasVersions() {
		steps = guide(move.From.ID, move.To.ID, move.world)
	}
	if finding.Count(r.report.Findings, finding.Error) > 0 || r.reportedBy(moves.ClaimsNotChecked) != nil {
		steps = append(steps, "Run preflight on the cluster, until it finds no error.")
	}
	return steps
}

func (r *run) moveSteps(move leg) []string {
	switch {
	case move.From == nil:
		return nil
	case move.GoesUp():
		return append(wayBack(move), "Upgrade the CRDs, and then the controller.")
	case move.GoesDown():
		return []string{"Downgrade the controller, and then the CRDs."}
	case !move.HasVersions():
		return []string{"Move. Going up, change the CRDs and then the controller; going down, the controller and then the CRDs."}
	case r.reportedBy(moves.CRDsOutOfStep) != nil:
		return []string{"Install the CRDs of " + move.To.ID.String() + "."}
	}
	return nil
}

// wayBack is the step that keeps what is written after an upgrade acceptable to the release that was left.
func wayBack(move leg) []string {
	if !move.From.IsKnown() || !move.From.Schema.Kind(model.Group, model.NodeClaim).Serves("v1") {
		return nil
	}
	return []string{fmt.Sprintf("To keep the way back open, run the webhook with --target-release=%s until you are sure of %s.", move.From.ID, move.To.ID)}
}
