package changes

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var classRemoved = &rule.Rule{
	Name: "class-removed", Severity: finding.Warning, Harm: finding.NodesRemoved, Kinds: rule.Classes,
	Summary:   "A NodeClass is deleted or renamed while a pool still refers to it, or a node still uses it.",
	Karpenter: "The class's pools stop being Ready at once and launch nothing. Its finalizer holds the deletion until their nodes are gone, and a deletion cannot be taken back.",
	Example:   example.Changing("{name: main}", "{name: standard}", "{name: main, labels: {example.com/tier: standard}}", example.Pool(), example.Class()),
	Stage:     rule.ImpactOrRemoval,
	Run: func(p *rule.Pass) {
		if !p.IsRemoved() {
			return
		}
		users := rule.UsersOf(p.Object, p.Change.After())
		if len(users) == 0 {
			reportNodesLeftOnClass(p)
			return
		}
		they := text.Plural(len(users), "that pool launches", "those pools launch")
		f := rule.Fault{
			Severity:    finding.Warning,
			Cause:       "this class is deleted while " + poolNames(users) + text.Plural(len(users), " refers", " refer") + " to it",
			Consequence: rule.Effect(they + " no more nodes"),
			Remedy:      "Point each pool at another class first, and delete this one when its nodes are gone.",
			Related:     []finding.Location{users[0].At(users[0].NodeField("nodeClassRef.name"))},
		}
		for _, pool := range users {
			f.Impacts = append(f.Impacts, finding.Impact{Kind: finding.Stops, Pool: pool.Name})
		}
		if nodes, _ := countNodes(p, users); nodes > 0 {
			f.Consequence.Text += ", and " + hangsFor(nodes)
		}
		p.Report(f)
	},
}

func hangsFor(nodes int) string {
	return "the deletion hangs until " + text.Plural(nodes, "1 node is", fmt.Sprintf("%d nodes are", nodes)) + " gone"
}

// reportNodesLeftOnClass is for a class whose pools have moved to another, as in a rename.
func reportNodesLeftOnClass(p *rule.Pass) {
	ref := kinds.RefTo(p.Object)
	left := 0
	for _, pool := range p.Change.After().Pools() {
		nodes, areCounted := p.NodesOf(pool.Name)
		if !areCounted {
			return
		}
		for _, node := range nodes {
			if node.Labels[ref.LabelKey()] == ref.Name {
				left++
			}
		}
	}
	if left > 0 {
		p.Report(rule.Fault{
			Severity: finding.Warning, Cause: "this class is deleted while nodes that were launched with it still run",
			Consequence: rule.Effect(hangsFor(left)),
			Remedy:      "Delete it once Karpenter has replaced them.",
		})
	}
}

// countNodes adds up the pools' nodes, and returns false if some could not be counted.
func countNodes(p *rule.Pass, pools []*model.Object) (total int, areCounted bool) {
	for _, pool := range pools {
		nodes, areCounted := p.NodesOf(pool.Name)
		if !areCounted {
			return 0, false
		}
		total += len(nodes)
	}
	return total, true
}
