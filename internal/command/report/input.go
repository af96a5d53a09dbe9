package report

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// AboutInput returns the findings about the files themselves: those that could not be read, and the lack of any object.
func AboutInput(in *inventory.Inventory) []finding.Finding {
	findings := Unreadable(in)
	checksWorkloads := in.Client != nil && in.HasWrittenWorkloads()
	if len(in.Environments().JudgedObjects()) == 0 && finding.Count(findings, finding.Error) == 0 && !checksWorkloads {
		nothing := input.NothingFound()
		if len(in.Environments().ChosenObjects()) > 0 {
			nothing.Message, nothing.Remedy = "no object could be judged, so nothing was checked.", "Name a release that Plumbline knows with --release."
		}
		findings = append(findings, nothing)
	}
	return findings
}

// Unreadable returns the findings about text that could not be read.
func Unreadable(in *inventory.Inventory) []finding.Finding {
	var findings []finding.Finding
	for _, syntax := range in.Unreadable {
		at := finding.Location{File: syntax.File, Line: syntax.Line, Rendering: syntax.Rendering.String()}
		if syntax.Guessed {
			findings = append(findings, input.Unread(at, syntax.Problem+".", syntax.Remedy))
			continue
		}
		at.Excerpt = syntax.SourceLine
		findings = append(findings, input.FileUnreadable.Finding(at, syntax.Problem+".", syntax.Remedy))
	}
	for _, notice := range in.Notices {
		describe := input.Unread
		if notice.Kind == manifest.Fallback {
			describe = input.ReadInPart
		}
		findings = append(findings, describe(finding.Location{File: notice.File, Line: notice.Line}, notice.Problem+".", notice.Remedy))
	}
	for _, environment := range in.Environments().Chosen() {
		if old := environment.Installed(); old != nil && old.IsTooOld {
			findings = append(findings, input.Unread(finding.Location{File: old.File, Line: old.Line},
				"this installs Karpenter "+old.Version()+", which is older than every release that Plumbline knows, so its objects were not checked.",
				"If the cluster runs another, name it with --release."))
		}
	}
	// A base gives the same error for each of its overlays.
	isSaid := map[finding.Location]string{}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		at := finding.Location{File: f.File, Line: f.Line}
		wasSaid := isSaid[at] == f.Message
		isSaid[at] = f.Message
		return wasSaid
	})
}
