package model

import (
	"cmp"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// wireState has the fields of every kind that a Fleet is read from.
type wireState struct {
	Metadata struct {
		Name, Namespace                      string
		Labels, Annotations                  map[string]string
		Finalizers                           []string
		CreationTimestamp, DeletionTimestamp time.Time
	}
	Spec struct {
		ProviderID, NodeName                string
		TerminationGracePeriod, ExpireAfter string
		Taints                              []corev1.Taint
		Priority                            int64
		Source                              struct{ PersistentVolumeName string }
	}
	Status struct {
		ProviderID, Phase           string
		Conditions                  Conditions
		Capacity, Allocatable       map[string]Quantity
		LastPodEventTime, StartTime time.Time
	}
}

// Add takes in an object of a kind that bears on whether nodes can go. It passes over any other, and one that no cluster
// has stored. The source may be nil.
func (f *Fleet) Add(kind string, data []byte, source *Source) {
	switch kind {
	case NodeKind, NodeClaim, PodKind, VolumeAttachmentKind:
	case DisruptionBudgetKind:
		if wire, mistyped, err := unmarshalTolerantly[wireDisruptionBudget](data); err == nil && mistyped == "" && wire.Status.Allowed != nil {
			budget := wire.budget()
			budget.Status = &BudgetStatus{Allowed: *wire.Status.Allowed, Healthy: wire.Status.Healthy, Desired: wire.Status.Desired, Expected: wire.Status.Expected}
			f.Budgets = append(f.Budgets, budget)
		}
		return
	case EventKind:
		f.addEvent(data)
		return
	default:
		return
	}
	wire, _, err := unmarshalTolerantly[wireState](data)
	if err != nil {
		named, _, _ := unmarshalTolerantly[struct{ Metadata struct{ Name string } }](data) // the rest is what failed
		f.Unreadable = append(f.Unreadable, kind+" "+text.Quote(named.Metadata.Name))
		return
	}
	meta, spec, status := &wire.Metadata, &wire.Spec, &wire.Status
	state := State{
		WorkloadRef: WorkloadRef{Kind: kind, Namespace: meta.Namespace, Name: meta.Name}, Labels: f.words.Map(meta.Labels), Annotations: meta.Annotations,
		Finalizers: meta.Finalizers, Created: meta.CreationTimestamp, Deleted: meta.DeletionTimestamp, Conditions: status.Conditions, Source: source,
	}
	// Others' annotations can be long, and may hold secrets.
	maps.DeleteFunc(state.Annotations, func(key, _ string) bool { return provider.Domain(key) != Group && key != corev1.PodDeletionCost })
	switch {
	case kind == NodeKind:
		allocatable, _ := readAmounts(status.Allocatable)
		f.Nodes = append(f.Nodes, &NodeState{State: state, ProviderID: spec.ProviderID, Taints: spec.Taints, Allocatable: allocatable})
	case kind == NodeClaim && !state.Created.IsZero():
		capacity, _ := readAmounts(status.Capacity)
		f.Claims = append(f.Claims, &ClaimState{
			State: state, ProviderID: status.ProviderID, GracePeriod: spec.TerminationGracePeriod, ExpireAfter: spec.ExpireAfter,
			LastPodEvent: status.LastPodEventTime, Capacity: capacity,
		})
	case kind == PodKind && status.Phase != "" && status.Phase != "Succeeded" && status.Phase != "Failed":
		f.addPod(&PodState{State: state, Node: spec.NodeName, IsPending: status.Phase == "Pending", Started: status.StartTime, Priority: spec.Priority}, data)
	case kind == VolumeAttachmentKind && spec.Source.PersistentVolumeName != "":
		if f.Attached == nil {
			f.Attached = map[string][]string{}
		}
		f.Attached[spec.NodeName] = append(f.Attached[spec.NodeName], spec.Source.PersistentVolumeName)
	}
}

func (f *Fleet) addPod(state *PodState, data []byte) {
	wire, unreadable, err := unmarshalPod(data)
	if err != nil {
		return
	}
	pod := wire.readLive(unreadable)
	if f.shared == nil {
		f.shared = map[[32]byte]*Pod{}
	}
	f.shared[pod.Digest] = cmp.Or(f.shared[pod.Digest], pod)
	state.Workload = &Workload{WorkloadRef: cmp.Or(topController(&wire.Metadata), state.WorkloadRef), Pod: f.shared[pod.Digest], Labels: podLabelsOf(wire.Metadata.Labels), Claims: wire.claims(), Replicas: 1}
	f.Pods = append(f.Pods, state)
}

// Conditions returns those of the object's status.
func (o *Object) Conditions() Conditions {
	wire, _, err := unmarshalTolerantly[struct {
		Status struct{ Conditions Conditions }
	}](o.JSON)
	if err != nil {
		return nil
	}
	return wire.Status.Conditions
}

// addEvent reads an Event of the core API or of events.k8s.io.
func (f *Fleet) addEvent(data []byte) {
	wire, _, err := unmarshalTolerantly[struct {
		InvolvedObject, Regarding                         WorkloadRef
		Reason, Message, Note                             string
		LastTimestamp, DeprecatedLastTimestamp, EventTime time.Time
		Series                                            struct{ LastObservedTime time.Time }
	}](data)
	if err != nil || wire.Reason != DisruptionBlocked && wire.Reason != Unconsolidatable {
		return
	}
	f.Events = append(f.Events, Event{
		About: cmp.Or(wire.InvolvedObject, wire.Regarding), Reason: wire.Reason, Message: cmp.Or(wire.Message, wire.Note),
		Last: cmp.Or(wire.Series.LastObservedTime, wire.LastTimestamp, wire.DeprecatedLastTimestamp, wire.EventTime),
	})
}
