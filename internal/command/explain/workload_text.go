package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// usualFields need no mention, since they are their kind's only pod.
var usualFields = []string{"spec", "spec.template.spec", "spec.jobTemplate.spec.template.spec"}

func (a *workloadAnswer) write(p *page) {
	a.writeVariant(p, a.String())
	for _, variant := range a.Variants {
		p.line("")
		variant.writeVariant(p, "the other pods of "+variant.String())
	}
}

func (a *workloadAnswer) writeVariant(p *page, title string) {
	if a.Field != "" && !slices.Contains(usualFields, a.Field) {
		title += " (at " + a.Field + ")"
	}
	p.answer(a.conclusion(title))
	for _, stalled := range a.Stalls {
		p.answer("But " + stalled.Message + ". " + stalled.Remedy)
	}
	p.line(a.Pods.describe() + a.describePod())
	if len(a.ownReasons) > 0 {
		p.line("")
		for _, reason := range a.ownReasons {
			p.line(reason + ".")
		}
	} else {
		p.heading("Pools, in Karpenter's order")
		writeFits(p, a.Pools)
	}
	for _, pool := range a.Pools {
		p.names("Instance types that fit in "+pool.Name+", smallest first", pool.Types)
	}
	a.writeAdvice(p)
}

// describe returns a sentence with a space after it, or "".
func (c *podCounts) describe() string {
	if c == nil {
		return ""
	}
	var parts []string
	if c.Pending > 0 {
		parts = append(parts, text.Count(c.Pending, "pod")+" Pending")
	}
	for _, pool := range slices.Sorted(maps.Keys(c.OnPools)) {
		parts = append(parts, text.Count(c.OnPools[pool], "pod")+" on "+pool)
	}
	if c.Elsewhere > 0 {
		parts = append(parts, text.Count(c.Elsewhere, "pod")+" on other nodes")
	}
	if len(parts) == 0 {
		return ""
	}
	return "It has " + strings.Join(parts, ", ") + ". "
}

func (a *workloadAnswer) describePod() string {
	var requests []string
	for _, name := range slices.Sorted(maps.Keys(a.requests)) {
		requests = append(requests, scheduling.Describe(name, a.requests[name]))
	}
	described := "The pod has no requests"
	switch {
	case len(requests) > 0:
		described = "The pod requests " + text.And(requests)
	case a.isPartlyRead:
		described = "The pod has no known requests"
	}
	if len(a.Selects) > 0 {
		described += ", and selects " + text.And(a.Selects)
	}
	return described + "."
}

func writeFits(p *page, pools []poolFit) {
	for _, pool := range pools {
		lines := pool.Reasons
		if pool.Types != nil {
			lines = []string{pool.Types.describe()}
		}
		if len(lines) == 0 {
			lines = []string{""}
		}
		p.verdictRow(pool.Name, pool.Verdict, lines[0])
		for _, line := range lines[1:] {
			p.row("", "", line)
		}
	}
}

func (t *typeList) describe() string {
	if t.Count == 1 {
		return "on " + t.Smallest + " only"
	}
	return fmt.Sprintf("on %d instance types, of which the smallest is %s", t.Count, t.Smallest)
}

// passesOverAPool reports whether a pool that fits comes before the chosen one.
func (a *workloadAnswer) passesOverAPool() bool {
	first := slices.IndexFunc(a.Pools, func(pool poolFit) bool { return pool.Verdict == scheduling.Fits.String() })
	return first >= 0 && a.Pools[first].Name != a.Chosen
}

func (a *workloadAnswer) conclusion(workload string) string {
	switch {
	case a.Chosen != "":
		return fmt.Sprintf("For %s, Karpenter would launch a node in %s, if the cloud has one to give.", workload, a.Chosen)
	case a.Verdict != scheduling.No.String():
		return fmt.Sprintf("No pool is known to fit %s, but one marked unknown may.", workload)
	case a.LeastChange == nil:
		return fmt.Sprintf("No pool launches a node for %s.", workload)
	}
	return fmt.Sprintf("No pool fits %s, so its new pods stay Pending unless a node that exists takes them.", workload)
}

func (a *workloadAnswer) writeAdvice(p *page) {
	switch {
	case a.LeastChange == nil:
	case a.LeastChange.Pool == "":
		p.heading("The least change that would help")
	default:
		p.heading("The least change that would help, in the nearest pool, " + a.LeastChange.Pool)
	}
	if a.LeastChange != nil {
		for _, step := range a.LeastChange.Steps {
			p.row(step)
		}
	}
	var remarks []string
	if a.passesOverAPool() {
		remarks = append(remarks, fmt.Sprintf("The pod's affinity or a PreferNoSchedule taint puts %s first.", a.Chosen))
	}
	if a.StaticPool != "" && a.Chosen == "" {
		remarks = append(remarks, fmt.Sprintf("The pod may run on the nodes of the static pool %s, while they have room.", a.StaticPool))
	}
	if a.Eviction != "" {
		remarks = append(remarks, a.Eviction)
	}
	for i, remark := range remarks {
		if i == 0 {
			p.line("")
		}
		p.line(remark)
	}
}
