package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/webhook/events"
	"github.com/plumbline-k8s/plumbline/internal/webhook/metrics"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

type fakeCluster struct {
	view      atomic.Pointer[watch.Snapshot]
	workloads atomic.Pointer[model.Workloads]
	changed   chan struct{}
}

func (c *fakeCluster) Ready() bool                 { return true }
func (c *fakeCluster) Snapshot() *watch.Snapshot   { return c.view.Load() }
func (c *fakeCluster) Workloads() *model.Workloads { return c.workloads.Load() }
func (c *fakeCluster) Changed() <-chan struct{}    { return c.changed }

// fakeEvents keeps what is created, unless it has a failure to give.
type fakeEvents struct {
	corev1client.EventInterface

	mu       sync.Mutex
	failure  error
	attempts int
	created  []*corev1.Event
}

func (e *fakeEvents) Events(string) corev1client.EventInterface { return e }

func (e *fakeEvents) Create(_ context.Context, event *corev1.Event, _ metav1.CreateOptions) (*corev1.Event, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.attempts++
	if e.failure == nil && e.named(event.Name) != nil {
		return nil, apierrors.NewAlreadyExists(corev1.Resource("events"), event.Name)
	}
	if e.failure == nil {
		e.created = append(e.created, event)
	}
	return event, e.failure
}

func (e *fakeEvents) named(name string) *corev1.Event {
	if at := slices.IndexFunc(e.created, func(event *corev1.Event) bool { return event.Name == name }); at >= 0 {
		return e.created[at]
	}
	return nil
}

func (e *fakeEvents) Patch(_ context.Context, name string, _ types.PatchType, patch []byte, _ metav1.PatchOptions, _ ...string) (*corev1.Event, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.named(name), json.Unmarshal(patch, e.named(name))
}

func (e *fakeEvents) failWith(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failure = err
}

// audited is a running Auditor, on the clock of a synctest bubble.
type audited struct {
	*testing.T
	cluster *fakeCluster
	events  *fakeEvents
	metrics *metrics.Metrics
	target  release.ID
}

func inBubble(t *testing.T, sources config.Sources, test func(audited)) {
	settings, err := config.Load(sources)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		a := audited{T: t, target: settings.Target, cluster: &fakeCluster{changed: make(chan struct{}, 1)}, events: new(fakeEvents), metrics: metrics.New(prometheus.NewRegistry())}
		a.store()
		auditor := &Auditor{Engine: settings.Engine, Store: a.cluster, Events: a.events, Metrics: a.metrics, Log: logr.Discard(), Interval: time.Hour}
		go auditor.Run(t.Context())
		test(a)
	})
}

// store replaces the cluster's objects. Each has its name as its UID.
func (a audited) store(objects ...string) {
	running, err := release.ID{Major: 1, Minor: 14, Patch: 1}.For("aws")
	if err != nil {
		a.Fatal(err)
	}
	world := fixture.World(a, objects...).With(func(facts *model.Facts) {
		facts.Release, facts.Target = running.ID, a.target
		facts.CRDs = new(model.CRDsOf(running))
	})
	for _, pool := range world.Pools() {
		pool.UID = pool.Name
	}
	a.cluster.view.Store(&watch.Snapshot{World: world, Schema: running.Schema})
	drain(a.cluster.changed)
	a.cluster.changed <- struct{}{}
}

// after lets time pass, and returns the Events so far.
func (a audited) after(d time.Duration) []*corev1.Event {
	time.Sleep(d)
	synctest.Wait()
	a.events.mu.Lock()
	defer a.events.mu.Unlock()
	return a.events.created
}

func brokenPool(name string) string {
	return fixture.Pool(name, "@capacity In spot", "@capacity In on-demand")
}

func TestAFaultIsRenewedAndCountedWhileOpen(t *testing.T) {
	inBubble(t, config.Sources{}, func(a audited) {
		a.store(brokenPool("web"), fixture.Pool("good"))
		events := a.after(quiet)
		if len(events) != 1 || events[0].InvolvedObject.UID != "web" || events[0].Reason != "PlumblineError" || !strings.Contains(events[0].Message, "requirement-conflict") {
			a.Fatalf("got %+v", events)
		}
		if events := a.after(3 * time.Hour); len(events) != 1 || events[0].Count != 3 || time.Since(events[0].LastTimestamp.Time) > time.Hour {
			a.Errorf("two later audits left %+v", events)
		}
		if open := testutil.ToFloat64(a.metrics.OpenFindings.WithLabelValues("NodePool", "requirement-conflict", "error")); open != 1 {
			a.Errorf("the gauge is %v", open)
		}
		a.store(fixture.Pool("web"))
		a.after(2 * quiet)
		if series := testutil.CollectAndCount(a.metrics.OpenFindings); series != 0 {
			a.Errorf("the gauge keeps %d series after the repair", series)
		}
		a.store(brokenPool("web"))
		if events := a.after(2 * quiet); len(events) != 1 || events[0].Count != 4 {
			a.Errorf("the fault's return left %+v", events)
		}
	})
}

func TestEventsAreRateLimited(t *testing.T) {
	inBubble(t, config.Sources{}, func(a audited) {
		pools := []string{fixture.Pool("a-warning", "limits: {gpu: 1}")}
		for i := range 100 {
			pools = append(pools, brokenPool(fmt.Sprint("pool-", i)))
		}
		a.store(pools...)
		if got := len(a.after(quiet)); got != events.Burst {
			a.Errorf("got %d Events at once, want %d", got, events.Burst)
		}
		if got := len(a.after(10 * events.Interval)); got != events.Burst+10 {
			a.Errorf("got %d Events after ten intervals", got)
		}
		all := a.after(100 * events.Interval)
		if len(all) != len(pools) || all[len(all)-1].Reason != "PlumblineWarning" {
			a.Errorf("got %d Events, want %d with the warning last", len(all), len(pools))
		}
	})
}

func TestAFailedEvent(t *testing.T) {
	t.Run("is tried again after an outage", func(t *testing.T) {
		inBubble(t, config.Sources{}, func(a audited) {
			a.events.failWith(errors.New("connection refused"))
			a.store(brokenPool("web"))
			a.after(quiet)
			a.events.failWith(nil)
			if got := len(a.after(events.Retry)); got != 1 {
				a.Errorf("got %d Events", got)
			}
		})
	})
	t.Run("waits for the next audit after a refusal", func(t *testing.T) {
		inBubble(t, config.Sources{}, func(a audited) {
			a.events.failWith(apierrors.NewForbidden(corev1.Resource("events"), "", errors.New("no")))
			a.store(brokenPool("web"), brokenPool("batch"))
			a.after(30 * time.Minute)
			if a.events.attempts != 1 {
				a.Errorf("got %d attempts", a.events.attempts)
			}
		})
	})
}

func TestWhatTheTargetRefusesIsFound(t *testing.T) {
	for target, want := range map[string]int{"aws/1.8.6": 1, "aws/1.14.1": 0} {
		t.Run(target, func(t *testing.T) {
			inBubble(t, config.Sources{Target: target}, func(a audited) {
				a.store(fixture.Pool("web", "aws:cpu Gte 4"))
				events := a.after(quiet)
				if len(events) != want || want > 0 && !strings.Contains(events[0].Message, "target-refuses") {
					a.Errorf("got %+v", events)
				}
			})
		})
	}
}

func TestAPanicCostsOneObject(t *testing.T) {
	inBubble(t, config.Sources{}, func(a audited) {
		a.store(fixture.Pool("damaged"), brokenPool("web"))
		a.cluster.Snapshot().World.Pool("damaged").Node = nil // no decoded pool lacks it
		said := map[string]string{}
		for _, event := range a.after(quiet) {
			said[event.InvolvedObject.Name] += event.Message
		}
		if !strings.Contains(said["damaged"], "not-checked") || !strings.Contains(said["web"], "requirement-conflict") {
			a.Errorf("got %q", said)
		}
		if testutil.ToFloat64(a.metrics.Panics) == 0 {
			a.Error("the panic was not counted")
		}
	})
}

func TestARunningWorkloadThatNoPoolFits(t *testing.T) {
	running := func(a audited, replicas int) {
		objects := []string{fixture.PoolNode("n1", "web")}
		for i := range replicas {
			objects = append(objects, fixture.RunningPod(fmt.Sprint("cart-", i), "cart", "n1", "nodeSelector: {team: shop}"))
		}
		a.cluster.workloads.Store(fixture.ClusterWorkloads(a, objects...))
	}
	inBubble(t, config.Sources{}, func(a audited) {
		running(a, 1)
		a.store(fixture.Pool("web", "labels: {team: shop}"))
		if events := a.after(quiet); len(events) > 0 {
			a.Fatalf("a workload that fits: %+v", events)
		}
		a.store(fixture.Pool("web", "labels: {team: retail}"))
		events := a.after(2 * quiet)
		if len(events) != 1 || events[0].InvolvedObject.Kind != "Deployment" || !strings.Contains(events[0].Message, "workload-no-pool") {
			a.Fatalf("got %+v", events)
		}
		running(a, 2)
		if events := a.after(2 * time.Hour); len(events) != 1 {
			a.Errorf("another replica repeated the Event: %+v", events)
		}
		if open := testutil.ToFloat64(a.metrics.OpenFindings.WithLabelValues("workload", "workload-no-pool", "warning")); open != 1 {
			a.Errorf("the gauge is %v", open)
		}
	})
}
