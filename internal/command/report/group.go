package report

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// grouped is a finding, and the names of all the objects that share its cause.
type grouped struct {
	finding.Finding
	names []string
}

// cause is what the findings of a group have alike.
type cause struct {
	rule, message string
	severity      finding.Severity
	at            finding.Location
}

// causeOf is the same for like faults of claims, wherever they are, and of the objects that one line of a template makes.
func causeOf(f finding.Finding) (_ cause, isShared bool) {
	at := finding.Location{Kind: f.Kind, Rendering: f.Rendering}
	if f.Kind != model.NodeClaim {
		at = f.Location
		at.Name, at.Excerpt, at.Caret = "", "", 0
	}
	isShared = f.Kind == model.NodeClaim || f.Rendering != "" && f.Name != "" && f.Namespace == ""
	return cause{rule: f.Rule, message: f.Message, severity: f.Severity, at: at}, isShared
}

// group folds the findings that many objects have alike into one, for the formats that people read.
func group(findings []finding.Finding) []*grouped {
	var groups []*grouped
	byCause := map[cause]*grouped{}
	for _, f := range findings {
		key, isShared := causeOf(f)
		earlier := byCause[key]
		switch {
		case !isShared || earlier == nil:
			byCause[key] = &grouped{Finding: f, names: []string{f.Name}}
			groups = append(groups, byCause[key])
		case earlier.names[len(earlier.names)-1] != f.Name:
			earlier.names = append(earlier.names, f.Name)
		}
	}
	return groups
}

func (g *grouped) objects() string {
	if len(g.names) == 1 {
		return g.Object()
	}
	plural := g.Kind + "s"
	if strings.HasSuffix(g.Kind, "s") {
		plural = g.Kind + "es"
	}
	return fmt.Sprintf("%d %s (%s)", len(g.names), plural, text.Some(g.names))
}

// skipGroup is the rules that were skipped for one reason.
type skipGroup struct {
	reason string
	rules  []string
}

func groupSkips(skips []finding.Skip) []skipGroup {
	var groups []skipGroup
	indexOf := map[string]int{}
	for _, skip := range skips {
		index, found := indexOf[skip.Reason]
		if !found {
			index = len(groups)
			indexOf[skip.Reason] = index
			groups = append(groups, skipGroup{reason: skip.Reason})
		}
		groups[index].rules = append(groups[index].rules, skip.Rule)
	}
	return groups
}
