package events

import (
	"context"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

const (
	// Retry is the pause after a write that failed.
	Retry = 10 * time.Second
	// renewal is well within the hour for which the API server keeps an Event.
	renewal = 30 * time.Minute
)

// Backlog keeps an Event alive for each open finding.
type Backlog struct {
	client  corev1client.EventsGetter
	log     logr.Logger
	limiter *rate.Limiter
	// pending are the Events of the last audit that are still to be written, in order.
	pending []*corev1.Event
	// told says when each of the last audit's Events was written.
	told map[string]time.Time
}

// NewBacklog returns one that does nothing until Run.
func NewBacklog(client corev1client.EventsGetter, log logr.Logger) *Backlog {
	return &Backlog{client: client, log: log, limiter: newLimiter()}
}

// Run writes the Events of each audit that arrives. Those of the audit before that are still unwritten are dropped.
func (b *Backlog) Run(ctx context.Context, audits <-chan []*corev1.Event) {
	for {
		var again <-chan time.Time
		if pause := b.writeSome(ctx); len(b.pending) > 0 {
			again = time.After(pause)
		}
		select {
		case <-ctx.Done():
			return
		case open := <-audits:
			b.reopen(open)
		case <-again:
		}
	}
}

func (b *Backlog) reopen(open []*corev1.Event) {
	told := map[string]time.Time{}
	for _, event := range open {
		told[event.Name] = b.told[event.Name]
	}
	b.told = told
	b.pending = slices.DeleteFunc(open, func(event *corev1.Event) bool { return time.Since(told[event.Name]) < renewal })
	// What has never been told comes before what is only renewed.
	slices.SortStableFunc(b.pending, func(x, y *corev1.Event) int { return told[x.Name].Compare(told[y.Name]) })
}

// writeSome writes as many Events as the rate allows, and returns how long the rest must wait.
func (b *Backlog) writeSome(ctx context.Context) time.Duration {
	for len(b.pending) > 0 && b.limiter.Allow() {
		event := b.pending[0]
		err := write(ctx, b.client, event)
		if err != nil {
			b.log.Info("an Event could not be written", "error", err.Error())
		}
		switch {
		case err == nil || apierrors.IsInvalid(err) || apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
			b.told[event.Name] = time.Now()
			b.pending = b.pending[1:]
		case apierrors.IsForbidden(err):
			b.pending = nil // the next audit tries again
		default:
			return Retry
		}
	}
	return Interval
}
