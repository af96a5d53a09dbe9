package report

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// AboutInput returns the findings about the files themselves: those that could not be read, and the lack of any object.
func (r *Report) AboutInput(in *inventory.Inventory) []finding.Finding {
	findings := r.Unreadable(in)
	checksWorkloads := in.Client != nil && in.HasWrittenWorkloads()
	if len(in.Objects) == 0 && finding.Count(findings, finding.Error) == 0 && !checksWorkloads {
		findings = append(findings, input.NothingFound())
	}
	return findings
}

// Unreadable returns the findings about text that could not be read, and keeps its lines.
func (r *Report) Unreadable(in *inventory.Inventory) []finding.Finding {
	var findings []finding.Finding
	for _, syntax := range in.Unreadable {
		at := finding.Location{File: syntax.File, Line: syntax.Line, Rendering: syntax.Rendering.String()}
		if syntax.Guessed {
			findings = append(findings, input.Unread(at, syntax.Problem+".", syntax.Remedy))
			continue
		}
		r.keepLine(at, syntax.SourceLine, 0)
		findings = append(findings, input.FileUnreadable.Finding(at, syntax.Problem+".", syntax.Remedy))
	}
	for _, notice := range in.Notices {
		describe := input.Unread
		if notice.Kind == manifest.Fallback {
			describe = input.ReadInPart
		}
		findings = append(findings, describe(finding.Location{File: notice.File, Line: notice.Line}, notice.Problem+".", notice.Remedy))
	}
	return Once(findings)
}

// PlaceAll places an object's findings, and their other sides among the world's objects, and puts them in the order of their lines.
func (r *Report) PlaceAll(findings []finding.Finding, o *model.Object, world *model.World, documents map[*model.Object]*manifest.Document) {
	for i := range findings {
		f := &findings[i]
		r.Place(&f.Location, documents[o])
		for j := range f.Related {
			r.Place(&f.Related[j], documents[objectAt(f.Related[j], o, world)])
		}
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return a.Line - b.Line })
}

// objectAt finds the object that a location in one of o's findings means. It may find none.
func objectAt(at finding.Location, o *model.Object, world *model.World) *model.Object {
	switch {
	case at.Kind == o.Kind && at.Name == o.Name:
		return o
	case model.IsClassKind(at.Kind) && o.Node != nil:
		return world.ClassOf(o)
	}
	return world.Get(model.GroupKind{Group: model.Group, Kind: at.Kind}, at.Name)
}
