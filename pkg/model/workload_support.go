package model

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// VolumeClaim is a PersistentVolumeClaim, or a template for one.
type VolumeClaim struct {
	Namespace, Name string
	// Volume is empty until the claim is bound.
	Volume       string
	StorageClass string
	// TakesDefaultClass is true where storageClassName is left out, which is not the same as an empty one.
	TakesDefaultClass bool
	// Lost is true of a claim that is being deleted, or whose volume is gone.
	Lost bool
	// Stored is true of a claim in a cluster. One in a file may be bound as soon as it is applied.
	Stored bool
}

// Volume is a PersistentVolume.
type Volume struct {
	Name string
	// Terms are the alternatives of its node affinity.
	Terms []NodeTerm
}

// StorageClass says where and when new volumes are made.
type StorageClass struct {
	Name string
	// Terms are the alternatives of allowedTopologies.
	Terms []NodeTerm
	// WaitsForPod is volumeBindingMode: WaitForFirstConsumer.
	WaitsForPod bool
	isDefault   bool
}

// RuntimeClass holds what admission adds to the pods that name it.
type RuntimeClass struct {
	Name        string
	Overhead    Resources
	Selector    []requirement.Entry
	Tolerations []corev1.Toleration
}
