package model

import (
	"crypto/sha256"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Pod holds the fields of a pod that decide where it can run, and nothing else, so that many workloads can share one.
// Every Field in it is a path from the pod's root, such as spec.nodeSelector[team].
type Pod struct {
	// Digest is the same for Pods that say the same.
	Digest [sha256.Size]byte

	// Annotations holds only Karpenter's and Plumbline's.
	Annotations map[string]string

	Selector []requirement.Entry
	// Required holds the alternative terms of the required node affinity, in order.
	Required []NodeTerm
	// Preferred holds the terms of the preferred node affinity, heaviest first.
	Preferred   []NodeTerm
	Tolerations []corev1.Toleration

	// Requests is what the pod needs at its peak, without Overhead. A limit stands for a missing request.
	Requests Resources
	// ContainerRequests is Requests without the pod-level resources.
	ContainerRequests Resources
	Overhead          Resources
	HostPorts         []HostPort

	Spreads []Spread
	// Affinities and AntiAffinities hold the terms about other pods.
	Affinities, AntiAffinities []PodTerm

	// NewClaims are the claims that are made for each pod: ephemeral volumes, and a StatefulSet's templates.
	NewClaims []VolumeClaim
	// RuntimeClass is empty on a live pod, which has already been given what its class adds.
	RuntimeClass string

	// Admitted is true of a live pod: admission plugins and webhooks have made their changes.
	Admitted bool
	// NamesNode is true of a template that sets nodeName, so that its pods are never scheduled.
	NamesNode bool
	// Gated is true of a template with scheduling gates.
	Gated bool
	// ClaimsDevices is true of a pod that uses dynamic resource allocation.
	ClaimsDevices bool

	// UnresolvedTolerations is true where a placeholder hides part of a toleration.
	UnresolvedTolerations bool
	// UnresolvedField is a request, port or topology key that a placeholder hides, if there is one.
	UnresolvedField string
	// UnreadableField is a field that has a value of the wrong type or a placeholder for a key, if there is one.
	// The rest of such a Pod cannot be trusted.
	UnreadableField string
}

// Resources holds amounts by resource name, in thousandths of a core, a byte or a device.
type Resources map[string]int64

// NodeTerm is a term of a node affinity, or of a volume's topology. A node must satisfy all of its entries.
type NodeTerm struct {
	Field   string
	Entries []requirement.Entry
	// MatchesFields is true of a term with matchFields.
	MatchesFields bool
}

// HostPort is a port that a pod holds on its node. An empty IP stands for every address.
type HostPort struct {
	IP, Protocol string
	Port         int
}

// Spread is a topology spread constraint.
type Spread struct {
	Field, Key          string
	MaxSkew, MinDomains int
	// SelectsItself is true where the constraint counts the pod's own replicas.
	SelectsItself bool
	// HonorsTaints is nodeTaintsPolicy: Honor.
	HonorsTaints bool
	// Preferred is whenUnsatisfiable: ScheduleAnyway.
	Preferred bool
}

// PodTerm is a term of a pod affinity or anti-affinity.
type PodTerm struct {
	Field, Key string
	// SelectsItself is true where the pod's own replicas satisfy the term.
	SelectsItself bool
	Preferred     bool
}

// selects reports whether the selector matches the labels. A missing or malformed selector matches nothing.
func selects(selector *metav1.LabelSelector, podLabels map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(podLabels))
}
