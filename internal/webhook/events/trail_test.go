package events

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// tracing is a running Trail, whose cache has one pool or none.
type tracing struct {
	*Trail
	api    *fake.Clientset
	stored atomic.Pointer[model.Object]
}

func startTrail(t *testing.T, stored *model.Object) *tracing {
	r := &tracing{api: fake.NewSimpleClientset()}
	r.stored.Store(stored)
	r.Trail = NewTrail(r.api.CoreV1(), func(*model.Object) *model.Object { return r.stored.Load() }, logr.Discard())
	go func() { _ = r.Start(t.Context()) }()
	return r
}

// pass moves the bubble's clock.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestOnlyAStoredObjectGetsAnEvent(t *testing.T) {
	genuine, edited := pool("real"), pool("real")
	edited.Generation++
	for name, c := range map[string]struct {
		// before is in the cache at the review, and after once the delay has passed.
		before, reviewed, after *model.Object
		delay                   time.Duration
		isNew, isWritten        bool
	}{
		"an edit":                               {before: genuine, reviewed: genuine, after: genuine, isWritten: true},
		"an edit that is stored a little later": {before: genuine, reviewed: edited, after: edited, delay: arrival / 2, isWritten: true},
		"an edit that is then refused":          {before: genuine, reviewed: edited, after: genuine},
		"a deletion":                            {before: genuine, reviewed: genuine, isWritten: true},
		"an edit with a made-up UID":            {before: genuine, reviewed: pool("made-up"), after: genuine},
		"an edit of what does not exist":        {reviewed: genuine},
		"a create":                              {isNew: true, reviewed: genuine, after: genuine, delay: arrival / 2, isWritten: true},
		"a create that has no UID yet":          {isNew: true, reviewed: pool(""), after: genuine, delay: arrival / 2, isWritten: true},
		"a create that is never stored":         {isNew: true, reviewed: genuine},
		"a create that is stored later":         {isNew: true, reviewed: pool(""), after: genuine, delay: 2 * arrival},
		"a create that another one beats":       {isNew: true, reviewed: pool("loser"), after: genuine},
		"a create of a name in use":             {isNew: true, before: genuine, reviewed: pool(""), after: genuine},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				trail := startTrail(t, c.before)
				trail.Add(c.reviewed, c.isNew, warningOf("A fault."))
				pass(c.delay)
				trail.stored.Store(c.after)
				pass(time.Minute)
				got := storedEvents(t, trail.api)
				if (len(got) == 1) != c.isWritten || c.isWritten && got[0].InvolvedObject.UID != "real" {
					t.Errorf("got %+v", got)
				}
			})
		})
	}
}

func TestAWarningThatComesBackRenewsItsEvent(t *testing.T) {
	for name, c := range map[string]struct {
		uid, message string
		counts       []int32
	}{
		"the same warning":         {"real", "A fault.", []int32{2}},
		"another warning":          {"real", "Another fault.", []int32{1, 1}},
		"a pool that is made anew": {"anew", "A fault.", []int32{1, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				trail := startTrail(t, pool("real"))
				trail.Add(pool("real"), false, warningOf("A fault."))
				pass(time.Minute)
				trail.stored.Store(pool(c.uid))
				trail.Add(pool(c.uid), false, warningOf(c.message))
				synctest.Wait()
				var counts []int32
				for _, event := range storedEvents(t, trail.api) {
					counts = append(counts, event.Count)
					if event.LastTimestamp.After(event.FirstTimestamp.Time) != (event.Count > 1) {
						t.Errorf("seen %d times, from %v to %v", event.Count, event.FirstTimestamp, event.LastTimestamp)
					}
				}
				if !slices.Equal(counts, c.counts) {
					t.Errorf("got the counts %v, want %v", counts, c.counts)
				}
			})
		})
	}
}

func TestAFloodOfWarningsIsBoundedAndHoldsUpNoReview(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := fake.NewSimpleClientset()
		trail := NewTrail(api.CoreV1(), func(o *model.Object) *model.Object { return o }, logr.Discard())
		for i := range 2 * mostWaiting { // nothing takes them yet, so an Add that waited would deadlock
			trail.Add(pool("real"), false, warningOf(fmt.Sprint("Fault ", i)))
		}
		go func() { _ = trail.Start(t.Context()) }()
		for _, step := range []struct {
			after time.Duration
			want  int
		}{{Interval / 2, Burst}, {Interval, Burst + 1}, {time.Hour, mostWaiting}} {
			pass(step.after)
			if got := len(storedEvents(t, api)); got != step.want {
				t.Errorf("after a further %s: %d Events, want %d", step.after, got, step.want)
			}
		}
	})
}
