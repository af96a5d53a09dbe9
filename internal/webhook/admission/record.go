package admission

import (
	"cmp"

	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// mostLogged is how many of a review's findings its log line has.
const mostLogged = 10

// kindLabel is one of a few values, whatever the review says.
func kindLabel(request *admission.Request) string {
	switch {
	case isOwnKind(request):
		return request.Kind.Kind
	case model.IsClassKind(request.Kind.Kind):
		return "NodeClass"
	default:
		return "other"
	}
}

func keyLabel(key string) string {
	_, wellKnown := provider.ForKey(key).Label(key)
	if !wellKnown {
		return "other"
	}
	return key
}

// record counts a review, and leaves a trace of what it found, since a GitOps tool shows no warning.
func (h *Handlers) record(hook, verdict string, request *admission.Request, out outcome) {
	kind := kindLabel(request)
	h.metrics.Reviews.WithLabelValues(hook, kind, verdict).Inc()
	for _, f := range out.findings {
		h.metrics.Findings.WithLabelValues(f.Rule, string(f.Severity)).Inc()
	}
	for _, skip := range out.skipped {
		h.metrics.Skipped.WithLabelValues(skip.Rule).Inc()
	}
	if out.unchecked != "" {
		h.metrics.Unchecked.WithLabelValues(string(out.unchecked)).Inc()
	}
	if verdict == verdictChanged && !isDryRun(request) {
		for _, change := range out.changes {
			h.metrics.Strips.WithLabelValues(kind, keyLabel(change.Entry.Key)).Inc()
		}
	}
	// A dry run's client has seen its warnings, and nothing came of it.
	isIdle := (verdict == verdictWarned || verdict == verdictChanged) && isDryRun(request) && out.unchecked == ""
	if verdict != verdictAdmitted && !isIdle {
		h.logReview(hook, verdict, request, out)
	}
	if verdict == verdictRefused || isDryRun(request) || out.write == nil || out.unheard || out.write.subject().Kind == model.NodeClaim {
		return
	}
	written := *out.write.subject()
	if hook == "mutate" && out.write.isUpdate() { // the API server has yet to count the edit, and may refuse it
		written.Generation = out.write.stored.Generation + 1
	}
	for _, f := range out.findings[:min(len(out.findings), mostLogged)] {
		if f.Severity == finding.Warning {
			h.trail.Add(&written, out.write.stored == nil, f)
		}
	}
}

func (h *Handlers) logReview(hook, verdict string, request *admission.Request, out outcome) {
	name := request.Name
	said := []string{}
	for _, f := range out.findings[:min(len(out.findings), mostLogged)] {
		name = cmp.Or(name, f.Name)
		said = append(said, shortened(f.String(), longestWarningRunes))
	}
	h.log.Info(verdict, "hook", hook, "kind", request.Kind.Kind, "name", name, "operation", request.Operation,
		"user", request.UserInfo.Username, "dryRun", isDryRun(request), "findings", said)
}
