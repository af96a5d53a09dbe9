package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/impact"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// WorkloadStranded refuses an edit or a deletion where the user raises it to an error, although it rests on other objects.
var WorkloadStranded = &rule.Rule{
	Name: ruleWorkloadStranded, Severity: finding.Warning, Harm: finding.PodsPending, Kinds: []string{model.NodePool, model.NodeOverlay, rule.AnyClass},
	Summary: "Some pool fitted a workload before the change, and none does after it. Set to error, it refuses the edit or the deletion.",
	Karpenter: "The pool stays Ready. Its drifted nodes are kept while their pods fit nowhere else, so nothing shows until a new pod is Pending or a node expires. " +
		"A static pool's nodes, those of a deleted pool, and pods that terminationGracePeriod can force are not spared.",
	Example: example.Changing("{example.com/lane: fast}", "{example.com/track: fast}", "{example.com/lane: fast, example.com/track: fast}",
		example.Header("apps/v1", "Deployment", "name: cart, namespace: shop")+"  template:\n    spec:\n      nodeSelector:\n        example.com/lane: fast\n      containers: [{name: cart}]\n",
		example.Pool("labels: {example.com/lane: fast}")),
	Stage: rule.ImpactOrRemoval, RefusesEdits: true,
	Run: func(p *rule.Pass) {
		if p.Change == nil || !p.Change.Narrows(p.Object) {
			return
		}
		switch {
		case p.Change.InCluster():
		case p.Facts.Claims != nil:
			p.Skip("the cluster's pods cannot be read")
		case len(p.Change.Workloads().All()) == 0:
			p.Skip("no workload is in the input")
		}
		for _, group := range groupStranded(p.Change.StrandedBy(p.Object)) {
			p.Report(strandedFault(p, group))
		}
	},
	OnWorkload: checkOwnChange,
}

// checkOwnChange reports a workload that no pool, overlay or class has stranded. Whatever has, no other rule speaks of it.
func checkOwnChange(p *rule.WorkloadPass) {
	if p.Change == nil {
		return
	}
	s, isStranded := p.Change.StrandingOf(p.Variants[0].WorkloadRef)
	p.Take(func(*model.Workload) bool { return isStranded })
	if !isStranded || s.Culprit != nil || s.Obstacle == nil || !slices.Contains(p.Variants, s.Workload) {
		return
	}
	why := text.Capital(s.Obstacle.String())
	if !s.Obstacle.Everywhere {
		why = fmt.Sprintf("%s fitted it before, but now %s", s.Pool.At("").Object(), s.Obstacle)
	}
	p.Report(rule.Fault{
		On: s.Workload.AtPod(cmp.Or(s.Obstacle.PodField, "spec")), Remedy: s.Obstacle.Remedy(),
		Cause: "after this change no pool fits this workload", Consequence: rule.Effect("its new pods stay Pending unless other nodes take them. " + why),
		Impacts: []finding.Impact{{Kind: finding.Strands, Pool: s.Pool.Name, Workloads: []string{s.Workload.String()}}},
	})
}

// mostRelated keeps a report short. The message names more.
const mostRelated = 3

func strandedFault(p *rule.Pass, group []impact.Stranded) rule.Fault {
	first := group[0]
	f := rule.Fault{
		Severity: finding.Warning, Subject: rule.Subject{Topic: rule.Workload, Name: first.Workload.String()}, RestsOn: kinds.Pool,
		Cause:       "this change leaves " + workloadNames(group, p.Change.InCluster()) + " with no pool",
		Consequence: rule.Effect(fateOf(group)),
		Remedy:      "Add a pool that fits " + text.Plural(len(group), "it", "them") + " first, or keep this " + kinds.Noun(p.Object) + ".",
	}
	if p.IsRemoved() {
		f.Cause = "deleting this " + kinds.Noun(p.Object) + " leaves " + workloadNames(group, p.Change.InCluster()) + " with no pool"
	} else {
		f.Field = "spec"
		f.Remedy = "Change the " + text.Plural(len(group), "workload", "workloads") + " first, or leave this as it was."
	}
	podField := "spec"
	if first.Obstacle != nil && shareObstacle(group) {
		podField = cmp.Or(first.Obstacle.PodField, podField)
		describeObstacle(p, &f, first)
	}
	for _, s := range group {
		f.Workloads = append(f.Workloads, s.Workload.ShortName())
		at := slices.IndexFunc(f.Impacts, func(known finding.Impact) bool { return known.Pool == s.Pool.Name })
		if at < 0 {
			at, f.Impacts = len(f.Impacts), append(f.Impacts, finding.Impact{Kind: finding.Strands, Pool: s.Pool.Name})
		}
		f.Impacts[at].Workloads = append(f.Impacts[at].Workloads, s.Workload.String())
	}
	for _, s := range group[:min(len(group), mostRelated)] {
		f.Related = append(f.Related, s.Workload.AtPod(podField))
	}
	return f
}

func describeObstacle(p *rule.Pass, f *rule.Fault, s impact.Stranded) {
	if p.Object.Pool == nil {
		f.Consequence.Text += fmt.Sprintf(". In %s, %s", p.Name(s.Pool), s.Obstacle)
		return
	}
	f.Field = cmp.Or(s.Obstacle.PoolField(), "spec.template")
	if s.Obstacle.Kind == scheduling.StaticPool { // it has been scaled to zero
		f.Remedy = "Keep some replicas until no workload needs them."
		return
	}
	f.Consequence.Text += ". " + text.Capital(s.Obstacle.String())
	f.Remedy = cmp.Or(s.Obstacle.Remedy(), f.Remedy)
	if s.Obstacle.Kind == scheduling.LabelUndefined {
		f.Remedy = "Keep " + s.Obstacle.Subject + " in the pool until no workload selects it."
	}
}

func workloadNames(group []impact.Stranded, inCluster bool) string {
	const mostNamed = 12
	var names []string
	for _, s := range group[:min(len(group), mostNamed)] {
		name := s.Workload.String()
		if inCluster {
			name += " (" + text.Count(s.Pods, "pod") + ")"
		}
		names = append(names, name)
	}
	if len(group) > mostNamed {
		names = append(names, text.Count(len(group)-mostNamed, "more workload"))
	}
	if len(names) == 1 {
		return names[0]
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func fateOf(group []impact.Stranded) string {
	fate := group[0].Fate
	pods := text.Plural(len(group), "its pods", "their pods")
	afterwards := afterEviction(group)
	switch fate.Outcome {
	case disruption.NotRunning:
		return pods + " stay Pending"
	case disruption.Evicted:
		return pods + " are evicted at once " + afterwards
	case disruption.EvictedInPart:
		rest := "any others hold their nodes in deletion"
		if fate.After != "" {
			rest = "any others are killed after the terminationGracePeriod of " + fate.After
		}
		return fmt.Sprintf("as many of %s as the PodDisruptionBudget allows are evicted at once %s, while %s", pods, afterwards, rest)
	case disruption.Replaced:
		return pods + " are evicted as their nodes are replaced, " + afterwards
	case disruption.Killed:
		return fmt.Sprintf("%s are killed after the terminationGracePeriod of %s, %s", pods, fate.After, afterwards)
	case disruption.HoldsNode:
		return "new pods stay Pending, while the running ones, which may not be evicted, hold their nodes in deletion"
	}
	switch fate.After {
	case "Never":
		return "new pods stay Pending, and the running ones last only as long as their nodes"
	case "":
		return "new pods stay Pending, and the running ones are evicted when their nodes expire"
	}
	return "new pods stay Pending, and the running ones are evicted when their nodes expire, within " + fate.After
}

func afterEviction(group []impact.Stranded) string {
	isBare := func(s impact.Stranded) bool { return s.Workload.Kind == model.PodKind }
	isManaged := func(s impact.Stranded) bool { return !isBare(s) }
	switch {
	case !slices.ContainsFunc(group, isBare):
		return "and stay Pending"
	case slices.ContainsFunc(group, isManaged):
		return "and stay Pending or, where they have no controller, are lost"
	default:
		return "and, having no controller, are lost"
	}
}
