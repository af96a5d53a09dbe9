package events

import (
	"cmp"
	"context"
	"time"

	"github.com/go-logr/logr"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const (
	// mostWaiting bounds the memory of a burst. The log has what is dropped.
	mostWaiting = 500
	// arrival is how long a write may take to reach the cache. One that takes longer was not stored.
	arrival     = 5 * time.Second
	arrivalPoll = 50 * time.Millisecond
)

// Trail writes the warnings of admitted writes, off the path of their reviews.
type Trail struct {
	client corev1client.EventsGetter
	log    logr.Logger
	// cached returns the object of that kind and name that the server has seen stored, or nil.
	cached  func(*model.Object) *model.Object
	waiting chan warning
}

type warning struct {
	// object has only its kind, name, UID and generation.
	object  *model.Object
	finding finding.Finding
	// awaitedUntil is zero for an object that is known to be stored.
	awaitedUntil time.Time
}

// NewTrail returns one that writes nothing until Start.
func NewTrail(client corev1client.EventsGetter, cached func(*model.Object) *model.Object, log logr.Logger) *Trail {
	return &Trail{client: client, cached: cached, log: log, waiting: make(chan warning, mostWaiting)}
}

// Add never waits. Any pod can send us a review, so it passes over one that is not of a stored object, or of a new name.
func (t *Trail) Add(o *model.Object, isNew bool, f finding.Finding) {
	w := warning{object: &model.Object{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, UID: o.UID, Generation: o.Generation}, finding: f}
	switch cached := t.cached(o); {
	case cached != nil && cached.UID == o.UID && cached.Generation >= o.Generation:
	case cached != nil && cached.UID == o.UID || isNew && cached == nil:
		w.awaitedUntil = time.Now().Add(arrival)
	default:
		return
	}
	select {
	case t.waiting <- w:
	default:
	}
}

// NeedLeaderElection tells the manager that every replica writes its own.
func (*Trail) NeedLeaderElection() bool { return false }

// Start writes until the context ends.
func (t *Trail) Start(ctx context.Context) error {
	limiter := newLimiter()
	for {
		select {
		case <-ctx.Done():
			return nil
		case w := <-t.waiting:
			if !t.isStored(w) || limiter.Wait(ctx) != nil {
				continue
			}
			if err := write(ctx, t.client, On(w.object, w.finding)); err != nil {
				t.log.Info("an Event could not be written", "error", err.Error())
			}
		}
	}
}

// isStored also learns the UID, which a new object lacks in the mutating hook.
func (t *Trail) isStored(w warning) bool {
	for !w.awaitedUntil.IsZero() {
		if cached := t.cached(w.object); cached != nil && cached.Generation >= w.object.Generation {
			w.object.UID = cmp.Or(w.object.UID, cached.UID)
			return w.object.UID == cached.UID
		}
		if time.Now().After(w.awaitedUntil) {
			return false
		}
		time.Sleep(arrivalPoll)
	}
	return true
}
