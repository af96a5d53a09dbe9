package disruption

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// DoNotDisrupt is the annotation that keeps a pod from being evicted, or a node from being chosen.
const DoNotDisrupt = "karpenter.sh/do-not-disrupt"

var disruptedTaint = corev1.Taint{Key: "karpenter.sh/disrupted", Effect: corev1.TaintEffectNoSchedule}

// isTolerant reports whether a drain leaves the pod alone, so that it ends with its node.
func isTolerant(pod *model.Pod) bool {
	return scheduling.Tolerates(pod.Tolerations, disruptedTaint, release.Release{})
}

func isActive(pod *model.PodState) bool { return pod.Deleted.IsZero() }

// isMovable reports whether the pod comes back on another node.
func isMovable(pod *model.PodState) bool {
	owner := pod.Workload.Kind
	return (isActive(pod) || owner == "StatefulSet") && owner != model.DaemonSetKind && owner != model.NodeKind
}

func isDrained(pod *model.PodState) bool {
	return !isTolerant(pod.Workload.Pod) && pod.Workload.Kind != model.NodeKind
}

// cost is what Karpenter counts for evicting the pod.
func cost(pod *model.PodState) float64 {
	deletionCost, _ := strconv.ParseFloat(pod.Annotations[corev1.PodDeletionCost], 64) // most pods have none
	return 1 + deletionCost/math.Pow(2, 27) + float64(pod.Priority)/math.Pow(2, 25)
}

// annotationOn returns nil unless the pod's annotation holds it now.
func (c *Cluster) annotationOn(n *Node, pod *model.PodState) *Blocker {
	written := pod.Annotations[DoNotDisrupt]
	blocker := &Blocker{
		Cause:  fmt.Sprintf("%s has the annotation %s", pod.Workload, DoNotDisrupt),
		Remedy: "Remove the annotation from the pod, or delete the pod when it can be spared.", IsLasting: true,
	}
	length, err := time.ParseDuration(written)
	switch {
	case !isActive(pod):
		return nil
	case written == "true":
		return blocker
	case err != nil || length <= 0 || !c.has(n, release.HoldsPodsForDurations):
		return nil
	case pod.Started.IsZero():
		return blocker
	}
	blocker.Until, blocker.IsLasting = pod.Started.Add(length), false
	if !blocker.Until.After(c.Now) {
		return nil
	}
	return blocker
}

func (c *Cluster) budgetsOf(pod *model.PodState) []*model.DisruptionBudget {
	return slices.DeleteFunc(slices.Clone(c.fleet.Budgets), func(b *model.DisruptionBudget) bool { return !b.Selects(pod.Namespace, labels.Set(pod.Labels)) })
}

func budgetNames(budgets []*model.DisruptionBudget) string {
	var names []string
	for _, b := range budgets {
		names = append(names, text.Quote(strings.TrimPrefix(b.Namespace+"/"+b.Name, "/")))
	}
	return text.Plural(len(names), "the PodDisruptionBudget ", "the PodDisruptionBudgets ") + text.And(names)
}

// budgetOn returns nil unless PodDisruptionBudgets hold the pod. The eviction API is more lenient than the choice of nodes.
func (c *Cluster) budgetOn(n *Node, pod *model.PodState, isDraining bool) *Blocker {
	budgets := c.budgetsOf(pod)
	if !isActive(pod) || !isDrained(pod) || len(budgets) == 0 || isDraining && pod.IsPending {
		return nil
	}
	if len(budgets) > 1 && (isDraining || c.has(n, release.RefusesSeveralBudgets)) {
		return &Blocker{
			Cause:  fmt.Sprintf("%s both select %s, and Kubernetes evicts no pod that has several", budgetNames(budgets), pod.Workload),
			Holder: budgetNames(budgets), Remedy: "Keep one budget for these pods.", IsLasting: true,
		}
	}
	isUnready := pod.Conditions.Get("Ready").Status == "False"
	for _, b := range budgets {
		hasEnough := b.Status.Desired > 0 && b.Status.Healthy >= b.Status.Desired
		if b.Status.Allowed > 0 || isUnready && (b.AllowsUnready || isDraining && hasEnough) {
			continue
		}
		holder := budgetNames([]*model.DisruptionBudget{b})
		blocker := &Blocker{Cause: fmt.Sprintf("%s allows no eviction of %s", holder, pod.Workload), Holder: holder, IsLasting: true}
		switch {
		case b.NeverAllows():
			blocker.Remedy = "Let the budget allow one pod to be down."
		case pod.Workload.Kind == model.PodKind || pod.Workload.Kind == model.DaemonSetKind:
			blocker.Remedy = "Take these pods out of the budget, or give it a minAvailable below their number."
		case b.AllowsNoneOf(b.Status.Expected):
			blocker.Remedy = "Add a replica, or let the budget allow one pod to be down."
		default:
			blocker.Remedy, blocker.IsLasting = "It allows one again when more of its pods are Ready.", false
		}
		return blocker
	}
	return nil
}

// Protection says what never lets a workload's pods be evicted, as a clause, or returns "". It needs no status.
func Protection(workloads *model.Workloads, w *model.Workload) string {
	if w.Pod.Annotations[DoNotDisrupt] == "true" {
		return "the annotation " + DoNotDisrupt
	}
	budgets := workloads.BudgetsOf(w)
	switch {
	case isTolerant(w.Pod) || len(budgets) == 0:
		return ""
	case len(budgets) > 1:
		return budgetNames(budgets) + ", since Kubernetes evicts no pod that has several"
	}
	if !budgets[0].AllowsNoneOf(workloads.PodsUnder(budgets[0])) {
		return ""
	}
	return budgetNames(budgets) + ", which allows no eviction"
}

// isOverlooked reports whether Karpenter takes the workload's pods for ones that never move, and so wants no place for them.
func isOverlooked(workloads *model.Workloads, w *model.Workload) bool {
	return w.Pod.Annotations[DoNotDisrupt] == "true" || !isTolerant(w.Pod) && blockFully(workloads.BudgetsOf(w))
}

// blockFully reports whether a pod's budgets allow no eviction, however many pods are healthy.
func blockFully(budgets []*model.DisruptionBudget) bool {
	return len(budgets) > 1 || len(budgets) == 1 && budgets[0].NeverAllows()
}

// Kills names the workloads whose protection does not hold a drifted node, since its terminationGracePeriod ends their pods.
func (c *Cluster) Kills(n *Node) []string {
	var names []string
	for _, pod := range n.Pods {
		isProtected := c.annotationOn(n, pod) != nil || c.budgetOn(n, pod, true) != nil
		if name := pod.Workload.String(); n.Claim != nil && n.Claim.GracePeriod != "" && isProtected && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
