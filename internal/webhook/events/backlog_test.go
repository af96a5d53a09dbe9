package events

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

// startBacklog returns a function that hands it an audit with these faults.
func startBacklog(t *testing.T, api *fake.Clientset) (audit func(faults ...string)) {
	audits := make(chan []*corev1.Event)
	go NewBacklog(api.CoreV1(), logr.Discard()).Run(t.Context(), audits)
	return func(faults ...string) {
		var open []*corev1.Event
		for _, fault := range faults {
			open = append(open, On(pool("real"), warningOf(fault)))
		}
		audits <- open
		synctest.Wait()
	}
}

func TestAnOpenFaultRenewsItsEvent(t *testing.T) {
	const fault = "A fault."
	for name, c := range map[string]struct {
		pause            time.Duration
		closes, restarts bool
		count            int32
	}{
		"just before it is due":     {pause: renewal - time.Second, count: 1},
		"when it is due":            {pause: renewal, count: 2},
		"it closes, and comes back": {closes: true, count: 2},
		"under another leader":      {restarts: true, count: 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				api := fake.NewSimpleClientset()
				audit := startBacklog(t, api)
				audit(fault)
				pass(c.pause)
				if c.closes {
					audit()
				}
				if c.restarts {
					audit = startBacklog(t, api)
				}
				audit(fault)
				if got := storedEvents(t, api); len(got) != 1 || got[0].Count != c.count {
					t.Errorf("got %+v, want one with the count %d", got, c.count)
				}
			})
		})
	}
}

func TestANewFaultComesBeforeRenewals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := fake.NewSimpleClientset()
		audit := startBacklog(t, api)
		var faults []string
		for i := range Burst {
			faults = append(faults, fmt.Sprint("Fault ", i))
		}
		audit(faults...)
		pass(renewal)
		audit(append(faults, "News.")...)
		isNews := func(event corev1.Event) bool { return event.Name == On(pool("real"), warningOf("News.")).Name }
		if !slices.ContainsFunc(storedEvents(t, api), isNews) {
			t.Error("the renewals took the whole burst")
		}
	})
}

func TestAWriteThatFailsOnce(t *testing.T) {
	for name, c := range map[string]struct {
		failure error
		// The Events that are stored after the pause, and after the next audit.
		retried, audited int
	}{
		"an outage is waited out":          {apierrors.NewServiceUnavailable("down"), 2, 2},
		"a ban lasts until the next audit": {apierrors.NewForbidden(corev1.Resource("events"), "", errors.New("no")), 0, 2},
		"an invalid Event is passed over":  {apierrors.NewInvalid(corev1.SchemeGroupVersion.WithKind("Event").GroupKind(), "", nil), 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				api := fake.NewSimpleClientset()
				creates := 0
				api.PrependReactor("create", "events", func(clienttesting.Action) (bool, runtime.Object, error) {
					creates++
					return creates == 1, nil, c.failure
				})
				audit := startBacklog(t, api)
				audit("One.", "Two.")
				pass(Retry)
				retried := len(storedEvents(t, api))
				audit("One.", "Two.")
				if audited := len(storedEvents(t, api)); retried != c.retried || audited != c.audited {
					t.Errorf("got %d and then %d Events, want %d and %d", retried, audited, c.retried, c.audited)
				}
			})
		})
	}
}
