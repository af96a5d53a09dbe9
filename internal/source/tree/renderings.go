package tree

import (
	"cmp"
	"context"
	"errors"
	"github.com/plumbline-k8s/plumbline/internal/source/deployer"
	"path"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/terraform"
)

// readModules reads all of a repository's Terraform at once, since its modules call each other.
func (b *builder) readModules(ctx context.Context) error {
	var first *entry
	var folders, units []string
	for _, e := range b.repo.entries {
		if e.format == terraformFile {
			first = cmp.Or(first, e)
			folders = append(folders, path.Dir(e.name))
		}
		if path.Base(e.name) == terraform.UnitFile {
			units = append(units, path.Dir(e.name))
		}
	}
	if first != nil && b.repo.mentions {
		slices.Sort(folders)
		b.attach(first, b.follow(ctx, terraform.Render(ctx, b.repo.Repository, slices.Compact(folders), units), 0))
	}
	return nil
}

// attach keeps a rendering's output, to be yielded in the place of the entry.
func (r *reader) attach(e *entry, out manifest.Output) {
	for _, name := range out.Consumed {
		e.repo.consumed[name] = true
	}
	for _, doc := range out.Documents {
		switch {
		case r.layout.excludes(doc.File, r.walked...):
		case doc.Deployer != nil && doc.Rendering == nil && !deployer.Is(doc) && doc.Deployer.Place != "":
			e.output.Documents = append(e.output.Documents, doc) // what it carries has been found
		default:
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
