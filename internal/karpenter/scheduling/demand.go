package scheduling

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// demand is what a workload's pod asks of a node, as one controller reads it.
type demand struct {
	workload *model.Workload
	pod      *model.Pod
	// ignored says why Karpenter passes over the pod, and doubts what is not known about the pod itself.
	ignored, doubts []Reason

	selector    []requirement.Entry
	tolerations []corev1.Toleration
	// missingRuntimeClass is true where the pod's RuntimeClass, which may add tolerations, is not in the input.
	missingRuntimeClass bool
	// requests includes the pod's overhead and its slot on the node. resources lists its keys in order.
	requests  model.Resources
	resources []string

	// steps are Karpenter's tries, in its order of relaxation. terms has one for each required term, fully relaxed.
	steps, terms []step
}

// step is one try. It succeeds if one of its attempts does: they differ in where the pod's volumes may be.
type step []*attempt

// attempt is one set of labels that a node must have.
type attempt struct {
	wants requirement.List
	// volumeOf names, by label key, the volume that constrains it.
	volumeOf map[string]string
	// insists is true while Karpenter still treats preferences about other pods as required.
	insists bool
	// relaxed is true once Karpenter has given up all that it can. Only then does it tolerate PreferNoSchedule.
	relaxed bool
	// types are those of the catalog that may have the labels.
	types catalog.Types
}

type demandKey struct {
	workload *model.Workload
	reader   *podReader
}

func (s *Scheduler) demandOf(w *model.Workload, d *podReader) *demand {
	w = w.Shape()
	key := demandKey{w, d}
	if known := s.demands[key]; known != nil {
		return known
	}
	need := &demand{
		workload:    w,
		pod:         w.Pod,
		selector:    w.Pod.Selector,
		tolerations: w.Pod.Tolerations,
		requests:    model.Resources{allocatable.Pods: allocatable.One},
	}
	need.addRequests(w.Pod.Requests)
	need.admit(s.in.World.Workloads())
	need.resources = slices.Sorted(maps.Keys(need.requests))
	need.findIgnored(d)
	if field := w.Pod.UnresolvedField; field != "" {
		need.doubts = append(need.doubts, doubt("the pod's %s holds a placeholder", field))
	}
	need.plan(d, need.placeVolumes(s.in.World.Workloads(), d))
	// A cluster may have tens of thousands of shapes, and callers ask about one after another.
	const mostKept = 64
	if len(s.demands) >= mostKept {
		clear(s.demands)
	}
	s.demands[key] = need
	return need
}

func (need *demand) addRequests(requests model.Resources) {
	for name, amount := range requests {
		if amount > 0 {
			need.requests[name] += amount
		}
	}
}

// admit does what the API server does with a pod's RuntimeClass.
func (need *demand) admit(workloads *model.Workloads) {
	class := workloads.RuntimeClass(need.pod.RuntimeClass)
	if class == nil {
		need.missingRuntimeClass = need.pod.RuntimeClass != ""
		need.addRequests(need.pod.Overhead)
		return
	}
	need.addRequests(class.Overhead)
	need.selector = slices.Concat(need.selector, class.Selector)
	need.tolerations = slices.Concat(need.tolerations, class.Tolerations)
}

// plan lays out Karpenter's tries. Each has the selector, the first term and the heaviest preference. After a failure it
// drops a term, until one is left, and only then the preferences. It takes nothing back.
func (need *demand) plan(d *podReader, places []volumePlace) {
	terms := need.pod.Required
	if len(terms) == 0 {
		terms = []model.NodeTerm{{}}
	}
	stepOf := func(shape attempt, entries ...[]requirement.Entry) step {
		tries := make(step, len(places))
		for i, place := range places {
			tries[i] = shape.with(d, slices.Concat(need.selector, slices.Concat(entries...)), place)
		}
		return tries
	}
	var heaviest model.NodeTerm
	if len(need.pod.Preferred) > 0 {
		heaviest = need.pod.Preferred[0]
	}
	last := len(terms) - 1
	for _, term := range terms[:last] {
		need.steps = append(need.steps, stepOf(attempt{insists: true}, term.Entries, heaviest.Entries))
	}
	for _, preference := range need.pod.Preferred {
		need.steps = append(need.steps, stepOf(attempt{}, terms[last].Entries, preference.Entries))
	}
	for _, term := range terms {
		need.terms = append(need.terms, stepOf(attempt{relaxed: true}, term.Entries))
	}
	need.steps = append(need.steps, need.terms[last])
}

func (a attempt) with(d *podReader, entries []requirement.Entry, place volumePlace) *attempt {
	a.wants = requirement.Merge(slices.Concat(entries, place.entries), d.provider.Canonical)
	a.volumeOf = place.volumeOf
	if d.catalog != nil {
		a.types = d.typesFor(a.wants)
	}
	return &a
}
