package admission

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

const (
	verdictAdmitted    = "admitted"
	verdictWarned      = "warned"
	verdictChanged     = "changed"
	verdictRefused     = "refused"
	verdictWouldRefuse = "would-refuse"
)

// Past 4,096 characters of warnings in all, the API server cuts every one short. The two hooks share that, and leave some
// for other webhooks.
const (
	validateWarningBytes = 2500
	mutateWarningBytes   = 1300
	longestWarningRunes  = 900
	longestFieldRunes    = 400
	// countBytes is the room for the line that counts the warnings left out.
	countBytes        = 200
	longestCauseRunes = 2000
	// mostCauses is more than one for each requirement and label that a pool may have.
	mostCauses = 250
)

// respond needs the findings in order, with the errors first.
func respond(request *admission.Request, out outcome, warningBytes int) (response admission.Response, verdict string) {
	response = admission.Allowed("")
	errorCount := finding.Count(out.findings, finding.Error)
	if !out.unheard {
		response.Warnings = warnings(out.findings[errorCount:], warningBytes)
	}
	switch {
	case errorCount > 0:
		verdict = verdictRefused
		response.Allowed = false
		response.Result = refusal(request, out.findings[:errorCount])
	case out.patch == nil && slices.ContainsFunc(out.findings, func(f finding.Finding) bool { return f.WouldRefuse }):
		verdict = verdictWouldRefuse
	case out.patch != nil:
		verdict = verdictChanged
		response.Patch, _ = json.Marshal(out.patch) // it is JSON already
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
	case finding.Count(out.findings, finding.Warning) > 0:
		verdict = verdictWarned
	default:
		return response, verdictAdmitted
	}
	response.AuditAnnotations = map[string]string{"verdict": verdict, "rules": strings.Join(ruleNames(out.findings), ",")}
	return response, verdict
}

func ruleNames(findings []finding.Finding) (names []string) {
	for _, f := range findings {
		if !slices.Contains(names, f.Rule) {
			names = append(names, f.Rule)
		}
	}
	return names
}

// shortened cuts the middle out of a long finding, since the remedy and the rule come last.
func shortened(s string, limit int) string {
	const gap = " ... "
	runes := []rune(s)
	if len(runes) <= limit {
		return s
	}
	head := runes[:limit*2/3]
	tail := runes[len(runes)-limit/3+len(gap):]
	return string(head) + gap + string(tail)
}

// refusal has both causes and a whole message: kubectl prints the causes for one object, and only the message for several.
func refusal(request *admission.Request, errors []finding.Finding) *metav1.Status {
	causes := causesOf(errors)
	if request.Operation == admissionv1.Delete {
		// Nothing is wrong with the object, so kubectl must not call it invalid.
		return &metav1.Status{
			Status:  metav1.StatusFailure,
			Code:    http.StatusForbidden,
			Reason:  metav1.StatusReasonForbidden,
			Message: "The " + errors[0].Object() + " may not be deleted:" + listed(causes),
		}
	}
	return &metav1.Status{
		Status:  metav1.StatusFailure,
		Code:    http.StatusUnprocessableEntity,
		Reason:  metav1.StatusReasonInvalid,
		Message: "The " + errors[0].Object() + " is invalid:" + listed(causes),
		Details: &metav1.StatusDetails{
			Group:  request.Kind.Group,
			Kind:   request.Kind.Kind,
			Name:   text.Line(cmp.Or(request.Name, errors[0].Name)),
			Causes: causes,
		},
	}
}

// listed puts one cause on the same line, and several on lines of their own.
func listed(causes []metav1.StatusCause) string {
	separator := " "
	if len(causes) > 1 {
		separator = "\n* "
	}
	var list strings.Builder
	for _, cause := range causes {
		list.WriteString(separator)
		if cause.Field != "" {
			list.WriteString(cause.Field + ": ")
		}
		list.WriteString(cause.Message)
	}
	return list.String()
}

func causesOf(errors []finding.Finding) []metav1.StatusCause {
	var causes []metav1.StatusCause
	add := func(field, message string) {
		causes = append(causes, metav1.StatusCause{Type: metav1.CauseTypeFieldValueInvalid, Field: field, Message: message})
	}
	for _, f := range errors[:min(len(errors), mostCauses)] {
		add(text.Line(text.Cut(f.Field, longestFieldRunes)), shortened(f.Text(), longestCauseRunes))
	}
	if len(errors) > mostCauses {
		add("spec", text.Count(len(errors)-mostCauses, "more fault")+" left out; plumbline check lists all.")
	}
	return causes
}

// warnings names the object in each line, since kubectl does not, and counts those that do not fit.
func warnings(findings []finding.Finding, budget int) []string {
	var lines []string
	for i, f := range findings {
		prefix := ""
		if f.Severity == finding.Note {
			prefix = "note: "
		}
		line := prefix + shortened(text.Line(f.Object())+": "+f.String(), longestWarningRunes)
		budget -= len(line)
		isLast := i == len(findings)-1
		if budget < 0 || budget < countBytes && !isLast {
			return append(lines, prefix+text.Count(len(findings)-i, "more finding")+" left out for lack of room; plumbline check lists all.")
		}
		lines = append(lines, line)
	}
	return lines
}
