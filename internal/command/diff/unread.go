package diff

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// aboutInput returns what could not be read on the later side. What the change leaves as it was is not its concern.
func (d Differ) aboutInput(r *report.Report, earlier, later *version) []finding.Finding {
	policy := d.Engine.Options().Policy
	hasPoolValues := slices.ContainsFunc(later.Notices, func(notice *manifest.Notice) bool { return notice.BearsOnPools })
	if len(earlier.Objects)+len(later.Objects) == 0 && !hasPoolValues && !earlier.MayLackObjects() && !later.MayLackObjects() {
		return policy.Judge(nil, inChange, input.NothingFound())
	}
	type complaint struct{ rule, file string }
	earlierFiles := map[complaint]string{}
	for _, f := range report.Unreadable(earlier.Inventory) {
		earlierFiles[complaint{f.Rule, earlier.nameOf(f.File)}] = f.File
	}
	var findings []finding.Finding
	for _, f := range report.Unreadable(later.Inventory) {
		var circumstances validate.Circumstances
		earlierFile, isOld := earlierFiles[complaint{f.Rule, later.nameOf(f.File)}]
		if isOld && haveSameText(earlierFile, f.File) {
			r.Skipped = append(r.Skipped, policy.Heeded(finding.Skip{Rule: f.Rule, Reason: "some files that the change leaves alone were not read in full; plumbline check names them"})...)
			continue
		}
		if slices.ContainsFunc(later.Notices, func(notice *manifest.Notice) bool { return notice.BearsOnPools && notice.File == f.File }) {
			f.Severity = finding.Warning
			f.Message = "the change edits " + text.Quote(filepath.Base(f.File)) + ", and " + f.Message
		} else if isOld {
			circumstances.Doubt = "The file could not be read before this change either."
		}
		findings = append(findings, policy.Judge(nil, circumstances, f)...)
	}
	return findings
}

// haveSameText is true as well of two folders, or of two other things that are no regular files.
func haveSameText(a, b string) bool {
	return bytes.Equal(textOf(a), textOf(b))
}

func textOf(file string) []byte {
	folder, err := manifest.OpenRepository(filepath.Dir(file))
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }()              // nothing was written
	content, _ := folder.ReadText(filepath.Base(file)) // what cannot be read has no text to compare
	return content
}
