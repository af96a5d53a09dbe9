package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/rules/changes"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

const (
	touchesNothing = "The change touches none of Karpenter's objects, as far as they could be read."
	partlyRead     = "Some of it could not be read."
	notKnown       = "What the change does is not known, since some of it could not be read."
)

// answer begins with a sentence that names the harm, or says that none was found.
func (t *tally) answer(r *report.Report) string {
	harms := harmsOf(r.Findings)
	isUnknown := slices.ContainsFunc(r.Findings, isUnread)
	var clauses, sentences []string
	if t.moves != nil {
		clauses = append(clauses, "moves Karpenter "+text.And(t.moves))
	}
	for _, done := range []deed{edits, adds, removes, abandons} {
		if objects := t.objects(done); objects != nil && (harms == nil || done == abandons) {
			clauses = append(clauses, done.verb+" "+text.Few(objects, "object"))
		}
	}
	switch warnings := finding.Count(r.Findings, finding.Warning); {
	case harms != nil:
		sentences = append(sentences, "This change "+joined(slices.Concat(harms, clauses))+".")
	case len(t.touches) == 0 && isUnknown:
		return notKnown
	case clauses == nil && t.touchesWorkloads:
		return "The change touches workloads, and none of Karpenter's objects."
	case clauses == nil:
		return touchesNothing
	case warnings > 0:
		sentences = append(sentences, "This change "+joined(clauses)+", with "+text.Count(warnings, "warning")+".")
	default:
		sentences = append(sentences, "This change "+joined(clauses)+", and no harm was found.")
	}
	if isUnknown {
		sentences = append(sentences, partlyRead)
	}
	if slices.ContainsFunc(r.Skipped, func(skip finding.Skip) bool { return skip.Rule == changes.NodesReplaced.Name }) {
		sentences = append(sentences, "Not all that it does to nodes is known.")
	}
	return strings.Join(sentences, " ")
}

func isUnread(f finding.Finding) bool {
	return f.Harm == finding.Unchecked && f.Severity != finding.Note
}

// joined is text.And for clauses, which that would cut short.
func joined(clauses []string) string {
	last := len(clauses) - 1
	if last == 0 {
		return clauses[0]
	}
	if slices.ContainsFunc(clauses, func(clause string) bool { return strings.Contains(clause, " and ") }) {
		return strings.Join(clauses[:last], ", ") + ", and " + clauses[last]
	}
	return strings.Join(clauses[:last], ", ") + " and " + clauses[last]
}

func (t *tally) objects(done deed) (names []string) {
	for _, touched := range t.touches {
		if touched.deed == done {
			names = append(names, touched.object.At("").Object())
		}
	}
	return distinct(names)
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// harmsOf returns clauses, the gravest first. A note is no harm.
func harmsOf(findings []finding.Finding) (harms []string) {
	byKind := map[finding.ImpactKind][]finding.Impact{}
	var faulty []string
	errors := 0
	for _, f := range findings {
		if f.Severity == finding.Error {
			errors++
			faulty = append(faulty, cmp.Or(f.Object(), f.File))
		}
		for _, impact := range f.Impacts {
			if f.Severity != finding.Note {
				byKind[impact.Kind] = append(byKind[impact.Kind], impact)
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		if kind != finding.Holds {
			harms = append(harms, harmOf(byKind[kind], byKind[finding.Holds] != nil || byKind[finding.Stops] != nil)+environmentsOf(byKind[kind]))
		}
	}
	if faulty = distinct(faulty); errors > 0 && (harms != nil || faulty[0] == "") {
		return append(harms, "brings in "+text.Count(errors, "error"))
	} else if errors > 0 {
		return []string{"brings " + text.Count(errors, "error") + " into " + text.Few(faulty, "object")}
	}
	return harms
}

// harmOf words impacts of one kind.
func harmOf(impacts []finding.Impact, mayStay bool) string {
	var pools []string
	for _, impact := range impacts {
		pools = append(pools, impact.Pool)
	}
	owners := text.Few(distinct(pools), "pool")
	switch kind := impacts[0].Kind; {
	case kind == finding.Strands:
		return "strands " + text.Few(workloadsOf(impacts), "workload")
	case kind == finding.Drains:
		return "drains " + nodesOf(impacts) + " of " + owners + " at once"
	case kind == finding.Stops:
		return "keeps " + owners + " from launching nodes"
	case kind == finding.Moves:
		return "lets " + text.Few(workloadsOf(impacts), "workload") + " land on another sort of node"
	case mayStay:
		return "drifts " + nodesOf(impacts) + " of " + owners
	}
	return "replaces " + nodesOf(impacts) + " of " + owners
}

func environmentsOf(impacts []finding.Impact) string {
	var names []string
	for _, impact := range impacts {
		if impact.Environment != "" {
			names = append(names, impact.Environment)
		}
	}
	if names == nil {
		return ""
	}
	return " in " + text.Few(distinct(names), "environment")
}

func workloadsOf(impacts []finding.Impact) (names []string) {
	for _, impact := range impacts {
		names = append(names, impact.Workloads...)
	}
	return distinct(names)
}

// share is the part of their pools' nodes that impacts take. Where several take a pool's, the largest counts.
func share(impacts []finding.Impact) (whole finding.Impact) {
	largest := map[string]finding.Impact{}
	for _, impact := range impacts {
		pool := impact.Environment + "/" + impact.Pool
		known, isKnown := largest[pool]
		if !isKnown || impact.Nodes > known.Nodes || known.IsPartial && !impact.IsPartial {
			largest[pool] = impact
		}
	}
	isCounted := true
	for _, impact := range largest {
		whole.Nodes, whole.PoolNodes = whole.Nodes+impact.Nodes, whole.PoolNodes+impact.PoolNodes
		whole.IsPartial = whole.IsPartial || impact.IsPartial || impact.Nodes < impact.PoolNodes
		isCounted = isCounted && impact.Nodes > 0
	}
	if !isCounted {
		whole.Nodes, whole.PoolNodes = 0, 0
	}
	return whole
}

func nodesOf(impacts []finding.Impact) string {
	switch whole := share(impacts); {
	case whole.Nodes == 0 && whole.IsPartial:
		return "the affected nodes"
	case whole.Nodes == 0:
		return "the nodes"
	case whole.IsPartial:
		return fmt.Sprintf("%d of the %d nodes", whole.Nodes, whole.PoolNodes)
	default:
		return "the " + text.Count(whole.Nodes, "node")
	}
}
