package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// WorkloadKind is a kind of workload that is built into Kubernetes.
type WorkloadKind struct {
	Kind string
	// Collection lists the kind in all namespaces. It is empty for a kind that is always listed.
	Collection string
	short      string
}

var workloadKinds = []WorkloadKind{
	{Kind: model.PodKind, short: "po"},
	{Kind: model.DaemonSetKind, short: "ds"},
	{Kind: "Deployment", Collection: "/apis/apps/v1/deployments", short: "deploy"},
	{Kind: "StatefulSet", Collection: "/apis/apps/v1/statefulsets", short: "sts"},
	{Kind: "ReplicaSet", Collection: "/apis/apps/v1/replicasets", short: "rs"},
	{Kind: "Job", Collection: "/apis/batch/v1/jobs"},
	{Kind: "CronJob", Collection: "/apis/batch/v1/cronjobs", short: "cj"},
}

// TypedWorkloadKind returns the kind that a word means to kubectl: deploy, deployments or deployment.apps.
func TypedWorkloadKind(word string) (WorkloadKind, bool) {
	word, group, _ := strings.Cut(strings.ToLower(word), ".")
	for _, kind := range workloadKinds {
		isInGroup := group == "" || group == "apps" || group == "batch"
		if isInGroup && word != "" && (word == kind.short || isWordFor(word, kind.Kind)) {
			return kind, true
		}
	}
	return WorkloadKind{}, false
}

func isWordFor(word, kind string) bool {
	return strings.EqualFold(word, kind) || strings.EqualFold(word, kind+"s")
}

// named returns the workloads of a kind and name. An empty Namespace stands for any.
func named(workloads *model.Workloads, wanted model.WorkloadRef) []*model.Workload {
	candidates := slices.Concat(workloads.All(), workloads.DaemonSets())
	if wanted.Kind == model.PodKind {
		candidates = slices.DeleteFunc(candidates, func(w *model.Workload) bool { return !w.IsDeclared() })
		if !slices.ContainsFunc(candidates, func(w *model.Workload) bool { return matches(w, wanted) }) {
			candidates = workloads.PodsNamed(wanted.Name)
		}
	}
	return slices.DeleteFunc(candidates, func(w *model.Workload) bool { return !matches(w, wanted) })
}

func matches(w *model.Workload, wanted model.WorkloadRef) bool {
	// A file that names no namespace can be applied to any.
	isInNamespace := wanted.Namespace == "" || w.Namespace == "" || w.Namespace == wanted.Namespace
	return w.Name == wanted.Name && isWordFor(wanted.Kind, w.Kind) && isInNamespace
}

// Find returns the variants of the one workload that is meant, or an error that says how to name it.
func Find(workloads *model.Workloads, wanted model.WorkloadRef) ([]*model.Workload, error) {
	found := named(workloads, wanted)
	if len(found) == 0 {
		return nil, notFound(workloads, wanted)
	}
	isElsewhere := func(w *model.Workload) bool { return !w.InNamespace(wanted.Namespace) }
	if exact := slices.DeleteFunc(slices.Clone(found), isElsewhere); wanted.Namespace != "" && len(exact) > 0 {
		return exact, nil
	}
	var namespaces []string
	for _, w := range found {
		namespaces = append(namespaces, cmp.Or(w.Namespace, "default"))
	}
	namespaces = slices.Compact(slices.Sorted(slices.Values(namespaces)))
	if len(namespaces) > 1 {
		return nil, fmt.Errorf("there is a %s %s in the namespaces %s: choose one with -n", found[0].Kind, text.Quote(wanted.Name), text.And(namespaces))
	}
	return found, nil
}

func notFound(workloads *model.Workloads, wanted model.WorkloadRef) error {
	missing := fmt.Sprintf("there is no %s %s", wanted.Kind, text.Quote(wanted.Name))
	if wanted.Namespace != "" {
		missing += " in the namespace " + text.Quote(wanted.Namespace)
	}
	var names []string
	for _, w := range slices.Concat(workloads.All(), workloads.DaemonSets()) {
		if w.Name == wanted.Name {
			return fmt.Errorf("%s, but there is %s", missing, w)
		}
		if isWordFor(wanted.Kind, w.Kind) {
			names = append(names, w.Name)
		}
	}
	return fmt.Errorf("%s.%s", missing, text.DidYouMean(wanted.Name, names))
}
