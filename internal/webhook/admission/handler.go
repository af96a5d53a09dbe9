// Package admission answers the API server's reviews. Whatever goes wrong here, the write is admitted.
package admission

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/semaphore"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/webhook/metrics"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Cluster is the view that reviews are judged against. watch.Store is the real one.
type Cluster interface {
	Ready() bool
	Snapshot() *watch.Snapshot
	Confirm(ctx context.Context, wanted []model.GroupKind, patience time.Duration) (*watch.Snapshot, error)
	ConfirmCRD(context.Context, model.GroupKind) (*watch.Snapshot, error)
	ConfirmPods(ctx context.Context, workloads []model.WorkloadRef, patience time.Duration) (changed bool, err error)
	Expect(*model.Object)
	ExpectRemoval(*model.Object)
	Settle(kind string, limit time.Duration) (arrived bool)
	ClassesUnsettled() bool
	Claims() watch.Claims
	Workloads() *model.Workloads
	Pods() watch.Pods
}

// Trail takes the warnings of writes. events.Trail is the real one.
type Trail interface {
	Add(o *model.Object, isNew bool, f finding.Finding)
}

// Handlers serves the three routes.
type Handlers struct {
	config  *config.Config
	cluster Cluster
	trail   Trail
	metrics *metrics.Metrics
	log     logr.Logger
	gate    *gate
	locks   *writeLocks
	// withWorkloads bounds the reviews that go through the workloads at once, and so their memory.
	withWorkloads *semaphore.Weighted
}

// New returns the Handlers.
func New(settings *config.Config, cluster Cluster, trail Trail, instruments *metrics.Metrics, log logr.Logger) *Handlers {
	return &Handlers{
		config: settings, cluster: cluster, trail: trail, metrics: instruments, log: log,
		gate: newGate(), locks: newWriteLocks(), withWorkloads: semaphore.NewWeighted(2),
	}
}

// hook is what differs between /validate and /mutate.
type hook struct {
	name         string
	warningBytes int
	concerns     func(*admission.Request) bool
	judge        func(context.Context, *write) outcome
}

// Routes maps paths to handlers.
func (h *Handlers) Routes() map[string]http.Handler {
	validating := hook{name: "validate", warningBytes: validateWarningBytes, concerns: h.isValidated, judge: h.validate}
	mutating := hook{name: "mutate", warningBytes: mutateWarningBytes, concerns: isMutated, judge: h.mutate}
	return map[string]http.Handler{
		"/validate":    h.serve(h.answer(validating)),
		"/mutate":      h.serve(h.answer(mutating)),
		"/mutate-node": h.serve(h.mutateNode),
	}
}

func (h *Handlers) serve(handle admission.HandlerFunc) http.Handler {
	// The default logger encodes six fields of each review, twice, for lines that are almost never written.
	plainLogger := func(base logr.Logger, _ *admission.Request) logr.Logger { return base }
	return withInFlight(h.gate.guard(&admission.Webhook{Handler: handle, LogConstructor: plainLogger}))
}

// outcome is what a hook makes of a write.
type outcome struct {
	findings []finding.Finding
	skipped  []finding.Skip
	changes  []mutate.Change
	patch    []mutate.Operation
	// unheard findings go to the log and the metrics, and not to the client.
	unheard bool
	// unchecked is set if the write was not checked in full.
	unchecked metrics.Reason
	// write is nil where the review was not read.
	write *write
}

func (o *outcome) refuses() bool { return finding.Count(o.findings, finding.Error) > 0 }

// add takes in a further outcome of the validating hook.
func (o *outcome) add(other outcome) {
	o.findings = append(o.findings, other.findings...)
	finding.Sort(o.findings)
	o.skipped = append(o.skipped, other.skipped...)
	if o.unchecked == "" {
		o.unchecked = other.unchecked
	}
}

func (h *Handlers) answer(hook hook) admission.HandlerFunc {
	return func(ctx context.Context, request admission.Request) admission.Response {
		started := time.Now()
		var out outcome
		if hook.name == "validate" {
			h.readScaleAsEdit(&request)
		}
		switch {
		case request.SubResource != "" || !hook.concerns(&request):
		case inFlightOf(ctx).turnedAway:
			out = h.unchecked(located(&request), metrics.Overloaded, "too many large objects arrived at once")
		case isQuick(&request):
			out = h.inTime(ctx, &request, h.judge(ctx, hook, &request))
		default:
			out = h.judgeInTime(ctx, hook, &request)
		}
		response, verdict := respond(&request, out, hook.warningBytes)
		h.record(hook.name, verdict, &request, out)
		h.metrics.Latency.WithLabelValues(hook.name, kindLabel(&request)).Observe(time.Since(started).Seconds())
		return response
	}
}

// judgeInTime answers when the time is up, and tells the rules to stop.
func (h *Handlers) judgeInTime(ctx context.Context, hook hook, request *admission.Request) outcome {
	done := make(chan outcome, 1)
	inFlightOf(ctx).work.Go(func() { done <- h.judge(ctx, hook, request) })
	select {
	case out := <-done:
		return h.inTime(ctx, request, out)
	case <-ctx.Done():
		return h.outOfTime(request)
	}
}

// inTime drops an outcome that is late. The rules may have stopped halfway, and the API server may have gone on without us.
func (h *Handlers) inTime(ctx context.Context, request *admission.Request, out outcome) outcome {
	if inFlightOf(ctx).isLate() {
		return h.outOfTime(request)
	}
	return out
}

func (h *Handlers) outOfTime(request *admission.Request) outcome {
	return h.unchecked(located(request), metrics.Timeout, "Plumbline ran out of time")
}

func (h *Handlers) judge(ctx context.Context, hook hook, request *admission.Request) (out outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			h.metrics.Panics.Inc()
			h.log.Error(fmt.Errorf("%v", cause), "recovered from a panic", "kind", request.Kind.Kind, "name", request.Name, "stack", string(debug.Stack()))
			out = h.unchecked(located(request), metrics.Panic, "Plumbline met a bug of its own")
		}
	}()
	w, err := readWrite(request)
	switch {
	case err != nil:
		return h.unchecked(located(request), metrics.Undecodable, "Plumbline could not decode it")
	case w.subject().Deleting:
		return outcome{}
	case h.cluster.Ready():
		out = hook.judge(ctx, w)
		out.write = w
		return out
	case w.changesNothing():
		return outcome{}
	default:
		return h.unchecked(located(request), metrics.NotReady, "Plumbline has not read the cluster yet")
	}
}

func located(request *admission.Request) finding.Location {
	return finding.Location{Kind: request.Kind.Kind, Name: request.Name}
}

// unchecked takes why as a clause.
func (h *Handlers) unchecked(at finding.Location, reason metrics.Reason, why string) outcome {
	findings := h.config.Policy.Judge(nil, validate.Circumstances{}, input.AdmittedUnchecked(at, why))
	return outcome{unchecked: reason, findings: findings}
}

// outcomeOf also counts and logs the panics that the engine survived.
func (h *Handlers) outcomeOf(result validate.Result) outcome {
	out := outcome{findings: result.Findings, skipped: result.Skipped}
	for _, bug := range result.Panics {
		h.metrics.Panics.Inc()
		h.log.Error(bug, "recovered from a panic")
		out.unchecked = metrics.Panic
	}
	return out
}
