package admission

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/webhook/metrics"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// fakeCluster has a cache, and a live state that may differ from it or fail.
type fakeCluster struct {
	cached, live *watch.Snapshot
	starting     bool
	onRead       func(context.Context) error
	claims       watch.Claims
	workloads    *model.Workloads
	pods         watch.Pods
	// podsFailure is what a live read of pods gives.
	podsFailure error
}

func (c *fakeCluster) Ready() bool                       { return !c.starting }
func (c *fakeCluster) Snapshot() *watch.Snapshot         { return c.cached }
func (c *fakeCluster) Expect(*model.Object)              {}
func (c *fakeCluster) ExpectRemoval(*model.Object)       {}
func (c *fakeCluster) Settle(string, time.Duration) bool { return true }
func (c *fakeCluster) ClassesUnsettled() bool            { return false }
func (c *fakeCluster) Claims() watch.Claims              { return c.claims }
func (c *fakeCluster) Workloads() *model.Workloads       { return c.workloads }

func (c *fakeCluster) Confirm(ctx context.Context, _ []model.GroupKind, _ time.Duration) (*watch.Snapshot, error) {
	err := c.onRead(ctx)
	if err == nil && c.live != nil {
		c.cached = c.live
	}
	return c.cached, err
}

func (c *fakeCluster) ConfirmPods(context.Context, []model.WorkloadRef, time.Duration) (bool, error) {
	return false, c.podsFailure
}

func (c *fakeCluster) ConfirmCRD(ctx context.Context, _ model.GroupKind) (*watch.Snapshot, error) {
	return c.Confirm(ctx, nil, 0)
}

func snapshot(t testing.TB, minor int, objects ...string) *watch.Snapshot {
	r, err := release.ID{Major: 1, Minor: minor}.For("aws")
	if err != nil {
		t.Fatal(err)
	}
	world := fixture.World(t, objects...).With(func(facts *model.Facts) {
		facts.Release = r.ID
		facts.CRDs = &model.CRDs{Schema: r.Schema, Name: "the installed CRD", Validate: r.Schema.Validate}
	})
	return &watch.Snapshot{World: world, Schema: r.Schema}
}

type harness struct {
	*fakeCluster
	handlers *Handlers
	routes   map[string]http.Handler
	metrics  *metrics.Metrics
	// traced are the findings that were given to the trail.
	traced  []finding.Finding
	tracing sync.Mutex
	// user sends the reviews.
	user string
}

func (h *harness) Add(_ *model.Object, _ bool, f finding.Finding) {
	h.tracing.Lock()
	defer h.tracing.Unlock()
	h.traced = append(h.traced, f)
}

func (c *fakeCluster) Pods() watch.Pods {
	if c.pods == watch.NoPods && len(c.workloads.All()) > 0 {
		return watch.SomePods
	}
	return c.pods
}

func newHarness(t testing.TB, view *watch.Snapshot, sources config.Sources) *harness {
	settings, err := config.Load(sources)
	if err != nil {
		t.Fatal(err)
	}
	view = &watch.Snapshot{World: view.World.With(func(facts *model.Facts) { facts.Target = settings.Target }), Schema: view.Schema}
	h := &harness{
		fakeCluster: &fakeCluster{cached: view, onRead: func(context.Context) error { return nil }, claims: watch.Claims{}},
		metrics:     metrics.New(prometheus.NewRegistry()),
	}
	h.handlers = New(settings, h.fakeCluster, h, h.metrics, logr.Discard())
	h.routes = h.handlers.Routes()
	return h
}

// reviewOf writes a create, an update or, with no object, a deletion.
func (h *harness) reviewOf(t testing.TB, object, old []byte) []byte {
	t.Helper()
	request := &admissionv1.AdmissionRequest{
		UID:       "1",
		Operation: admissionv1.Update,
		Object:    runtime.RawExtension{Raw: object},
		OldObject: runtime.RawExtension{Raw: old},
	}
	request.UserInfo.Username = h.user
	subject := object
	switch {
	case old == nil:
		request.Operation = admissionv1.Create
	case object == nil:
		request.Operation = admissionv1.Delete
		subject = old
	}
	var header metav1.TypeMeta
	_ = json.Unmarshal(subject, &header) // the fuzzer's objects may have no kind
	request.Kind = metav1.GroupVersionKind(header.GroupVersionKind())
	body, err := json.Marshal(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"},
		Request:  request,
	})
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func (h *harness) review(t testing.TB, route string, object, old []byte) *admissionv1.AdmissionResponse {
	t.Helper()
	return h.send(t, httptest.NewRequest(http.MethodPost, route, bytes.NewReader(h.reviewOf(t, object, old))))
}

func (h *harness) send(t testing.TB, post *http.Request) *admissionv1.AdmissionResponse {
	t.Helper()
	post.Header.Set("Content-Type", "application/json")
	recorder := httptest.NewRecorder()
	h.routes[post.URL.Path].ServeHTTP(recorder, post)
	var answer admissionv1.AdmissionReview
	err := json.Unmarshal(recorder.Body.Bytes(), &answer)
	if err != nil {
		t.Fatal(err)
	}
	return answer.Response
}

// wantUnchecked checks for an admission with a warning and a metric.
func (h *harness) wantUnchecked(t *testing.T, response *admissionv1.AdmissionResponse, reason metrics.Reason) {
	t.Helper()
	counted := testutil.ToFloat64(h.metrics.Unchecked.WithLabelValues(string(reason)))
	if !response.Allowed || response.UID != "1" || !strings.Contains(said(response), "not-checked") || counted != 1 {
		t.Errorf("counted %v as %s: %+v", counted, reason, response)
	}
}

// said is all that the client is told.
func said(response *admissionv1.AdmissionResponse) string {
	return strings.TrimSpace(response.Result.Message + "\n" + strings.Join(response.Warnings, "\n"))
}
