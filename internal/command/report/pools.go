package report

import (
	"cmp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

// PoolRow sums up what a change does to one pool. A cell is empty where no finding speaks of it.
type PoolRow struct {
	Environment, Pool, Change, Nodes, Workloads string
}

// poolTable returns the heading and the first rows, and counts the rest.
func (r *Report) poolTable(most int) (table [][]string, rest int) {
	hasEnvironments := slices.ContainsFunc(r.Pools, func(row PoolRow) bool { return row.Environment != "" })
	heading := PoolRow{"Environment", "NodePool", "Change", "Nodes", "Workloads"}
	for _, row := range append([]PoolRow{heading}, r.Pools[:min(len(r.Pools), most)]...) {
		cells := []string{row.Environment, row.Pool, row.Change, row.Nodes, row.Workloads}
		for i, cell := range cells {
			cells[i] = text.Line(cmp.Or(cell, "-"))
		}
		if !hasEnvironments {
			cells = cells[1:]
		}
		table = append(table, cells)
	}
	return table, max(len(r.Pools)-most, 0)
}
