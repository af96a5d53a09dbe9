package model

import (
	"maps"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresources "k8s.io/component-helpers/resource"
)

// largestAmount is far beyond any node, and small enough that a few amounts add up without overflow.
const largestAmount = 1e18

type wireResources struct {
	Requests map[string]Quantity `json:"requests"`
	Limits   map[string]Quantity `json:"limits"`
}

// Thousandths returns the quantity in the unit of Resources, or false if it is no quantity.
func (q Quantity) Thousandths() (int64, bool) {
	value, ok := q.Value()
	if !ok || math.IsNaN(value) {
		return 0, false
	}
	return int64(math.Round(max(-largestAmount, min(value*1000, largestAmount)))), true
}

// readAmounts leaves out what is no quantity, and reports whether there was none such.
func readAmounts(quantities map[string]Quantity) (amounts Resources, complete bool) {
	complete = true
	for name, quantity := range quantities {
		amount, ok := quantity.Thousandths()
		if !ok || isUnresolvedKey(name) {
			complete = complete && quantity == "null"
			continue
		}
		if amounts == nil {
			amounts = Resources{}
		}
		amounts[name] = max(amount, 0)
	}
	return amounts, complete
}

func (p *Pod) readRequests(spec *wirePodSpec) {
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Containers:     p.readContainers("spec.containers", spec.Containers),
		InitContainers: p.readContainers("spec.initContainers", spec.InitContainers),
	}}
	p.ContainerRequests = Resources{}
	for name, total := range podresources.AggregateContainerRequests(pod, podresources.PodResourcesOptions{}) {
		p.ContainerRequests[string(name)] = largestAmount
		if total.CmpInt64(largestAmount) < 0 {
			p.ContainerRequests[string(name)] = total.Value()
		}
	}
	p.Overhead = p.amountsAt("spec.overhead", spec.Overhead)
	p.Requests = p.ContainerRequests
	if len(spec.Resources.Requests) == 0 && len(spec.Resources.Limits) == 0 {
		return
	}
	p.Requests = maps.Clone(p.ContainerRequests)
	// The API server takes a pod-level limit for the request only where no container asks for the resource.
	for name, limit := range p.amountsAt("spec.resources", spec.Resources.Limits) {
		if _, asked := p.Requests[name]; !asked || strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) {
			p.Requests[name] = limit
		}
	}
	maps.Copy(p.Requests, p.amountsAt("spec.resources", spec.Resources.Requests))
}

// readContainers gives each container its requests as the API server fills them in. The quantities are in the units of Resources.
func (p *Pod) readContainers(field string, wires []wireContainer) []corev1.Container {
	containers := make([]corev1.Container, len(wires))
	for i, wire := range wires {
		written := map[string]Quantity{}
		maps.Copy(written, wire.Resources.Limits)
		maps.Copy(written, wire.Resources.Requests)
		requests := corev1.ResourceList{}
		for name, amount := range p.amountsAt(indexed(field, i)+".resources", written) {
			requests[corev1.ResourceName(name)] = *resource.NewQuantity(amount, resource.DecimalSI)
		}
		containers[i].Resources.Requests = requests
		containers[i].RestartPolicy = wire.RestartPolicy
	}
	return containers
}

func (p *Pod) amountsAt(field string, quantities map[string]Quantity) Resources {
	amounts, complete := readAmounts(quantities)
	if !complete {
		p.UnresolvedField = field
	}
	return amounts
}
