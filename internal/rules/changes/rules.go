// Package changes holds the rules on what an edit or a deletion does to the nodes and pods that exist.
package changes

import (
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Rules lists the rules of this package, the gravest effects first.
func Rules() []*rule.Rule {
	return []*rule.Rule{immutableField, WorkloadStranded, syncRefused, poolRemoved, classRemoved, NodesReplaced, limitBelowUsage, offeringsChanged, daemonSetLost, workloadsMove}
}

// poolNames writes `the pool "a"` or `the pools "a" and "b"`.
func poolNames(pools []*model.Object) string {
	var names []string
	for _, pool := range pools {
		names = append(names, text.Quote(pool.Name))
	}
	return text.Plural(len(pools), "the pool ", "the pools ") + text.And(names)
}

// withKeys writes a field with those of its keys that changed: "labels (team)".
func withKeys(field string, keys []string) string {
	if len(keys) == 0 {
		return field
	}
	return field + " (" + text.Some(keys) + ")"
}
