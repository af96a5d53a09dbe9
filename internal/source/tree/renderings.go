package tree

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/terraform"
)

// readModules reads all of a repository's Terraform at once, since its modules call each other.
func (r *reader) readModules(ctx context.Context, repo *repository) {
	var first *entry
	var folders []string
	mentions := false
	for _, e := range repo.entries {
		mentions = mentions || e.named || e.content.Mentions
		if e.format == terraformFile {
			first = cmp.Or(first, e)
			folders = append(folders, path.Dir(e.name))
		}
	}
	if first == nil || !mentions {
		return
	}
	slices.Sort(folders)
	r.attach(first, terraform.Render(ctx, repo.Repository, slices.Compact(folders)))
}

// attach keeps a rendering's output, to be yielded in the place of the entry.
func (r *reader) attach(e *entry, out manifest.Output) {
	for _, name := range out.Consumed {
		e.repo.consumed[name] = true
	}
	for _, doc := range out.Documents {
		if !r.layout.excludes(doc.File, r.walked...) {
			addDocument(&e.output, doc)
		}
	}
	for _, problem := range out.Problems {
		if !r.layout.excludes(fileOf(problem), r.walked...) {
			e.output.Problems = append(e.output.Problems, problem)
		}
	}
}

func fileOf(problem error) string {
	var notice *manifest.Notice
	var syntax *manifest.SyntaxError
	switch {
	case errors.As(problem, &notice):
		return notice.File
	case errors.As(problem, &syntax):
		return syntax.File
	default:
		return ""
	}
}
