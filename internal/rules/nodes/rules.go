// Package nodes holds the rules about what is stuck in a cluster, or in a dump of one.
package nodes

import (
	"cmp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// Rules lists the rules of this package.
func Rules() []*rule.Rule {
	return []*rule.Rule{disruptionStopped, nodeHeld, drainHangs, claimStuck, nodeNotReady, daemonSetPending}
}

// onCluster runs a check where the nodes were read. A change of files is not blamed for them.
func onCluster(check func(*rule.WorldPass, *disruption.Cluster)) func(*rule.WorldPass) {
	return func(p *rule.WorldPass) {
		if p.Occasion == rule.InFiles && p.Cluster != nil {
			check(p, p.Cluster)
		}
	}
}

// byCause gives one finding for all the nodes that one thing holds.
type byCause struct {
	causes []disruption.Blocker
	nodes  map[string][]*disruption.Node
}

func (g *byCause) add(n *disruption.Node, blocker disruption.Blocker) {
	if g.nodes == nil {
		g.nodes = map[string][]*disruption.Node{}
	}
	blocker.Holder = cmp.Or(blocker.Holder, blocker.Cause)
	held := g.nodes[blocker.Holder]
	if held == nil {
		g.causes = append(g.causes, blocker)
	}
	if !slices.Contains(held, n) {
		g.nodes[blocker.Holder] = append(held, n)
	}
}

// report words each cause for the first of its nodes, and names the others.
func (g *byCause) report(p *rule.WorldPass, describe func(first *disruption.Node, cause string) (string, rule.Consequence)) {
	for _, blocker := range g.causes {
		held := g.nodes[blocker.Holder]
		f := rule.Fault{Severity: finding.Warning, On: held[0].Seen().At(), Subject: rule.OnField(blocker.Holder), Remedy: blocker.Remedy}
		f.Cause, f.Consequence = describe(held[0], blocker.Cause)
		var others []string
		for _, n := range held[1:] {
			others = append(others, n.Name())
		}
		if others != nil {
			f.Remedy += " The same goes for " + text.Some(others) + "."
		}
		p.Report(f)
	}
}
