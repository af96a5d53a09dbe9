package watch

import (
	"context"
	"errors"
	"k8s.io/apimachinery/pkg/fields"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// ErrPodsBehind says that the cache of pods is not what the API server has.
var ErrPodsBehind = errors.New("the cache of pods has fallen behind")

const podPoll = 10 * time.Millisecond

// ConfirmPods asks the API server for one cached pod of each workload. Where one is gone, it waits for the cache to learn
// that, for no longer than the patience, and reports that the cache has changed.
func (s *Store) ConfirmPods(ctx context.Context, workloads []model.WorkloadRef, patience time.Duration) (changed bool, err error) {
	pods := s.workloads.byKind[model.PodKind]
	if pods.isInterrupted.Load() {
		return false, ErrPodsBehind
	}
	samples := pods.oneOfEach(workloads)
	for _, name := range samples {
		selector := fields.OneTermEqualSelector("metadata.name", name.Name).String() + "," + unfinishedPods
		live, err := s.metadata.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(name.Namespace).List(ctx, metav1.ListOptions{FieldSelector: selector})
		if err != nil {
			return false, err
		}
		if len(live.Items) == 0 {
			return true, pods.awaitRemoval(ctx, name, patience)
		}
	}
	return len(samples) < len(workloads), nil
}

func (m *partMirror) oneOfEach(workloads []model.WorkloadRef) map[model.WorkloadRef]types.NamespacedName {
	m.index.mu.Lock()
	defer m.index.mu.Unlock()
	samples := map[model.WorkloadRef]types.NamespacedName{}
	for name, part := range m.parts {
		if len(samples) == len(workloads) {
			break
		}
		if pod, isPod := part.(*model.LivePod); isPod && slices.Contains(workloads, pod.Owner) {
			samples[pod.Owner] = name
		}
	}
	return samples
}

func (m *partMirror) awaitRemoval(ctx context.Context, name types.NamespacedName, patience time.Duration) error {
	err := wait.PollUntilContextTimeout(ctx, podPoll, patience, true, func(context.Context) (bool, error) {
		m.index.mu.Lock()
		defer m.index.mu.Unlock()
		return m.parts[name] == nil, nil
	})
	if err != nil {
		return ErrPodsBehind
	}
	return nil
}
