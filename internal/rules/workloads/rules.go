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
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// anyWorkload stands among a rule's Kinds for every kind that has pods.
const anyWorkload = "Workload"

// Rules lists the rules.
func Rules() []*rule.Rule {
	return []*rule.Rule{noPool, atLimit, spreadStalls, pending, retiredAnnotation}
}

// Skips records that the rules which need the pools, or the cluster's pods, lack them.
func Skips(reason string) []finding.Skip {
	return []finding.Skip{noPool.Skip(reason), atLimit.Skip(reason), spreadStalls.Skip(reason), pending.Skip(reason)}
}

// RestsOnPools reports whether a finding on a workload presumes that every pool is known.
func RestsOnPools(f finding.Finding) bool { return !retiredAnnotation.Made(f) }

// Checker judges workloads against the pools of one world.
type Checker struct {
	Scheduler *scheduling.Scheduler
	World     *model.World
	// Release is the controller's, or zero for the newest.
	Release release.ID
}

// Check returns the findings on one workload. Live pods of one controller that are scheduled differently come as
// several variants, and get each rule's finding once.
func (c Checker) Check(variants ...*model.Workload) []finding.Finding {
	found := c.checkAnnotations(variants)
	if len(c.World.Pools()) == 0 || variants[0].Kind == model.DaemonSetKind {
		return found
	}
	var unfit, limited, stalled, waiting []*model.Workload
	for _, w := range variants {
		switch {
		case c.hasNoPool(w):
			unfit = append(unfit, w)
		case c.waitsForLimit(w):
			limited = append(limited, w)
		case c.stalls(w):
			stalled = append(stalled, w)
		case w.PendingPods() > 0:
			waiting = append(waiting, w)
		}
	}
	report := func(affected []*model.Workload, describe func(group) finding.Finding) {
		if len(affected) > 0 {
			found = append(found, describe(affected))
		}
	}
	report(unfit, c.describeNoPool)
	report(limited, c.describeLimit)
	report(stalled, c.describeStall)
	report(waiting, c.describePending)
	return found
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
