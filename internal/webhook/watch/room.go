package watch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// What the server needs, in bytes, with the room for garbage and for reviews. docs/performance.md has the measurements.
const (
	baseBytes     = 64 << 20
	bytesPerPod   = 1 << 10
	bytesPerShape = 8 << 10
	// overflowPause is how long the server does without pods before it counts them again.
	overflowPause = 10 * time.Minute
)

// Pods says what the server knows of the cluster's pods.
type Pods int

// The states of that knowledge.
const (
	// NoPods also stands for pods that may not be read.
	NoPods Pods = iota
	SomePods
	TooManyPods
)

// Pods costs far less than Workloads.
func (s *Store) Pods() Pods {
	index := s.workloads
	index.mu.Lock()
	defer index.mu.Unlock()
	switch {
	case index.room.isFull.Load():
		return TooManyPods
	case index.seesPods() && len(index.byKind[model.PodKind].parts) > 0:
		return SomePods
	}
	return NoPods
}

// seesPods needs the lock.
func (index *workloadIndex) seesPods() bool {
	return index.byKind[model.PodKind].synced && index.byKind[model.NodeKind].synced && !index.room.isFull.Load()
}

// podRoom keeps the pods within the memory limit.
type podRoom struct {
	limit int64
	// held counts the pods in the mirror, and arriving those of a list that is not yet complete.
	held, arriving atomic.Int64
	isFull         atomic.Bool
	overflowed     chan struct{}
}

// takeOne reports whether there is room for one more pod.
func (r *podRoom) takeOne(shapes int) bool {
	needed := baseBytes + max(r.held.Load()+1, r.arriving.Add(1))*bytesPerPod + int64(shapes)*bytesPerShape
	if r.limit > 0 && needed > r.limit && !r.isFull.Swap(true) {
		signal(r.overflowed)
	}
	return !r.isFull.Load()
}

// counted needs the lock.
func (m *partMirror) counted() {
	if m.kind == model.PodKind {
		m.index.room.held.Store(int64(len(m.parts)))
		m.index.room.arriving.Store(0)
	}
}

// followPods runs the watch for as long as the pods fit.
func (index *workloadIndex) followPods(ctx context.Context, run func(context.Context)) {
	for ctx.Err() == nil {
		following, stop := context.WithCancel(ctx)
		var running sync.WaitGroup
		running.Go(func() { run(following) })
		select {
		case <-ctx.Done():
		case <-index.room.overflowed:
			index.log.Error(nil, "the cluster has more pods than the memory limit allows for, so the rules on workloads are off; raise the limit", "limitMiB", index.room.limit>>20)
		}
		stop()
		running.Wait()
		index.dropPods()
		sleep(ctx, overflowPause)
		index.room.isFull.Store(false)
	}
}

func (index *workloadIndex) dropPods() {
	index.mu.Lock()
	defer index.mu.Unlock()
	pods := index.byKind[model.PodKind]
	pods.parts, pods.synced, pods.failedOnce = map[types.NamespacedName]model.WorkloadPart{}, false, true
	pods.counted()
	index.invalidate()
}
