// Package workloads holds the rules about pods: whether some pool can launch a node for them, and whether all replicas get one.
package workloads

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Rules lists the rules.
func Rules() []*rule.Rule {
	return []*rule.Rule{noPool, atLimit, overLimit, podRequestsUnseen, spreadStalls, pending, retiredAnnotation}
}

// Skips records that the rules which need the pools, or the cluster's pods, lack them.
func Skips(reason string) []finding.Skip {
	return []finding.Skip{noPool.Skip(reason), atLimit.Skip(reason), spreadStalls.Skip(reason), pending.Skip(reason)}
}

// checker judges one workload against the pools of its world.
type checker struct{ *rule.WorkloadPass }

// onPods makes the function of a rule from what it finds in one set of like pods, and from how it words that for them all.
func onPods(holds func(checker, *model.Workload) bool, describe func(checker, group) rule.Fault) func(*rule.WorkloadPass) {
	return func(p *rule.WorkloadPass) {
		if len(p.World.Pools()) == 0 || p.Variants[0].Kind == model.DaemonSetKind {
			return
		}
		c := checker{p}
		affected := p.Take(func(w *model.Workload) bool { return holds(c, w) })
		switch {
		case len(affected) == 0:
		case p.World.Facts().MayLackObjects:
			p.Skip("some pools could not be read, and one of them may fit")
		default:
			p.Report(describe(c, affected))
		}
	}
}

// group holds the variants of one workload that have the same fault. It is never empty.
type group []*model.Workload

// speaker returns the variant whose reasons are shown: the one with the most Pending pods.
func (g group) speaker() *model.Workload {
	return slices.MaxFunc(g, func(a, b *model.Workload) int { return a.PendingPods() - b.PendingPods() })
}

func (g group) count(pods func(*model.Workload) int) int {
	total := 0
	for _, w := range g {
		total += pods(w)
	}
	return total
}

// arePending writes "2 pods are Pending", or "" if none is.
func (g group) arePending() string {
	count := g.count((*model.Workload).PendingPods)
	if count == 0 {
		return ""
	}
	return text.Count(count, "pod") + text.Plural(count, " is", " are") + " Pending"
}

// shownReasons keeps a message to what can be read at a glance. explain shows them all.
const shownReasons = 3

func writeReasons(reasons []scheduling.Reason) string {
	var clauses []string
	for _, reason := range reasons[:min(len(reasons), shownReasons)] {
		clauses = append(clauses, reason.String())
	}
	if more := len(reasons) - shownReasons; more > 0 {
		clauses = append(clauses, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(clauses, "; ")
}

// seeExplain is a sentence with the command that shows the rest.
func seeExplain(w *model.Workload) string {
	command := "plumbline explain " + text.Argument(strings.ToLower(w.Kind)+"/"+w.Name)
	if w.Namespace != "" {
		command += " -n " + text.Argument(w.Namespace)
	}
	return "For each pool's reasons, see " + command + "."
}
