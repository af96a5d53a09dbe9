package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

const (
	barWidth       = 20
	longestEntry   = 70
	familiesPerRow = 8
	mostFamilies   = 32
)

// funnel shows how a pool's entries narrow the catalog, and what is left.
type funnel struct {
	*typeList
	Catalog  int           `json:"catalog"`
	Steps    []funnelStep  `json:"steps"`
	Families []familyCount `json:"families"`
	// Largest is a type with the most vCPUs.
	Largest string `json:"largest,omitempty"`
}

type funnelStep struct {
	Entry string `json:"entry"`
	Field string `json:"field"`
	Left  int    `json:"left"`
	// Unjudged is true of an entry on a label that the catalog does not state.
	Unjudged bool `json:"unjudged,omitempty"`
}

type familyCount struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// funnelOf returns nil where there is no catalog for the pool.
func (e *Explainer) funnelOf(pool *model.Object) *funnel {
	own := supply.Of(pool, e.World, e.Options.Catalog)
	known := own.Catalog
	if known == nil {
		return nil
	}
	left := known.All()
	f := &funnel{Catalog: left.Len(), Steps: []funnelStep{}}
	var narrowing []requirement.Entry
	for _, entry := range pool.Entries {
		key := pool.Provider.Canonical(entry.Key)
		label, _ := pool.Provider.Label(key)
		isJudged := known.Values(key) != nil && supply.Narrows(key, pool.Provider, own.Release)
		if isJudged {
			narrowing = append(narrowing, entry)
			left = known.Matching(requirement.Merge(narrowing, pool.Provider.Canonical))
		}
		if isJudged || label.Source == provider.Hardware {
			f.Steps = append(f.Steps, funnelStep{Entry: provider.Name(key) + " " + entry.Condition(), Field: entry.Field, Left: left.Len(), Unjudged: !isJudged})
		}
	}
	for _, exclusion := range own.Sizer().Exclusions() {
		if !left.Intersect(exclusion.Types).Empty() {
			left = left.Without(exclusion.Types)
			f.Steps = append(f.Steps, funnelStep{Entry: exclusion.Why, Field: pool.NodeField("nodeClassRef"), Left: left.Len()})
		}
	}
	f.typeList = e.listTypes(left.Len(), left.Names)
	cpu := pool.Provider.Traits().Hardware.CPU
	if _, most, isKnown := left.Range(cpu); isKnown {
		withMost := requirement.Entry{Operator: requirement.In, Values: []string{strconv.FormatInt(most, 10)}}
		f.Largest = fmt.Sprintf("%s, with %d vCPUs", left.Intersect(known.Select(cpu, withMost.Set())).Names()[0], most)
	}
	f.Families = countFamilies(known, left, pool.Provider.Traits().Hardware.Family)
	return f
}

func countFamilies(known *catalog.Catalog, types catalog.Types, key string) []familyCount {
	counts := []familyCount{}
	for _, family := range types.Values(key) {
		members := types.Intersect(known.Select(key, requirement.OneOf(family)))
		counts = append(counts, familyCount{Name: family, Count: members.Len()})
	}
	return counts
}

func (f *funnel) write(p *page) {
	if f == nil {
		p.heading("Instance types are not shown: there is no catalog for this provider (see --catalog).")
		return
	}
	p.heading("Instance types left after each entry")
	for _, step := range slices.Concat([]funnelStep{{Entry: "the catalog", Left: f.Catalog}}, f.Steps) {
		count := fmt.Sprintf("%5d %s", step.Left, bar(int64(step.Left), int64(f.Catalog)))
		if step.Unjudged {
			count += " (not in the catalog)"
		}
		p.row(text.Cut(step.Entry, longestEntry), strings.TrimRight(count, " "))
	}
	if f.Largest != "" {
		p.line("The largest is " + f.Largest + ".")
	}
	var families []string
	for _, family := range f.Families {
		families = append(families, fmt.Sprintf("%s (%d)", family.Name, family.Count))
	}
	if len(families) > mostFamilies && f.Names == nil {
		p.line(fmt.Sprintf("They are of %d families, which --types lists.", len(families)))
	} else if len(families) > 0 {
		p.section("Left by family", p.screen.Grid(families, familiesPerRow))
	}
	p.names("Left by name", f.typeList)
}

// bar rounds up, so that only nothing has no bar.
func bar(part, whole int64) string {
	if part <= 0 || whole <= 0 {
		return ""
	}
	return strings.Repeat("█", int(math.Ceil(float64(min(part, whole))*barWidth/float64(whole))))
}
