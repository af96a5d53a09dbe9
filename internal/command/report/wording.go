package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// sentence is a finding with its object, field and rendering, for formats that have one place for text.
func sentence(f finding.Finding) string {
	return text.Line(strings.TrimSpace(prefix(subject(f.Location))+f.Message+" "+f.Remedy) + renderedFrom(f.Location))
}

// subject names the object and its field, as far as the location has them.
func subject(at finding.Location) string {
	if at.Field == "" {
		return at.Object()
	}
	return prefix(at.Object()) + at.Field
}

func renderedFrom(at finding.Location) string {
	if at.Rendering == "" {
		return ""
	}
	return " (rendered from " + at.Rendering + ")"
}

// Placed puts the position, if one is known, before a sentence.
func Placed(at finding.Location, sentence string) string {
	if at.File == "" {
		return sentence
	}
	return position(at) + ": " + sentence
}

// position writes file:line:column, as far as they are known.
func position(at finding.Location) string {
	switch {
	case at.File == "" || at.Line == 0:
		return text.Line(at.File)
	case at.Column == 0:
		return fmt.Sprintf("%s:%d", text.Line(at.File), at.Line)
	default:
		return fmt.Sprintf("%s:%d:%d", text.Line(at.File), at.Line, at.Column)
	}
}

// prefix puts a colon after text that there may be none of.
func prefix(s string) string {
	if s == "" {
		return ""
	}
	return s + ": "
}

func (r *Report) summary() string {
	count := func(severity finding.Severity) string {
		return text.Count(finding.Count(r.Findings, severity), string(severity))
	}
	return fmt.Sprintf("%s checked: %s, %s, %s.", text.Count(len(r.Checked), "object"), count(finding.Error), count(finding.Warning), count(finding.Note))
}

// totals says what was checked, and against what.
func (r *Report) totals() string {
	totals := strings.TrimSpace(r.summary() + " " + r.releases())
	if r.Context != "" {
		totals += " Context: " + text.Line(r.Context) + "."
	}
	return totals
}

// releases is a sentence that names each release and its origin, or "". A preflight has them in its Title.
func (r *Report) releases() string {
	var origins []string
	names := map[string][]string{}
	for _, e := range r.Environments {
		origin := e.Release + ", from " + e.ReleaseFrom
		if e.ReleaseFrom == inventory.Assumed {
			origin = e.Release + ", assumed (name yours with --release)"
		}
		if names[origin] == nil {
			origins = append(origins, origin)
		}
		names[origin] = append(names[origin], e.Name)
	}
	if len(origins) == 0 || r.Title != "" {
		return ""
	}
	for i, origin := range origins {
		if len(origins) > 1 && names[origin][0] != "" {
			origins[i] += ", for " + text.Some(slices.Compact(names[origin]))
		}
	}
	return text.Line(text.Plural(len(origins), "Release: ", "Releases: ") + strings.Join(origins, "; ") + ".")
}
