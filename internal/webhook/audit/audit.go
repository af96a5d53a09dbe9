// Package audit checks what is stored, since writes pass while the webhook is down and old objects were never checked.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/webhook/events"
	"github.com/plumbline-k8s/plumbline/internal/webhook/metrics"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// quiet lets the objects of one apply arrive before they are judged together.
const quiet = 2 * time.Second

// Cluster is what is audited. watch.Store is the real one.
type Cluster interface {
	Ready() bool
	Snapshot() *watch.Snapshot
	Workloads() *model.Workloads
	Changed() <-chan struct{}
}

// Auditor reports open findings as Events and as a gauge.
type Auditor struct {
	Engine   *validate.Engine
	Store    Cluster
	Events   corev1client.EventsGetter
	Metrics  *metrics.Metrics
	Log      logr.Logger
	Interval time.Duration
	// Fleet lists what runs in the cluster. It may be nil, and may return nil.
	Fleet func(context.Context) (*model.Fleet, error)

	fleet   *model.Fleet
	fleetAt time.Time
}

// Run audits on every change and on a timer, until the context ends.
func (a *Auditor) Run(ctx context.Context) {
	defer a.Metrics.OpenFindings.Reset()
	audits := make(chan []*corev1.Event, 1)
	go events.NewBacklog(a.Events, a.Log).Run(ctx, audits)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(quiet):
		}
		if !a.Store.Ready() {
			continue
		}
		drain(a.Store.Changed()) // this audit sees those changes
		open := a.audit(ctx)
		drain(audits)
		audits <- open
		select {
		case <-ctx.Done():
		case <-a.Store.Changed():
		case <-time.After(a.Interval):
		}
	}
}

func drain[T any](channel <-chan T) {
	select {
	case <-channel:
	default:
	}
}

// audit sets the gauges, and returns an Event for each error and then for each warning.
func (a *Auditor) audit(ctx context.Context) []*corev1.Event {
	// The engine recovers from a panic on one object. Any other must still not take the webhook down.
	defer func() {
		if cause := recover(); cause != nil {
			a.Metrics.Panics.Inc()
			a.Log.Error(fmt.Errorf("%v", cause), "recovered from a panic", "stack", string(debug.Stack()))
		}
	}()
	view := a.Store.Snapshot()
	findings := a.check(ctx, view)
	a.Metrics.OpenFindings.Reset()
	var open []*corev1.Event
	for _, f := range findings {
		o := objectOf(f, view)
		kind := "workload" // these are of any kind, and a label's values must be few
		isNode := f.Kind == model.NodeKind || f.Kind == model.NodeClaim
		if o != nil || isNode || f.Kind == "" {
			kind = cmp.Or(f.Kind, "cluster")
		}
		a.Metrics.OpenFindings.WithLabelValues(kind, f.Rule, string(f.Severity)).Inc()
		switch {
		case f.Severity == finding.Note:
		case f.Kind == "": // there is no object to put an Event on
			a.Log.Info("the audit found a fault of the cluster", "finding", f.String())
		case o != nil:
			open = append(open, events.On(o, f))
		case isNode:
			// Its cause may name a workload, which not everyone who reads this Event may see.
			open = append(open, events.OnWorkload(events.Summary(f, "Run plumbline explain node/"+f.Name+".")))
		default:
			open = append(open, events.OnWorkload(f))
		}
	}
	a.Metrics.LastAudit.SetToCurrentTime()
	return open
}

// check returns the open findings, with the gravest first.
func (a *Auditor) check(ctx context.Context, view *watch.Snapshot) []finding.Finding {
	a.refreshFleet(ctx)
	world := view.World.With(func(facts *model.Facts) {
		facts.Workloads, facts.Fleet, facts.Now = a.Store.Workloads(), a.fleet, time.Now()
	})
	result := a.Engine.Judge(ctx, validate.Everything(world), validate.Circumstances{Occasion: validate.InFiles})
	for _, bug := range result.Panics {
		a.Metrics.Panics.Inc()
		a.Log.Error(bug, "recovered from a panic")
	}
	finding.Sort(result.Findings)
	return result.Findings
}

// refreshFleet lists at most once in an interval, since audits also follow every change.
func (a *Auditor) refreshFleet(ctx context.Context) {
	if a.Fleet == nil || a.Store.Workloads() == nil || time.Since(a.fleetAt) < a.Interval {
		return
	}
	var err error
	a.fleet, a.fleetAt = nil, time.Now() // so that two are never held
	if a.fleet, err = a.Fleet(ctx); err != nil {
		a.Log.Error(err, "the audit leaves out what is stuck, since the nodes could not be listed")
	}
}

// objectOf returns the pool, overlay or class that a finding is about, or nil if it is about a workload.
func objectOf(f finding.Finding, view *watch.Snapshot) *model.Object {
	if own, isOwn := kinds.Get(f.Kind); isOwn {
		return view.World.Get(own.GroupKind, f.Name)
	}
	for _, kind := range view.Schema.Kinds() {
		o := view.World.Get(model.GroupKind{Group: kind.Group, Kind: f.Kind}, f.Name)
		if o != nil {
			return o
		}
	}
	return nil
}
