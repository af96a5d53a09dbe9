package watch

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"reflect"
	goruntime "runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

const (
	unfinishedPods = "status.phase!=Succeeded,status.phase!=Failed"
	// workloadAuditPause is the least time between two audits that workloads cause. Pods change all the time.
	workloadAuditPause = 30 * time.Second
)

// workloadIndex holds what decides where pods can run. It has a lock of its own, so that pods never hold up a review.
type workloadIndex struct {
	log     logr.Logger
	changed chan struct{}
	// podsListed is signalled once the server has been allowed to list pods.
	podsListed chan struct{}
	shared     sharedPods
	room       podRoom

	mu     sync.Mutex
	byKind map[string]*partMirror
	// built is nil after a change, until someone asks.
	built *model.Workloads
}

func newWorkloadIndex(log logr.Logger, memoryLimit int64) *workloadIndex {
	index := &workloadIndex{
		log:        log,
		room:       podRoom{limit: memoryLimit, overflowed: make(chan struct{}, 1)},
		changed:    make(chan struct{}, 1),
		podsListed: make(chan struct{}, 1),
		shared:     sharedPods{byDigest: map[[sha256.Size]byte]weak.Pointer[model.Pod]{}},
		byKind:     map[string]*partMirror{},
	}
	for _, kind := range []string{
		model.PodKind, model.NodeKind, model.DaemonSetKind, model.DisruptionBudgetKind,
		model.VolumeClaimKind, model.VolumeKind, model.StorageClassKind,
	} {
		index.byKind[kind] = &partMirror{index: index, kind: kind, parts: map[types.NamespacedName]model.WorkloadPart{}}
	}
	return index
}

// followWorkloads asks for nothing but pods until it may read those.
func (s *Store) followWorkloads(ctx context.Context) {
	index := s.workloads
	core := s.typed.CoreV1()
	pods := partFeed(index, model.PodKind, core.Pods(metav1.NamespaceAll))
	pods.fields = unfinishedPods
	pods.isInterrupted = &index.byKind[model.PodKind].isInterrupted
	go index.followPods(ctx, pods.run)
	select {
	case <-ctx.Done():
		return
	case <-index.podsListed:
	}
	nodes := partFeed(index, model.NodeKind, s.metadata.Resource(corev1.SchemeGroupVersion.WithResource("nodes")))
	nodes.labels = provider.NodePool
	go nodes.run(ctx)
	go partFeed(index, model.DaemonSetKind, s.typed.AppsV1().DaemonSets(metav1.NamespaceAll)).run(ctx)
	go partFeed(index, model.DisruptionBudgetKind, s.typed.PolicyV1().PodDisruptionBudgets(metav1.NamespaceAll)).run(ctx)
	go partFeed(index, model.VolumeClaimKind, core.PersistentVolumeClaims(metav1.NamespaceAll)).run(ctx)
	go partFeed(index, model.VolumeKind, core.PersistentVolumes()).run(ctx)
	go partFeed(index, model.StorageClassKind, s.typed.StorageV1().StorageClasses()).run(ctx)
	for {
		select {
		case <-ctx.Done():
			return
		case <-index.changed:
			signal(s.changed)
			sleep(ctx, workloadAuditPause)
		}
	}
}

func partFeed[List runtime.Object](index *workloadIndex, kind string, from resourceClient[List]) feed[List, namedPart] {
	return feed[List, namedPart]{from: from, into: index.byKind[kind], optional: true, log: index.log.WithValues("kind", kind)}
}

// Workloads returns the cluster's workloads from the cache, or nil if the server may not watch pods and nodes.
func (s *Store) Workloads() *model.Workloads {
	index := s.workloads
	index.mu.Lock()
	defer index.mu.Unlock()
	if !index.seesPods() {
		return nil
	}
	if index.built == nil {
		index.built = index.build()
	}
	return index.built
}

// build needs the lock.
func (index *workloadIndex) build() *model.Workloads {
	facts := model.WorkloadFacts{Listed: map[string]bool{}}
	parts := make([]model.WorkloadPart, 0, len(index.byKind[model.PodKind].parts))
	for kind, mirror := range index.byKind {
		facts.Listed[kind] = mirror.synced
		for _, part := range mirror.parts {
			parts = append(parts, part)
		}
	}
	return model.NewWorkloads(parts, facts)
}

// invalidate needs the lock.
func (index *workloadIndex) invalidate() {
	index.built = nil
	signal(index.changed)
}

func (index *workloadIndex) hasTried() bool {
	index.mu.Lock()
	defer index.mu.Unlock()
	if pods := index.byKind[model.PodKind]; !pods.synced {
		return pods.tried() || index.room.isFull.Load()
	}
	for _, mirror := range index.byKind {
		if !mirror.tried() {
			return false
		}
	}
	return true
}

// namedPart has a nil part for an object with no bearing on Karpenter, such as a DaemonSet's pod.
type namedPart struct {
	name types.NamespacedName
	part model.WorkloadPart
}

// partMirror mirrors one kind. The index's lock guards it.
type partMirror struct {
	index *workloadIndex
	kind  string

	progress
	// isInterrupted is true while the watch is down.
	isInterrupted atomic.Bool
	parts         map[types.NamespacedName]model.WorkloadPart
}

func (m *partMirror) View(object metav1.Object) namedPart {
	object.SetManagedFields(nil)
	data, _ := json.Marshal(object)               // an API type always encodes
	part, _ := model.DecodeLivePart(m.kind, data) // only what is not JSON fails
	if pod, isPod := part.(*model.LivePod); isPod {
		pod.Pod = m.index.shared.share(pod.Pod)
		if !m.index.room.takeOne(m.index.shared.count()) {
			part = nil
		}
	}
	return namedPart{name: types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}, part: part}
}

func (m *partMirror) Put(named namedPart) {
	m.index.mu.Lock()
	defer m.index.mu.Unlock()
	defer m.counted()
	// Most events are changes of status, which leave the part as it was.
	if reflect.DeepEqual(m.parts[named.name], named.part) {
		return
	}
	if named.part == nil {
		delete(m.parts, named.name)
	} else {
		m.parts[named.name] = named.part
	}
	m.index.invalidate()
}

func (m *partMirror) Remove(named namedPart) { m.Put(namedPart{name: named.name}) }

func (m *partMirror) Replace(all []namedPart, _ string) {
	m.index.mu.Lock()
	defer m.index.mu.Unlock()
	defer m.counted()
	m.parts = make(map[types.NamespacedName]model.WorkloadPart, len(all))
	for _, named := range all {
		if named.part != nil {
			m.parts[named.name] = named.part
		}
	}
	m.synced = true
	m.index.invalidate()
	if m.kind == model.PodKind {
		signal(m.index.podsListed)
	}
}

// Failed keeps the parts through an outage, which ends, and not through a refusal, which may not.
func (m *partMirror) Failed(err error) {
	m.index.mu.Lock()
	defer m.index.mu.Unlock()
	m.failedOnce = true
	if m.synced && apierrors.IsForbidden(err) {
		m.synced = false
		clear(m.parts)
		m.index.invalidate()
	}
}

// sharedPods lets the replicas of a workload share one model.Pod, which it forgets with the last of them.
type sharedPods struct {
	mu       sync.Mutex
	byDigest map[[sha256.Size]byte]weak.Pointer[model.Pod]
}

func (s *sharedPods) share(pod *model.Pod) *model.Pod {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.byDigest[pod.Digest].Value(); known != nil {
		return known
	}
	s.byDigest[pod.Digest] = weak.Make(pod)
	goruntime.AddCleanup(pod, s.forget, pod.Digest)
	return pod
}

func (s *sharedPods) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.byDigest)
}

func (s *sharedPods) forget(digest [sha256.Size]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byDigest[digest].Value() == nil {
		delete(s.byDigest, digest)
	}
}
