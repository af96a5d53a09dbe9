package diff

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/source/gitref"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// WithCommit compares paths in the working folder with the commit at which its branch left the ref.
func (d Differ) WithCommit(ctx context.Context, request inventory.Request, ref string) (*report.Report, error) {
	export, err := gitref.New(ctx, ref)
	if err != nil {
		return nil, err
	}
	defer export.Close()
	if len(request.Paths) == 0 {
		request.Paths = []string{"."}
	}
	root := gitref.Root(absolute("."))
	sides := gitSides{export: export, root: root, ignored: gitref.Ignored(ctx, root)}
	before, after, err := sides.of(request)
	if err != nil {
		return nil, err
	}
	r, err := d.Read(ctx, before, after)
	if err != nil {
		return nil, err
	}
	sides.nameCommit(r)
	unread := d.Engine.Options().Policy.Judge(nil, inChange, sides.notCompared(r, request, ref)...)
	r.Findings = append(r.Findings, unread...)
	finding.Sort(r.Findings)
	switch {
	case !slices.ContainsFunc(unread, func(f finding.Finding) bool { return f.File != "" }):
	case r.Verdict == touchesNothing:
		r.Verdict = notKnown
	case r.Verdict != notKnown && !strings.Contains(r.Verdict, partlyRead):
		r.Verdict += " " + partlyRead
	}
	return r, nil
}

// gitSides are the working folder and the copy of a commit.
type gitSides struct {
	export  *gitref.Export
	root    string
	ignored map[string]bool
}

func (g gitSides) fromWorkDir(written string) string {
	relative, err := filepath.Rel(absolute("."), absolute(written))
	if err != nil || !g.export.Holds(relative) {
		return absolute(written)
	}
	return relative
}

func (g gitSides) isIgnored(written string) bool {
	inside, err := filepath.Rel(g.root, absolute(written))
	return err == nil && slices.ContainsFunc(tree.Ancestry(filepath.ToSlash(inside)), func(name string) bool { return g.ignored[name] })
}

// of turns a request for paths in the working folder into one for each side. A path may be missing on one, since the
// change may add or remove it.
func (g gitSides) of(request inventory.Request) (before, after inventory.Request, err error) {
	after = request
	after.Paths = nil
	after.Sources = g.settings(request.Sources)
	before = after
	before.Sources.Dir = g.export.WorkDir
	before.Sources.MayLackValues = true
	for _, written := range request.Paths {
		path := g.fromWorkDir(written)
		wasThere := exists(filepath.Join(g.export.WorkDir, path))
		isTooLarge := slices.ContainsFunc(g.export.TooLarge, func(file gitref.LargeFile) bool { return file.Path == path })
		switch {
		case filepath.IsAbs(path):
			return before, after, fmt.Errorf("%s is outside the repository", text.Quote(written))
		case !wasThere && !exists(path) && !isTooLarge:
			return before, after, fmt.Errorf("there is no file or folder %s, now or in that commit", text.Quote(written))
		}
		if wasThere {
			before.Paths = append(before.Paths, path)
		}
		if exists(path) && !g.isIgnored(path) {
			after.Paths = append(after.Paths, path)
		}
	}
	return before, after, nil
}

// settings keep from the working folder what the copy lacks, which would all look new.
func (g gitSides) settings(given tree.Settings) tree.Settings {
	settings := rebased(given, g.fromWorkDir)
	settings.HidesIgnored = true
	settings.Exclude = append(settings.Exclude, g.export.Lacking...)
	for _, file := range g.export.TooLarge {
		settings.Exclude = append(settings.Exclude, absolute(file.Path))
	}
	for i, file := range settings.Values {
		if g.isIgnored(file) {
			settings.Values[i] = absolute(file) // both sides get it as it is now
		}
	}
	for i := range settings.Environments {
		settings.Environments[i].Values = slices.DeleteFunc(settings.Environments[i].Values, g.isIgnored)
	}
	return settings
}

// notCompared returns the findings on what one side lacks, and adds to the report's skips what is less likely to matter.
func (g gitSides) notCompared(r *report.Report, request inventory.Request, ref string) []finding.Finding {
	var findings []finding.Finding
	if g.export.IsTip {
		findings = append(findings, input.NotChecked.Finding(finding.Location{},
			"the history does not show where this branch left "+text.Quote(ref)+", so what that has gained since is taken for removed.",
			"In a shallow clone, fetch more of it: git fetch --unshallow"))
	}
	for _, path := range request.Paths {
		if g.isIgnored(path) && !exists(filepath.Join(g.export.WorkDir, g.fromWorkDir(path))) {
			findings = append(findings, input.Unread(finding.Location{File: path},
				"Git ignores this, so no commit has a version to compare it with.", "To check it, run: plumbline check "+manifest.Argument(path)))
		}
	}
	var large []string
	for _, file := range g.export.TooLarge {
		isWithin := func(path string) bool {
			inside, err := filepath.Rel(absolute(path), absolute(file.Path))
			return err == nil && filepath.IsLocal(inside)
		}
		switch {
		case !slices.ContainsFunc(request.Paths, isWithin):
		case file.IsChanged && manifest.HasManifestName(file.Path):
			findings = append(findings, input.Unread(finding.Location{File: file.Path},
				"this file has changed and was not compared, since its earlier version is larger than 16 MiB.", "Save that version, and run: plumbline diff OLD "+manifest.Argument(file.Path)))
		default:
			large = append(large, file.Path)
		}
	}
	if large != nil {
		r.Skipped = append(r.Skipped, input.NotChecked.Skip("files larger than 16 MiB are not compared: "+text.Some(large)))
	}
	if g.export.Lacking != nil {
		r.Skipped = append(r.Skipped, input.NotChecked.Skip("submodules, and files that this clone lacks, are not compared: "+text.Some(g.export.Lacking)))
	}
	return findings
}

// nameCommit writes the paths in the copy as Git does, such as main:pools/web.yaml.
func (g gitSides) nameCommit(r *report.Report) {
	r.Commit = g.export.Commit
	rename := strings.NewReplacer(g.export.Root+string(filepath.Separator), r.Commit+":", g.export.Root, r.Commit+":.").Replace
	relocate := func(at *finding.Location) {
		at.File = rename(at.File)
		at.Rendering = rename(at.Rendering)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		relocate(&f.Location)
		f.Message = rename(f.Message)
		f.Remedy = rename(f.Remedy)
		for j := range f.Related {
			relocate(&f.Related[j])
		}
	}
}
