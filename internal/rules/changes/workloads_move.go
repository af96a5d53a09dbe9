package changes

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/impact"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var workloadsMove = &rule.Rule{
	Name: "workloads-move", Severity: finding.Warning, Kinds: rule.Pools,
	Summary:   "Workloads that name no architecture can land on one that no pool gave them before. Landing on spot in that way is a note.",
	Karpenter: "It takes whatever is cheapest, for new pods and, by consolidation, for running ones. It does not look at images.",
	Example: example.Changing("[amd64]", "[amd64, arm64]", "[amd64, amd64]", example.Class(),
		example.Pool("labels: {team: shop}", example.Entry("kubernetes.io/arch", "In", "amd64")), example.Deployment(1, "nodeSelector: {team: shop}")),
	Stage: rule.Impact, NeverRefuses: true,
	Run: func(p *rule.Pass) {
		if len(p.Change.Workloads().All()) == 0 || p.Stored != nil && impact.HaveSameEntries(p.Stored, p.Object) && !p.Change.Narrows(p.Object) {
			return
		}
		for _, arch := range []string{"amd64", "arm64"} {
			reportNewcomers(p, provider.Arch, arch, finding.Warning, "If their images are not built for it, give them a node selector first.")
		}
		reportNewcomers(p, provider.CapacityType, "spot", finding.Note, "If they cannot bear interruptions, give them a node selector first.")
	},
}

// offers reports whether a pool may launch a node with a label's value. It goes by what is known, or else by what is written.
func offers(p *rule.Pass, pool *model.Object, key, value string) bool {
	if values, areKnown := p.Supply(pool).Values(key); areKnown {
		return slices.Contains(values, value)
	}
	return pool.Requirements.Set(key).Has(value)
}

func reportNewcomers(p *rule.Pass, key, value string, severity finding.Severity, remedy string) {
	lacksIt := func(pool *model.Object) bool { return !offers(p, pool, key, value) }
	if lacksIt(p.Object) || !slices.ContainsFunc(p.Change.Before.Pools(), lacksIt) || p.Object.Unresolved {
		return
	}
	before, after := p.Change.Scheduler(p.Change.Before), p.Change.Scheduler(p.Change.After())
	var names []string
	var last model.WorkloadRef
	isSure := false
	for _, w := range p.Change.Workloads().All() {
		isOnPools := w.PodsOnPools() > 0 || !p.Change.InCluster()
		if !isOnPools || namesKey(w.Pod, key) || w.WorkloadRef == last || after.Gives(w, p.Object) != scheduling.Fits {
			continue
		}
		homes := slices.DeleteFunc(slices.Clone(before.Pools()), func(pool *model.Object) bool { return before.Gives(w, pool) == scheduling.No })
		if len(homes) > 0 && !slices.ContainsFunc(homes, func(pool *model.Object) bool { return !lacksIt(pool) }) {
			names, last = append(names, w.String()), w.WorkloadRef
			isSure = isSure || w.PodsOnPools() > 0 || before.Aims(w)
		}
	}
	// In files, a workload that does not aim at the pools may run on other nodes.
	if !isSure {
		severity = finding.Note
	}
	if names != nil {
		p.Report(rule.Fault{
			Severity: severity, Field: p.Object.NodeField("requirements"), Subject: rule.OnField("moves to " + value),
			Cause:       "this pool can launch " + value + " nodes for " + text.Some(names) + ", which no pool could before",
			Consequence: rule.Effect("pods that name no " + key + " can land there"), Remedy: remedy, NamesWorkloads: true,
			Impacts: []finding.Impact{{Kind: finding.Moves, Pool: p.Object.Name, Workloads: names}},
		})
	}
}

// namesKey takes in the labels of hardware, which may imply the key.
func namesKey(pod *model.Pod, key string) bool {
	decides := func(entry requirement.Entry) bool {
		label, _ := provider.ForKey(entry.Key).Label(entry.Key)
		return entry.Key == key || entry.Key == "beta."+key || key == provider.Arch && (entry.Key == provider.InstanceType || label.Source == provider.Hardware)
	}
	return slices.ContainsFunc(pod.Selector, decides) || slices.ContainsFunc(pod.Required, func(term model.NodeTerm) bool { return slices.ContainsFunc(term.Entries, decides) })
}
