package model

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// decodeSupport decodes an object that workloads depend on. One with a value of the wrong type is passed over.
func decodeSupport[Wire any](kind string, data []byte, read func(*Wire) WorkloadPart) ([]WorkloadPart, error) {
	wire, mistyped, err := unmarshalTolerantly[Wire](data)
	if err != nil {
		return nil, fmt.Errorf("decoding a %s: %w", kind, err)
	}
	part := read(wire)
	if part == nil || mistyped != "" {
		return nil, nil
	}
	return []WorkloadPart{part}, nil
}

type wirePoolNode struct {
	Metadata wireMeta `json:"metadata"`
}

func readPoolNode(wire *wirePoolNode) WorkloadPart {
	pool := wire.Metadata.Labels[provider.NodePool]
	if pool == "" {
		return nil
	}
	return &PoolNode{Name: strings.Clone(wire.Metadata.Name), Pool: strings.Clone(pool)}
}

type wireVolumeClaim struct {
	Metadata wireMeta `json:"metadata"`
	Spec     struct {
		VolumeName       string  `json:"volumeName"`
		StorageClassName *string `json:"storageClassName"`
	} `json:"spec"`
	Status struct {
		Phase corev1.PersistentVolumeClaimPhase `json:"phase"`
	} `json:"status"`
}

// template reads what a claim and a template for one have in common.
func (w *wireVolumeClaim) template(name string) VolumeClaim {
	claim := VolumeClaim{Name: name, Volume: w.Spec.VolumeName, TakesDefaultClass: w.Spec.StorageClassName == nil}
	if w.Spec.StorageClassName != nil {
		claim.StorageClass = *w.Spec.StorageClassName
	}
	return claim
}

func readVolumeClaim(wire *wireVolumeClaim) WorkloadPart {
	claim := wire.template(wire.Metadata.Name)
	claim.Namespace = wire.Metadata.Namespace
	claim.Lost = wire.Metadata.DeletionTimestamp != "" || wire.Status.Phase == corev1.ClaimLost
	claim.Stored = wire.Status.Phase != ""
	return &claim
}

type wireVolume struct {
	Metadata wireMeta `json:"metadata"`
	Spec     struct {
		Local        *struct{} `json:"local"`
		HostPath     *struct{} `json:"hostPath"`
		NodeAffinity struct {
			Required corev1.NodeSelector `json:"required"`
		} `json:"nodeAffinity"`
	} `json:"spec"`
}

func readVolume(wire *wireVolume) WorkloadPart {
	terms := readNodeTerms("spec.nodeAffinity.required", wire.Spec.NodeAffinity.Required)
	if wire.Spec.Local != nil || wire.Spec.HostPath != nil {
		// Karpenter overlooks the hostname of a local volume, whose node may be replaced.
		for i := range terms {
			terms[i].Entries = slices.DeleteFunc(terms[i].Entries, func(e requirement.Entry) bool { return e.Key == corev1.LabelHostname })
		}
	}
	return &Volume{Name: wire.Metadata.Name, Terms: terms}
}

type wireStorageClass struct {
	Metadata          wireMeta                      `json:"metadata"`
	VolumeBindingMode string                        `json:"volumeBindingMode"`
	AllowedTopologies []corev1.TopologySelectorTerm `json:"allowedTopologies"`
}

func readStorageClass(wire *wireStorageClass) WorkloadPart {
	class := &StorageClass{
		Name:        wire.Metadata.Name,
		WaitsForPod: wire.VolumeBindingMode == "WaitForFirstConsumer",
		isDefault:   wire.Metadata.Annotations["storageclass.kubernetes.io/is-default-class"] == "true",
	}
	for i, topology := range wire.AllowedTopologies {
		term := NodeTerm{Field: indexed("allowedTopologies", i)}
		for j, expression := range topology.MatchLabelExpressions {
			field := indexed(term.Field+".matchLabelExpressions", j)
			term.Entries = append(term.Entries, requirement.Entry{Key: expression.Key, Operator: requirement.In, Values: expression.Values, Field: field})
		}
		term.Entries = markUnresolved(term.Entries)
		class.Terms = append(class.Terms, term)
	}
	return class
}

type wireRuntimeClass struct {
	Metadata wireMeta `json:"metadata"`
	Overhead struct {
		PodFixed map[string]Quantity `json:"podFixed"`
	} `json:"overhead"`
	Scheduling struct {
		NodeSelector map[string]string   `json:"nodeSelector"`
		Tolerations  []corev1.Toleration `json:"tolerations"`
	} `json:"scheduling"`
}

func readRuntimeClass(wire *wireRuntimeClass) WorkloadPart {
	overhead, _ := readAmounts(wire.Overhead.PodFixed)
	selector := selectorEntries("", wire.Scheduling.NodeSelector)
	for i := range selector {
		selector[i].Field = "spec.runtimeClassName" // the field of the pod that brings the entry in
	}
	return &RuntimeClass{Name: wire.Metadata.Name, Overhead: overhead, Selector: selector, Tolerations: wire.Scheduling.Tolerations}
}
