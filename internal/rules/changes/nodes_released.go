package changes

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// checkReleasedNodes tells of the nodes that go although the edit drifts none. In files nothing says that any are waiting,
// so that is a note.
func checkReleasedNodes(p *rule.Pass) {
	if p.Object.Unresolved || p.Stored.Unresolved {
		return
	}
	was, is := p.Stored.Pool, p.Object.Pool
	if was.Replicas != nil && is.Replicas != nil && *is.Replicas < *was.Replicas {
		p.Report(rule.Fault{
			Severity: finding.Warning, Field: "spec.replicas",
			Cause:       fmt.Sprintf("replicas goes from %d to %d", *was.Replicas, *is.Replicas),
			Consequence: rule.Effect("Karpenter drains " + text.Count(int(*was.Replicas-*is.Replicas), "node") + " at once, whatever the budgets say"),
			Remedy:      "To go more slowly, lower it a few at a time.",
			Impacts:     []finding.Impact{{Kind: finding.Drains, Pool: p.Object.Name, Nodes: int(*was.Replicas - *is.Replicas), PoolNodes: int(*was.Replicas)}},
		})
	}
	var released []string
	for _, reason := range budget.Reasons(is) {
		if !isShut(is, reason) && isShut(was, reason) {
			released = append(released, reason)
		}
	}
	if released == nil {
		return
	}
	nodes, areCounted := p.NodesOf(p.Object.Name)
	if areCounted && len(nodes) == 0 {
		return
	}
	f := rule.Fault{
		Severity: finding.Note, Field: "spec.disruption",
		Cause:       "until this change no node could go as " + text.Or(released),
		Consequence: rule.Effect("any that were waiting start to go now"),
		Remedy:      "To choose when, give the budgets a schedule.",
	}
	if areCounted {
		f.Severity = finding.Warning
	}
	p.Report(f)
}

// isShut reports whether no node of the pool can ever go for the reason.
func isShut(pool *model.Pool, reason string) bool {
	return !slices.Contains(budget.Reasons(pool), reason) || budget.Of(pool).NeverAllow(reason)
}
