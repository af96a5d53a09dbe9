package changes

import (
	"bytes"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// NodesReplaced tells of the nodes that an edit drifts.
var NodesReplaced = &rule.Rule{
	Name: "nodes-replaced", Severity: finding.Warning, Harm: finding.NodesReplaced, Kinds: rule.PoolsAndClasses,
	Summary: "An edit to a pool or to its NodeClass replaces nodes, or lets go those that were waiting. It never refuses.",
	Karpenter: "A change to a template's labels, annotations, taints, class, expiry or grace period drifts every node, and so does one to most fields of a class. " +
		"A change to requirements drifts the nodes whose labels no longer fit. Budgets set the pace.",
	Example: example.Changing("expireAfter: 720h", "expireAfter: 168h", "expireAfter: 43200m", example.Pool("expireAfter: 720h")),
	Stage:   rule.Impact, NeverRefuses: true,
	Run: func(p *rule.Pass) {
		switch {
		case p.Stored == nil || bytes.Equal(p.Stored.JSON, p.Object.JSON):
		case p.Object.Class != nil:
			checkClassDrift(p)
		default:
			checkPoolDrift(p)
			checkReleasedNodes(p)
		}
	},
}

var drifted = rule.Subject{Topic: rule.Drift}
