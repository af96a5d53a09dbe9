package model

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// The kinds that only a Fleet is read from.
const (
	VolumeAttachmentKind = "VolumeAttachment"
	EventKind            = "Event"
)

// Fleet is what runs in a cluster at one moment. It must not be changed once it is in a World.
type Fleet struct {
	Nodes   []*NodeState
	Claims  []*ClaimState
	Pods    []*PodState
	Budgets []*DisruptionBudget
	// Attached lists, for each node's name, the PersistentVolumes that are attached to it.
	Attached map[string][]string
	// Events are those in which Karpenter says why it keeps a node.
	Events []Event
	// Unreadable names the objects of a dump that have a time which no API server writes.
	Unreadable []string

	shared map[[32]byte]*Pod
	words  text.Interner
}

// Troubled names the nodes that are due to go, those that have been so for longest first.
func (f *Fleet) Troubled() []string {
	dueSince := map[string]time.Time{}
	for _, claim := range f.Claims {
		if !claim.Deleted.IsZero() || claim.Conditions.IsTrue("Drifted") || claim.Conditions.IsTrue("DisruptionReason") {
			dueSince[claim.ProviderID] = cmp.Or(claim.Conditions.Get("Drifted").Since, claim.Deleted)
		}
	}
	due := slices.DeleteFunc(slices.Clone(f.Nodes), func(node *NodeState) bool {
		_, isDue := dueSince[node.ProviderID]
		return !isDue && node.Deleted.IsZero()
	})
	slices.SortStableFunc(due, func(a, b *NodeState) int { return dueSince[a.ProviderID].Compare(dueSince[b.ProviderID]) })
	names := make([]string, len(due))
	for i, node := range due {
		names[i] = node.Name
	}
	return names
}

// Condition is an entry of an object's status.conditions.
type Condition struct {
	Type, Status, Reason, Message string
	Since                         time.Time `json:"lastTransitionTime"`
}

// Conditions are those of one object.
type Conditions []Condition

// Get returns the zero Condition for a type that is absent.
func (c Conditions) Get(name string) Condition {
	if at := slices.IndexFunc(c, func(one Condition) bool { return one.Type == name }); at >= 0 {
		return c[at]
	}
	return Condition{}
}

// IsTrue reports whether the condition is there, and true.
func (c Conditions) IsTrue(name string) bool { return c.Get(name).Status == "True" }

// State is what nodes, claims and pods have in common.
type State struct {
	WorkloadRef
	Labels, Annotations map[string]string
	Finalizers          []string
	// Deleted is zero unless the object is being deleted.
	Created, Deleted time.Time
	Conditions       Conditions
	Source           *Source
}

// At locates the object.
func (s *State) At() finding.Location {
	at := s.WorkloadRef.At("")
	at.Text = s.Source.text()
	return at
}

// NodeState is a Node, of a pool or not.
type NodeState struct {
	State
	ProviderID  string
	Taints      []corev1.Taint
	Allocatable Resources
}

// ClaimState is a stored NodeClaim.
type ClaimState struct {
	State
	ProviderID               string
	GracePeriod, ExpireAfter string
	LastPodEvent             time.Time
	Capacity                 Resources
}

// PodState is a pod that has not ended.
type PodState struct {
	State
	// Workload is the pod as the scheduler sees it. It has the name of the pod's top controller.
	Workload *Workload
	// Node is empty until the pod is bound.
	Node      string
	IsPending bool
	Started   time.Time
	Priority  int64
}

// The reasons of the Events that a Fleet keeps.
const (
	DisruptionBlocked = "DisruptionBlocked"
	Unconsolidatable  = "Unconsolidatable"
)

// Event is what Karpenter said of a Node or a claim.
type Event struct {
	About           WorkloadRef
	Reason, Message string
	Last            time.Time
}
