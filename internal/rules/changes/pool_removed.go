package changes

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/drift"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var poolRemoved = &rule.Rule{
	Name: "pool-removed", Severity: finding.Warning, Harm: finding.NodesRemoved, Kinds: rule.Pools,
	Summary:   "A pool is deleted, renamed or made anew, or leaves what a deployer applies. In a cluster, nothing is said of a pool without nodes.",
	Karpenter: "A pool owns its NodeClaims, so all its nodes are drained at once, whatever its budgets say. A GitOps tool renames a pool by deleting the old one.",
	Example:   example.Changing("name: web", "name: front", "name: web, labels: {example.com/role: front}", example.Pool()),
	Stage:     rule.ImpactOrRemoval,
	Run: func(p *rule.Pass) {
		var recreation *model.Recreation
		if p.Object.Source != nil && p.Stored != nil {
			recreation = p.Object.Source.Recreation
		}
		if !p.IsRemoved() && recreation == nil {
			return
		}
		if recreation == nil && mayKeepItsName(p) {
			p.Skip("a placeholder hides whether the pool keeps its name")
			return
		}
		nodes, areCounted := p.NodesOf(p.Object.Name)
		if areCounted && len(nodes) == 0 || !areCounted && p.Object.Pool.KeepsNoNodes() {
			return
		}
		drained := "all its nodes"
		if areCounted {
			drained = "its " + text.Count(len(nodes), "node") + podsOn(p.Change, p.Object.Name)
		}
		f := rule.Fault{
			Severity: finding.Warning, Cause: "this pool is deleted",
			Consequence: rule.Effect("Karpenter drains " + drained + " at once, whatever the budgets say"),
			Remedy:      "Empty it first: add a NoSchedule taint to its template, which moves the pods at the pace of the budgets, and delete it when it has no nodes.",
			Impacts:     []finding.Impact{{Kind: finding.Drains, Pool: p.Object.Name, Nodes: len(nodes), PoolNodes: len(nodes)}},
		}
		if p.Object.Pool.Replicas != nil {
			f.Remedy = "Empty it first: lower spec.replicas a few at a time, and delete it when it has no nodes."
		}
		if p.Change.Orphans {
			f.Severity, f.Impacts = finding.Note, nil
			f.Cause = "this pool is deleted, and leaves " + drained + " behind"
			f.Consequence = rule.Effect("Karpenter no longer consolidates them or replaces them for drift")
			f.Remedy = "Delete their NodeClaims when you no longer need them."
		}
		if recreation != nil {
			f.Cause, f.Remedy = "this pool is made anew: "+recreation.Cause, recreation.Remedy
		} else if renamed := successorOf(p); renamed != nil {
			f.Cause = "this pool is renamed to " + text.Quote(renamed.Name) + ", which deletes it"
			f.Remedy = "Keep the name, or keep both pools for now. " + f.Remedy
			f.Related = []finding.Location{renamed.At("metadata.name")}
		}
		p.Report(f)
	},
}

// podsOn counts the pods on a pool's nodes, in brackets, or returns "" where they cannot be seen.
func podsOn(change *rule.Change, pool string) string {
	if !change.InCluster() {
		return ""
	}
	pods := 0
	for _, w := range change.Workloads().All() {
		pods += w.PodsOn(pool)
	}
	return " (" + text.Count(pods, "pod") + ")"
}

// successorOf returns a new pool that launches the same nodes as the removed one, or nil.
func successorOf(p *rule.Pass) *model.Object {
	for _, written := range p.Change.Written {
		if isNewPool(p, written) && drift.Compare(p.Object, written) == nil && drift.Compare(written, p.Object) == nil {
			return written
		}
	}
	return nil
}

func isNewPool(p *rule.Pass, written *model.Object) bool {
	return written.Pool != nil && p.Change.Before.Pool(written.Name) == nil
}

// mayKeepItsName reports whether a pool that seems to be new may be the removed one, with a variable in its name.
func mayKeepItsName(p *rule.Pass) bool {
	return slices.ContainsFunc(p.Change.Written, func(written *model.Object) bool {
		return isNewPool(p, written) && versions{p.Object, written}.mayAgree(p.Object.Name, written.Name)
	})
}
