package check

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/command/diff"
	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// Changed is the files of a commit. A template, a patch or a values file means nothing alone, so the whole working
// folder is read, and only what concerns these files is reported.
type Changed struct {
	layout *tree.Layout
	files  map[string]bool
	// parents holds the folders that the files are directly in, and folders all that are above them.
	parents, folders map[string]bool
	// Paths are what has to be read.
	Paths []string
}

// NewChanged takes paths as the user types them.
func NewChanged(files []string) *Changed {
	c := &Changed{layout: tree.NewLayout(tree.Settings{}), files: map[string]bool{}, parents: map[string]bool{}, folders: map[string]bool{}, Paths: []string{"."}}
	for _, file := range files {
		name := c.layout.Relative(file)
		parent := path.Dir(name)
		// A walk does not go above the working folder.
		if !filepath.IsLocal(parent) && !c.parents[parent] {
			c.Paths = append(c.Paths, parent)
		}
		c.files[name] = true
		c.parents[parent] = true
		for _, folder := range tree.Ancestry(parent) {
			c.folders[folder] = true
		}
	}
	return c
}

// KeepChanged drops from a report of Files what concerns none of the changed files.
func (c *Checker) KeepChanged(r *report.Report, changed *Changed) {
	touched := map[string]bool{}
	for _, o := range c.Objects {
		if doc := inventory.DocumentOf(o.Source); doc.Rendering != nil && c.mayChange(changed, doc) {
			touched[doc.Rendering.String()] = true
		}
	}
	isChanged := func(at finding.Location) bool {
		return changed.Has(at.File) || touched[at.Rendering]
	}
	r.Checked = slices.DeleteFunc(r.Checked, func(at finding.Location) bool { return !isChanged(at) })
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool {
		return !isChanged(f.Location) && !slices.ContainsFunc(f.Related, isChanged)
	})
}

// Has reports whether a file is among the changed ones.
func (c *Changed) Has(file string) bool { return file != "" && c.files[c.layout.Relative(file)] }

// mayChange reports whether a changed file is in the rendering's folder, beside the object's source, or among its values.
func (c *Checker) mayChange(changed *Changed, doc *manifest.Document) bool {
	values := c.Sources.Values
	for _, environment := range c.Sources.Environments {
		if environment.Name == doc.Rendering.Environment {
			values = slices.Concat(values, environment.Values)
		}
	}
	return changed.folders[changed.layout.Relative(doc.Rendering.Folder)] ||
		changed.parents[path.Dir(changed.layout.Relative(doc.File))] ||
		doc.Rendering.Tool == manifest.Helm && slices.ContainsFunc(values, changed.Has)
}

// AddDeletions adds what the commit does elsewhere than in the changed files. A deleted file has no findings of its own.
func (c *Checker) AddDeletions(ctx context.Context, r *report.Report, changed *Changed) error {
	request := c.Request
	request.Paths = nil
	request.Sources.SkipFreePods = false
	compared, err := diff.Differ{Engine: c.Engine}.WithCommit(ctx, request, "HEAD")
	if err != nil {
		return err
	}
	r.Commit = compared.Commit
	for _, f := range compared.Findings {
		isSame := func(g finding.Finding) bool { return g.Rule == f.Rule && g.Location == f.Location }
		if f.File != "" && !changed.Has(f.File) && !slices.ContainsFunc(r.Findings, isSame) {
			r.Findings = append(r.Findings, f)
		}
	}
	return nil
}
