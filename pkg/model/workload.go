package model

import (
	"cmp"
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// The kinds that workloads are read from, or that decide where their pods can run.
const (
	PodKind              = "Pod"
	DaemonSetKind        = "DaemonSet"
	NodeKind             = "Node"
	VolumeClaimKind      = "PersistentVolumeClaim"
	VolumeKind           = "PersistentVolume"
	StorageClassKind     = "StorageClass"
	RuntimeClassKind     = "RuntimeClass"
	DisruptionBudgetKind = "PodDisruptionBudget"
)

const statefulSetKind = "StatefulSet"

// WorkloadPart is what a set of Workloads is built from: a *Workload, *LivePod, *PoolNode, *VolumeClaim, *Volume,
// *StorageClass, *RuntimeClass or a PodDisruptionBudget. A part must not be changed once it is in a set.
type WorkloadPart interface {
	addTo(*Workloads)
}

// WorkloadRef names a workload. The Namespace is empty where a file gives none.
type WorkloadRef struct {
	Kind, Namespace, Name string
}

// String names the workload as a finding does: Deployment "shop/cart".
func (r WorkloadRef) String() string { return r.At("").Object() }

// At locates a field of the workload's object.
func (r WorkloadRef) At(field string) finding.Location {
	return finding.Location{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, Field: field}
}

// Compare orders workloads by namespace, name and kind.
func (r WorkloadRef) Compare(other WorkloadRef) int {
	return cmp.Or(
		strings.Compare(r.Namespace, other.Namespace),
		strings.Compare(r.Name, other.Name),
		strings.Compare(r.Kind, other.Kind),
	)
}

// InNamespace reports whether the workload is in the namespace. One that names none is in "default".
func (r WorkloadRef) InNamespace(namespace string) bool {
	return orDefault(r.Namespace) == orDefault(namespace)
}

func (r WorkloadRef) key() WorkloadRef {
	r.Namespace = orDefault(r.Namespace)
	return r
}

func orDefault(namespace string) string { return cmp.Or(namespace, "default") }

// Workload is a pod template, a pod with no owner, or those live pods of one controller that are scheduled alike.
// Several may share a WorkloadRef: the old and new pods of a rollout, or replicas whose volumes are in different zones.
type Workload struct {
	WorkloadRef
	Pod    *Pod
	Labels PodLabels
	// Claims names the PersistentVolumeClaims that the pod mounts.
	Claims []string
	// Replicas is how many pods are wanted or, for live pods, how many there are. It is 1 where that is not known.
	Replicas int
	// StatesReplicas is true where a template says how many.
	StatesReplicas bool
	// Live is nil where no live pod was seen.
	Live *Presence
	// Successor is set on the live pods of a revision that their controller is replacing. It has those of the new one.
	Successor *Workload
	// Source may be set once, before the workload is used.
	Source *Source

	// template is the path of the pod template in the object. It is empty for a bare pod and for live pods.
	template string
	// declared is true where the workload was read from its own object, and not from its pods.
	declared bool
	// hasItsClaims is true where Claims holds those that the pod's templates for claims have made.
	hasItsClaims bool
	ignore       string
	// shape is nil for a workload that is in no set.
	shape *Workload
}

// Presence is what a cluster shows of a workload's pods. Workloads may share one.
type Presence struct {
	// OnPools counts the pods on each pool's nodes, by the pool's name.
	OnPools map[string]int
	// Elsewhere counts the pods on nodes that belong to no pool.
	Elsewhere int
	// Pending counts the pods that kube-scheduler has marked as unschedulable.
	Pending int

	isShared bool
}

// Shape returns the one workload that stands for all in its set to which every pool gives the same answer.
func (w *Workload) Shape() *Workload { return cmp.Or(w.shape, w) }

// PodsOn counts the workload's live pods on the pool's nodes.
func (w *Workload) PodsOn(pool string) int {
	if w.Live == nil {
		return 0
	}
	return w.Live.OnPools[pool]
}

// PodsOnPools counts the workload's live pods on the nodes of any pool.
func (w *Workload) PodsOnPools() int {
	if w.Live == nil {
		return 0
	}
	total := 0
	for _, count := range w.Live.OnPools {
		total += count
	}
	return total
}

// PendingPods counts the workload's live pods that are Pending as unschedulable.
func (w *Workload) PendingPods() int {
	if w.Live == nil {
		return 0
	}
	return w.Live.Pending
}

// UnmadeClaims returns the templates of the claims that a new pod would be given.
func (w *Workload) UnmadeClaims() []VolumeClaim {
	if w.hasItsClaims {
		return nil
	}
	return w.Pod.NewClaims
}

// IsDeclared reports whether the workload was read from its own object, and not pieced together from live pods.
func (w *Workload) IsDeclared() bool { return w.declared }

// At locates a field of the workload's object.
func (w *Workload) At(field string) finding.Location {
	at := w.WorkloadRef.At(field)
	at.Text = w.Source.text()
	return at
}

// AtPod locates a field of the pod, such as "spec.tolerations", in the workload's object.
// Live pods do not show where their controller keeps its template, so for them the field is left out.
func (w *Workload) AtPod(field string) finding.Location {
	switch {
	case w.template != "":
		return w.At(w.template + "." + field)
	case w.Kind == PodKind:
		return w.At(field)
	default:
		return w.At("")
	}
}

// LivePod is one pod in a cluster that has not finished.
type LivePod struct {
	// Owner is the pod's top controller, or the pod itself if it has none.
	Owner WorkloadRef
	Name  string
	// Pod may be swapped for another with the same Digest, so that replicas share one.
	Pod    *Pod
	Labels PodLabels
	Claims []string
	// Revision tells apart the templates that one controller has had, and Created is a Unix time.
	Revision string
	Created  int64
	// Node is empty until the pod is bound.
	Node          string
	Unschedulable bool
	// Source is set for a pod from a file.
	Source *Source
}

// PoolNode says which pool a node belongs to.
type PoolNode struct {
	Name, Pool string
}
