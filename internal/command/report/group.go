package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// grouped is a finding, and the others that share its cause.
type grouped struct {
	finding.Finding
	others []finding.Location
}

// cause is what the findings of a group have alike.
type cause struct {
	rule, kind, message, remedy string
	severity                    finding.Severity
}

// group folds the findings that many objects have alike into one, for the formats that people read.
func group(findings []finding.Finding) []*grouped {
	var groups []*grouped
	byCause := map[cause]*grouped{}
	for _, f := range findings {
		key := cause{f.Rule, f.Kind, f.Message, f.Remedy, f.Severity}
		if earlier := byCause[key]; earlier != nil {
			earlier.others = append(earlier.others, f.Location)
			continue
		}
		byCause[key] = &grouped{Finding: f}
		groups = append(groups, byCause[key])
	}
	return groups
}

// byLine splits a group into one for each line of a file, for editors. A dump's claims stay one, since nobody edits those.
func (g *grouped) byLine() []*grouped {
	var groups []*grouped
	byPlace := map[string]*grouped{}
	for _, at := range append([]finding.Location{g.Location}, g.others...) {
		place := position(at) + at.Field
		if at.Kind == model.NodeClaim {
			place = ""
		}
		if earlier := byPlace[place]; earlier != nil {
			earlier.others = append(earlier.others, at)
			continue
		}
		byPlace[place] = &grouped{Finding: g.Finding}
		byPlace[place].Location = at
		groups = append(groups, byPlace[place])
	}
	return groups
}

// distinct describes each location of the group, and leaves out repeats.
func (g *grouped) distinct(describe func(finding.Location) string) []string {
	described, isSeen := []string{describe(g.Location)}, map[string]bool{describe(g.Location): true}
	for _, at := range g.others {
		if words := describe(at); !isSeen[words] {
			described, isSeen[words] = append(described, words), true
		}
	}
	return described
}

func (g *grouped) objects() string {
	names := g.distinct(func(at finding.Location) string { return strings.TrimPrefix(at.Namespace+"/"+at.Name, "/") })
	if len(names) == 1 {
		return g.Object()
	}
	return fmt.Sprintf("%s (%s)", text.Count(len(names), g.Kind), text.Some(names))
}

// otherPlaces lists where else the cause is written.
func (g *grouped) otherPlaces() []string {
	return g.distinct(func(at finding.Location) string {
		if at.File == "" {
			return at.Field
		}
		return position(at)
	})[1:]
}

// skipped names on one line the rules that more input would let run, or returns "".
func (r *Report) skipped() string {
	var reasons []string
	rules := map[string][]string{}
	for _, skip := range r.Skipped {
		if !skip.IsUnavoidable {
			rules[skip.Reason] = append(rules[skip.Reason], skip.Rule)
			if !slices.Contains(reasons, skip.Reason) {
				reasons = append(reasons, skip.Reason)
			}
		}
	}
	for i, reason := range reasons {
		reasons[i] = text.Some(rules[reason]) + ": " + reason
	}
	return text.Line(strings.Join(reasons, "; "))
}
