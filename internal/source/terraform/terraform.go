// Package terraform reads the Kubernetes objects that Terraform modules apply, without running Terraform or a provider.
package terraform

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// Render reads the modules in the folders, which are names in the repository. A module that another one calls, or that
// one of the Terragrunt units runs, is read with their arguments.
func Render(ctx context.Context, repo *manifest.Repository, folders, units []string) manifest.Output {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	modules := newLibrary(repo, folders)
	modules.addUnits(&run{library: modules, ctx: ctx}, units)
	var all result
	for _, root := range modules.callersFirst(folders) {
		if slices.Contains(all.visited, root) && modules.units[root] == nil {
			continue
		}
		all.merge(modules.renderInTime(ctx, root))
		limit := all.limitPassed(ctx)
		if limit != nil {
			problem := "this module and those after it were not read in full, since " + limit.Error()
			all.Problems = append(all.Problems, &manifest.Notice{File: modules.fileToName(root), Line: 1, Problem: problem, Remedy: planRemedy})
			break
		}
	}
	all.addPlainFiles(repo)
	by := &manifest.Deployer{Name: "Terraform"}
	for _, doc := range all.Documents {
		if doc.Rendering == nil || !doc.Rendering.IsOff {
			doc.Deployer = by
		}
	}
	all.Problems = append(all.Problems, unreadFiles(repo, modules.mentions, all)...)
	slices.Sort(all.Consumed)
	all.Consumed = slices.Compact(all.Consumed)
	return all.Output
}

// callersFirst returns the folders that may apply objects, with those that nothing calls before the rest. Those that
// mention Karpenter come first, in case time runs out.
func (l *library) callersFirst(folders []string) []string {
	var first, roots, called []string
	for _, folder := range folders {
		switch {
		case !l.leadsToObjects[folder]:
		case len(l.callers[folder]) > 0:
			called = append(called, folder)
		case l.leadsToKarpenter[folder]:
			first = append(first, folder)
		default:
			roots = append(roots, folder)
		}
	}
	return slices.Concat(first, roots, called)
}

// renderInTime gives up at the deadline even inside a library's function, which cannot be interrupted.
func (l *library) renderInTime(ctx context.Context, root string) result {
	done := make(chan result, 1)
	go func() { done <- l.renderVariants(ctx, root) }()
	select {
	case rendered := <-done:
		return rendered
	case <-ctx.Done():
		return result{}
	}
}

func (l *library) renderVariants(ctx context.Context, root string) result {
	var all result
	for _, variables := range l.variantsOf(root) {
		all.merge(l.render(ctx, root, variables))
		if ctx.Err() != nil || all.size() > maxOutput {
			break
		}
	}
	return all
}

// fileToName picks the file at which a finding about a whole module points.
func (l *library) fileToName(folder string) string {
	chosen := folder
	for name, content := range l.filesOf(folder) {
		if chosen == folder || len(mentionsIn(name, content)) > 0 {
			chosen = name
		}
	}
	return l.repo.Path(chosen)
}

func (r *result) merge(other result) {
	r.Merge(other.Output)
	r.plainFiles = append(r.plainFiles, other.plainFiles...)
	r.covered = append(r.covered, other.covered...)
	r.unread = append(r.unread, other.unread...)
	r.visited = append(r.visited, other.visited...)
}

func (r *result) limitPassed(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return errTime
	case r.size() > maxOutput:
		return limitError(fmt.Sprintf("the modules make more than %d MiB of objects", maxOutput>>20))
	default:
		return nil
	}
}

func (r *result) size() int {
	size := 0
	for _, document := range r.Documents {
		size += len(document.JSON)
	}
	return size
}

// addPlainFiles reads each file that is applied as it is written once, however many modules apply it.
func (r *result) addPlainFiles(repo *manifest.Repository) {
	slices.Sort(r.plainFiles)
	for _, name := range slices.Compact(r.plainFiles) {
		content, err := repo.ReadText(name)
		if err != nil {
			continue // it is left to whoever walks the folder
		}
		r.Consumed = append(r.Consumed, name)
		for document, err := range manifest.Parse(repo.Path(name), bytes.NewReader(content)) {
			if err != nil {
				r.Problems = append(r.Problems, err)
			} else {
				r.Documents = append(r.Documents, document)
			}
		}
	}
}
