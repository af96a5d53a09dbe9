package admission

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	"github.com/prometheus/client_golang/prometheus/testutil"
	admissionv1 "k8s.io/api/admission/v1"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/internal/webhook/metrics"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
)

// validateWith sends a review whose request has been adjusted. An empty object is left out of it.
func (h *harness) validateWith(t *testing.T, object, stored string, adjust func(*admissionv1.AdmissionRequest)) *admissionv1.AdmissionResponse {
	t.Helper()
	raw := func(written string) []byte {
		if written == "" {
			return nil
		}
		return JSON(t, written)
	}
	var review admissionv1.AdmissionReview
	if err := json.Unmarshal(h.reviewOf(t, raw(object), raw(stored)), &review); err != nil {
		t.Fatal(err)
	}
	adjust(review.Request)
	body, err := json.Marshal(review)
	if err != nil {
		t.Fatal(err)
	}
	return h.send(t, httptest.NewRequest(http.MethodPost, "/validate", bytes.NewReader(body)))
}

func TestWhatAReviewLeavesBehind(t *testing.T) {
	const (
		refusing = "rules: {workload-stranded: error}"
		warnOnly = "warnOnly: true\n"
		stranded = "warning workload-stranded, warning nodes-replaced"
	)
	invalid := Pool("new", "@arch In x86")
	for name, c := range map[string]struct {
		settings, user, object, stored string
		dryRun                         bool
		verdict                        string
		isLogged                       bool
		traced                         string
	}{
		"a warned edit":                {object: renamedPool, stored: shopPool, verdict: "warned", isLogged: true, traced: stranded},
		"a warned deletion":            {stored: shopPool, verdict: "warned", isLogged: true, traced: "warning workload-stranded, warning pool-removed"},
		"a warned create":              {object: Pool("new", "limits: {gpu: 1}"), verdict: "warned", isLogged: true, traced: "warning limit"},
		"a warned dry run":             {object: renamedPool, stored: shopPool, dryRun: true, verdict: "warned"},
		"a harmless edit":              {object: Web("labels: {team: shop}", "weight: 2"), stored: shopPool, verdict: "admitted"},
		"a note":                       {object: Pool("new", "own annotations: {plumbline/ignore: limit}"), verdict: "admitted"},
		"a refusal that also warns":    {settings: refusing, object: renamedPool, stored: shopPool, verdict: "refused", isLogged: true},
		"a claim":                      {object: Claim("c", "@arch In x86", Owned), verdict: "warned", isLogged: true},
		"Karpenter's claim":            {user: karpenterUser, object: Claim("c", "@arch In x86"), verdict: "warned", isLogged: true},
		"warn-only, an error":          {settings: warnOnly, object: invalid, verdict: "would-refuse", isLogged: true, traced: "warning invalid-value"},
		"warn-only, a raised rule":     {settings: warnOnly + refusing, object: renamedPool, stored: shopPool, verdict: "would-refuse", isLogged: true, traced: stranded},
		"warn-only, a dry run":         {settings: warnOnly, object: invalid, dryRun: true, verdict: "would-refuse", isLogged: true},
		"warn-only, a warning":         {settings: warnOnly, object: renamedPool, stored: shopPool, verdict: "warned", isLogged: true, traced: stranded},
		"warn-only, an old error":      {settings: warnOnly, object: Pool("new", "@arch In x86", "weight: 2"), stored: invalid, verdict: "warned", isLogged: true, traced: "warning invalid-value"},
		"warn-only, an exempt user":    {settings: warnOnly + "exemptUsers: [admin]", user: "admin", object: invalid, verdict: "warned", isLogged: true, traced: "warning invalid-value"},
		"warn-only, Karpenter's claim": {settings: warnOnly, user: karpenterUser, object: Claim("c", "@arch In x86"), verdict: "warned", isLogged: true},
	} {
		t.Run(name, func(t *testing.T) {
			h := withCart(t, c.settings)
			h.user = c.user
			var log string
			h.handlers.log = funcr.New(func(_, line string) { log += line }, funcr.Options{})
			var kind string
			response := h.validateWith(t, c.object, c.stored, func(request *admissionv1.AdmissionRequest) {
				request.DryRun, kind = &c.dryRun, request.Kind.Kind
			})
			counted := testutil.ToFloat64(h.metrics.Reviews.WithLabelValues("validate", kind, c.verdict))
			if counted != 1 || response.Allowed == (c.verdict == "refused") {
				t.Errorf("counted %v as %s: %+v", counted, c.verdict, response)
			}
			if (log != "") != c.isLogged || c.isLogged && !strings.Contains(log, `"msg"="`+c.verdict+`"`) {
				t.Errorf("the log has %q", log)
			}
			if got := ruletest.Verdicts(h.traced); got != c.traced {
				t.Errorf("the trail has %q, want %q", got, c.traced)
			}
		})
	}
}

func TestTooManyPods(t *testing.T) {
	for name, c := range map[string]struct {
		object, stored string
		isUnchecked    bool
	}{
		"an edit":            {renamedPool, shopPool, true},
		"a deletion":         {"", shopPool, true},
		"a create":           {Pool("new"), "", false},
		"only an annotation": {Web("labels: {team: shop}", "own annotations: {plumbline/ignore: workload-stranded}"), shopPool, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := withCart(t, "rules: {workload-stranded: error}")
			h.workloads, h.pods = nil, watch.TooManyPods
			response := h.validateWith(t, c.object, c.stored, func(*admissionv1.AdmissionRequest) {})
			if c.isUnchecked {
				h.wantUnchecked(t, response, metrics.TooManyPods)
			} else if !response.Allowed || said(response) != "" {
				t.Errorf("allowed: %t; said: %s", response.Allowed, said(response))
			}
		})
	}
}
