package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const (
	// A first audit may have thousands of findings, and each Event is a write to etcd.
	eventBurst    = 25
	eventInterval = time.Second
	eventRetry    = 10 * time.Second
	// longestMessage is within the API server's limit of 1 KiB.
	longestMessage = 1000
	component      = "plumbline"
)

// eventWriter tells each open finding once, at a limited rate.
type eventWriter struct {
	events  corev1client.EventsGetter
	log     logr.Logger
	limiter *rate.Limiter
	// pending are the Events of the last audit that are still to be written, in order.
	pending []*corev1.Event
	// told has the names of the last audit's Events that have been written.
	told map[string]bool
}

func newEventWriter(events corev1client.EventsGetter, log logr.Logger) *eventWriter {
	return &eventWriter{events: events, log: log, limiter: rate.NewLimiter(rate.Every(eventInterval), eventBurst)}
}

// run writes the Events of each audit that arrives. Those of the audit before that are still unwritten are dropped.
func (w *eventWriter) run(ctx context.Context, audits <-chan []*corev1.Event) {
	for {
		var again <-chan time.Time
		if pause := w.writeSome(ctx); len(w.pending) > 0 {
			again = time.After(pause)
		}
		select {
		case <-ctx.Done():
			return
		case open := <-audits:
			w.reopen(open)
		case <-again:
		}
	}
}

func (w *eventWriter) reopen(open []*corev1.Event) {
	told := map[string]bool{}
	for _, event := range open {
		if w.told[event.Name] {
			told[event.Name] = true
		}
	}
	w.told = told
	w.pending = slices.DeleteFunc(open, func(event *corev1.Event) bool { return told[event.Name] })
}

// writeSome writes as many Events as the rate allows, and returns how long the rest must wait.
func (w *eventWriter) writeSome(ctx context.Context) time.Duration {
	for len(w.pending) > 0 && w.limiter.Allow() {
		event := w.pending[0]
		_, err := w.events.Events(event.Namespace).Create(ctx, event, metav1.CreateOptions{})
		if err != nil && !apierrors.IsAlreadyExists(err) {
			w.log.Info("an Event could not be written", "error", err.Error())
		}
		switch {
		case err == nil || apierrors.IsAlreadyExists(err) || apierrors.IsInvalid(err) || isNamespaceGone(err):
			w.told[event.Name] = true
			w.pending = w.pending[1:]
		case apierrors.IsForbidden(err):
			w.pending = nil // the next audit tries again
		default:
			return eventRetry
		}
	}
	return eventInterval
}

func isNamespaceGone(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}

// eventOn reports a finding about one of Karpenter's objects.
func eventOn(o *model.Object, f finding.Finding) *corev1.Event {
	event := newEvent(f, o.UID+f.Rule+f.Message)
	event.InvolvedObject = corev1.ObjectReference{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, UID: types.UID(o.UID)}
	event.Message = text.Cut(f.String(), longestMessage)
	return event
}

// workloadEvent reports a finding about a workload. Its message counts pods, so that is no part of the fault.
func workloadEvent(f finding.Finding) *corev1.Event {
	event := newEvent(f, f.Object()+f.Rule)
	event.InvolvedObject = corev1.ObjectReference{Kind: f.Kind, Namespace: f.Namespace, Name: f.Name}
	event.Message = text.Cut(f.Object()+": "+f.String(), longestMessage)
	event.Namespace = cmp.Or(f.Namespace, event.Namespace) // those who may read the workload, and no others, see it
	return event
}

// newEvent names the Event after the fault, so that a new leader does not repeat it.
func newEvent(f finding.Finding, fault string) *corev1.Event {
	digest := sha256.Sum256([]byte(fault))
	reason := "PlumblineWarning"
	if f.Severity == finding.Error {
		reason = "PlumblineError"
	}
	now := metav1.Now()
	return &corev1.Event{
		// Events on cluster-scoped objects live in the default namespace.
		ObjectMeta:     metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: fmt.Sprintf("plumbline.%x", digest[:12])},
		Type:           corev1.EventTypeWarning,
		Reason:         reason,
		Source:         corev1.EventSource{Component: component},
		Count:          1,
		FirstTimestamp: now,
		LastTimestamp:  now,
	}
}
