package watch

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"

	"github.com/plumbline-k8s/plumbline/internal/testing/apistub"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

// roomForTen holds ten pods of one shape.
const roomForTen = baseBytes + 10*bytesPerPod + bytesPerShape

func replicas(count int) (pods []string) {
	for i := range count {
		pods = append(pods, replica(fmt.Sprint("cart-", i)))
	}
	return pods
}

func (w *watched) wantPodsDropped(t *testing.T) {
	t.Helper()
	apistub.Await(t, "the pods to be dropped", func() bool {
		return strings.Contains(strings.Join(w.logged(), "\n"), "raise the limit") && w.workloads.room.held.Load() == 0
	})
	if w.Pods() != TooManyPods || w.Workloads() != nil {
		t.Errorf("the state is %d, with the workloads %v", w.Pods(), w.Workloads().All())
	}
	w.api.Put(fixture.Pool("later"))
	w.awaitPools(t, "later")
}

func TestPodsAreHeldWithinTheMemoryLimit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		limit int64
		pods  []string
		want  Pods
	}{
		"as many as fit":         {roomForTen, replicas(10), SomePods},
		"one more":               {roomForTen, replicas(11), TooManyPods},
		"fewer, with two shapes": {roomForTen, append(replicas(3), fixture.RunningPod("db", "db", "n1", "nodeSelector: {a: b}")), TooManyPods},
		"no limit":               {0, replicas(11), SomePods},
		"no pods":                {roomForTen, nil, NoPods},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := startWithin(t, karpenterCluster(t, append(c.pods, poolNode)...), c.limit)
			apistub.Await(t, "readiness", w.Ready)
			if c.want == TooManyPods {
				w.wantPodsDropped(t)
			} else if w.Pods() != c.want || w.podsOnWeb() != len(c.pods) {
				t.Errorf("the state is %d, with %d pods", w.Pods(), w.podsOnWeb())
			}
		})
	}
}

func TestPodsThatOutgrowTheLimitAreDropped(t *testing.T) {
	t.Parallel()
	pods := replicas(11)
	w := startWithin(t, karpenterCluster(t, poolNode, pods[0]), roomForTen)
	apistub.Await(t, "readiness", w.Ready)
	w.api.Put(pods[1:10]...)
	apistub.Await(t, "ten pods", func() bool { return w.podsOnWeb() == 10 })
	w.api.Put(pods[10])
	w.wantPodsDropped(t)
}

func TestPodsAreCountedAgainAfterAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		index := newWorkloadIndex(logr.Discard(), baseBytes)
		var watches atomic.Int32
		go index.followPods(t.Context(), func(ctx context.Context) {
			if watches.Add(1) == 1 {
				index.room.takeOne(1)
			}
			<-ctx.Done()
		})
		store := &Store{workloads: index}
		time.Sleep(overflowPause - time.Second)
		if store.Pods() != TooManyPods || watches.Load() != 1 {
			t.Errorf("in the pause, the state is %d after %d watches", store.Pods(), watches.Load())
		}
		time.Sleep(2 * time.Second)
		if store.Pods() == TooManyPods || watches.Load() != 2 {
			t.Errorf("after it, the state is %d after %d watches", store.Pods(), watches.Load())
		}
	})
}
