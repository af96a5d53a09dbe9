package finding

// Impact is one thing that happens to a pool's nodes or workloads.
type Impact struct {
	Kind ImpactKind
	Pool string
	// Environment is empty where the input has only one.
	Environment string
	// Nodes is how many are affected, of PoolNodes. Both are zero where they were not counted.
	Nodes, PoolNodes int
	// IsPartial is true where nodes were not counted, and the impact may spare some or all.
	IsPartial bool
	Workloads []string
}

// ImpactKind says what happens.
type ImpactKind int

// The kinds, gravest first.
const (
	// Strands leaves workloads with no pool.
	Strands ImpactKind = iota + 1
	// Drains takes nodes away at once.
	Drains
	// Stops keeps the pool from launching.
	Stops
	// Replaces drifts nodes.
	Replaces
	// Holds keeps some of the drifted nodes from going.
	Holds
	// Moves lets workloads land on another sort of node.
	Moves
)
