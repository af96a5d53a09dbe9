package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// rows has one for each pool that the change touches, or that a finding says is affected.
func (t *tally) rows(findings []finding.Finding) []report.PoolRow {
	type place struct{ environment, pool string }
	deeds := map[place]string{}
	impacts := map[place]map[finding.ImpactKind][]finding.Impact{}
	for _, touched := range t.touches {
		if touched.object.Pool != nil {
			deeds[place{touched.environment, touched.object.Name}] = touched.deed.done
		}
	}
	for _, f := range findings {
		for _, impact := range f.Impacts {
			at := place{impact.Environment, impact.Pool}
			if impacts[at] == nil {
				impacts[at] = map[finding.ImpactKind][]finding.Impact{}
			}
			impacts[at][impact.Kind] = append(impacts[at][impact.Kind], impact)
			deeds[at] = cmp.Or(deeds[at], "not edited")
		}
	}
	var rows []report.PoolRow
	for at, done := range deeds {
		rows = append(rows, report.PoolRow{Environment: at.environment, Pool: at.pool, Change: done, Nodes: nodesCell(impacts[at]), Workloads: workloadsCell(impacts[at])})
	}
	// A long table is cut, so the pools to which something happens come first.
	isCalm := func(row report.PoolRow) int { return max(1-len(row.Nodes+row.Workloads), 0) }
	slices.SortFunc(rows, func(a, b report.PoolRow) int {
		return cmp.Or(isCalm(a)-isCalm(b), cmp.Compare(a.Environment, b.Environment), cmp.Compare(a.Pool, b.Pool))
	})
	return folded(rows)
}

// folded makes one row of many that say the same.
func folded(rows []report.PoolRow) (fewer []report.PoolRow) {
	const mostAlike = 5
	unnamed := func(row report.PoolRow) report.PoolRow {
		row.Pool = ""
		return row
	}
	alike := map[report.PoolRow]int{}
	for _, row := range rows {
		alike[unnamed(row)]++
	}
	for _, row := range rows {
		if count := alike[unnamed(row)]; count > mostAlike {
			alike[unnamed(row)] = 0
			row.Pool = fmt.Sprint("each of ", count)
		} else if count == 0 {
			continue
		}
		fewer = append(fewer, row)
	}
	return fewer
}

func nodesCell(impacts map[finding.ImpactKind][]finding.Impact) string {
	var parts []string
	if drained := impacts[finding.Drains]; drained != nil {
		parts = append(parts, amount(drained)+" drained")
	}
	switch replaced := impacts[finding.Replaces]; {
	case replaced == nil:
	case impacts[finding.Stops] != nil:
		parts = append(parts, amount(replaced)+" drifted")
	case impacts[finding.Holds] != nil:
		parts = append(parts, amount(replaced)+" drifted, some held")
	default:
		parts = append(parts, amount(replaced)+" replaced")
	}
	if impacts[finding.Stops] != nil {
		parts = append(parts, "none can launch")
	}
	return strings.Join(parts, ", ")
}

func amount(impacts []finding.Impact) string {
	switch whole := share(impacts); {
	case whole.Nodes > 0:
		return fmt.Sprintf("%d of %d", whole.Nodes, whole.PoolNodes)
	case whole.IsPartial:
		return "some may be"
	}
	return "all"
}

func workloadsCell(impacts map[finding.ImpactKind][]finding.Impact) string {
	var parts []string
	if stranded := workloadsOf(impacts[finding.Strands]); stranded != nil {
		parts = append(parts, fmt.Sprint(len(stranded), " stranded"))
	}
	if moved := workloadsOf(impacts[finding.Moves]); moved != nil {
		parts = append(parts, fmt.Sprint(len(moved), " may move here"))
	}
	return strings.Join(parts, ", ")
}
