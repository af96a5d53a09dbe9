package model

import (
	"math"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DisruptionBudget is a PodDisruptionBudget.
type DisruptionBudget struct {
	Namespace, Name string
	// AllowsUnready is unhealthyPodEvictionPolicy: AlwaysAllow.
	AllowsUnready bool
	// Status is set only in a Fleet.
	Status *BudgetStatus

	selector                     *metav1.LabelSelector
	maxUnavailable, minAvailable Quantity
}

// BudgetStatus is what Kubernetes last counted.
type BudgetStatus struct{ Allowed, Healthy, Desired, Expected int }

type wireDisruptionBudget struct {
	Metadata wireMeta `json:"metadata"`
	Spec     struct {
		Selector       *metav1.LabelSelector `json:"selector"`
		MaxUnavailable Quantity              `json:"maxUnavailable"`
		MinAvailable   Quantity              `json:"minAvailable"`
		Policy         string                `json:"unhealthyPodEvictionPolicy"`
	} `json:"spec"`
	Status struct {
		Allowed  *int `json:"disruptionsAllowed"`
		Healthy  int  `json:"currentHealthy"`
		Desired  int  `json:"desiredHealthy"`
		Expected int  `json:"expectedPods"`
	} `json:"status"`
}

func (w *wireDisruptionBudget) budget() *DisruptionBudget {
	return &DisruptionBudget{
		Namespace: w.Metadata.Namespace, Name: w.Metadata.Name, AllowsUnready: w.Spec.Policy == "AlwaysAllow",
		selector: w.Spec.Selector, maxUnavailable: w.Spec.MaxUnavailable, minAvailable: w.Spec.MinAvailable,
	}
}

func readDisruptionBudget(wire *wireDisruptionBudget) WorkloadPart { return wire.budget() }

// Selects reports whether the budget is for a pod.
func (b *DisruptionBudget) Selects(namespace string, labels map[string]string) bool {
	return orDefault(namespace) == orDefault(b.Namespace) && selects(b.selector, labels)
}

// NeverAllows reports whether the budget allows no eviction however many pods are healthy.
func (b *DisruptionBudget) NeverAllows() bool {
	return b.maxUnavailable == "0" || b.maxUnavailable == "0%" || b.minAvailable == "100%"
}

// AlwaysAllows reports whether the budget lets every pod go at once.
func (b *DisruptionBudget) AlwaysAllows() bool {
	return b.minAvailable == "0" || b.minAvailable == "0%" || b.maxUnavailable == "100%"
}

// AllowsNoneOf reports whether the budget allows no eviction among so many pods, with all of them healthy.
func (b *DisruptionBudget) AllowsNoneOf(pods int) bool {
	digits, isShare := strings.CutSuffix(string(b.minAvailable), "%")
	least, err := strconv.ParseFloat(digits, 64)
	if isShare {
		least = math.Ceil(least * float64(pods) / 100)
	}
	return b.NeverAllows() || err == nil && least > 0 && least >= float64(pods)
}

// BudgetsOf returns those that select the workload's pods.
func (s *Workloads) BudgetsOf(w *Workload) []*DisruptionBudget {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.budgets[orDefault(w.Namespace)]), func(b *DisruptionBudget) bool { return !b.Selects(w.Namespace, w.Pod.Labels) })
}
