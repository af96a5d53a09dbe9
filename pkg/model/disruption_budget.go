package model

import (
	"math"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// DisruptionBudget is a PodDisruptionBudget.
type DisruptionBudget struct {
	Namespace, Name string
	// AllowsUnready is unhealthyPodEvictionPolicy: AlwaysAllow.
	AllowsUnready bool
	// Status is set only in a Fleet.
	Status *BudgetStatus

	selector                     labels.Selector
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
	selector, err := metav1.LabelSelectorAsSelector(w.Spec.Selector)
	if err != nil {
		selector = labels.Nothing()
	}
	return &DisruptionBudget{
		Namespace: w.Metadata.Namespace, Name: w.Metadata.Name, AllowsUnready: w.Spec.Policy == "AlwaysAllow",
		selector: selector, maxUnavailable: w.Spec.MaxUnavailable, minAvailable: w.Spec.MinAvailable,
	}
}

func readDisruptionBudget(wire *wireDisruptionBudget) WorkloadPart { return wire.budget() }

// Selects reports whether the budget is for a pod.
func (b *DisruptionBudget) Selects(namespace string, of labels.Labels) bool {
	return orDefault(namespace) == orDefault(b.Namespace) && b.selector.Matches(of)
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
	var selecting []*DisruptionBudget
	for _, b := range s.budgets[orDefault(w.Namespace)] {
		if b.selector.Matches(w.Labels) {
			selecting = append(selecting, b)
		}
	}
	return selecting
}

// PodsUnder counts the pods that one of the set's budgets selects. An autoscaler may add any number where a template states none.
func (s *Workloads) PodsUnder(b *DisruptionBudget) int {
	if known, isKnown := s.podsUnder.Load(b); isKnown {
		return known.(int)
	}
	pods := 0
	for _, list := range [][]*Workload{s.all, s.daemonSets} {
		for _, w := range list {
			if !b.Selects(w.Namespace, w.Labels) {
				continue
			}
			pods += w.Replicas
			if w.declared && !w.StatesReplicas {
				pods += math.MaxInt16
			}
		}
	}
	s.podsUnder.Store(b, pods)
	return pods
}
