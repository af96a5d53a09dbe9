package changes

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/impact"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var syncRefused = &rule.Rule{
	Name: "sync-refused", Severity: finding.Warning, Kinds: WorkloadStranded.Kinds,
	Summary:   "The configuration makes workload-stranded an error, and one object's part of a change strands a workload that the rest of the change saves.",
	Karpenter: "It is not involved. The webhook sees one write at a time, Argo CD prunes before it creates, and Flux makes a dry run of everything first.",
	Example: example.Changing("name: web", "name: front", "name: web, labels: {example.com/role: front}",
		example.Deployment(1, "nodeSelector: {team: shop}"), example.Pool("labels: {team: shop}")).Configured("rules: {workload-stranded: error}"),
	Stage: rule.ImpactOrRemoval,
	Run: func(p *rule.Pass) {
		if p.Occasion != rule.InChange || !p.Settings.Refuses(WorkloadStranded) || !p.Change.Narrows(p.Object) {
			return
		}
		var caught []impact.Stranded
		for _, group := range groupStranded(p.Change.Alone(p.Object).StrandedBy(p.Object)) {
			for _, s := range group {
				_, staysStranded := p.Change.StrandingOf(s.Workload.WorkloadRef)
				// A prune that takes the workload too passes on a retry. An edit's dry run comes before any prune.
				isCaught := !p.IsRemoved() || p.Change.Keeps(s.Workload.WorkloadRef)
				if !staysStranded && isCaught && !excuses(p.Object, s.Workload) && !p.Object.Ignores(ruleWorkloadStranded) {
					caught = append(caught, s)
				}
			}
		}
		if caught == nil {
			return
		}
		f := rule.Fault{
			Field: "spec", NamesWorkloads: true,
			Cause:       "by itself this edit strands " + workloadNames(caught, false) + ", and workload-stranded is an error",
			Consequence: rule.Effect("the sync is refused wherever a dry run comes first, as with Flux, or with Argo CD under ServerSideDiff"),
			Remedy:      "Use two commits: first change the workloads, with pools that fit both their old and their new pods; then, once the old pods are gone, make this edit.",
		}
		if p.IsRemoved() {
			f.Field, f.Cause = "", "by itself this deletion strands "+workloadNames(caught, false)+", and workload-stranded is an error"
			f.Consequence = rule.Effect("the sync is refused wherever the prune comes first, as with Argo CD, and never gets to the rest")
			f.Remedy = "Use two commits: first add what takes its place, and change the workloads; then, once their pods have moved, remove this."
		}
		p.Report(f)
	},
}
