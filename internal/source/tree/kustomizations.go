package tree

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/source/kustomize"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// builder builds the kustomizations of one repository.
type builder struct {
	*reader
	repo     *repository
	contents map[string]sniff.Content
	// tried holds those that were built, or given up on, as a whole.
	tried map[*kustomize.Kustomization]bool
	// applied holds the folders that Flux or Argo CD applies.
	applied map[string]bool
}

// buildKustomizations builds each kustomization that no other one includes, or that is also applied alone.
func (r *reader) buildKustomizations(ctx context.Context, repo *repository) {
	b := &builder{reader: r, repo: repo, contents: map[string]sniff.Content{}, tried: map[*kustomize.Kustomization]bool{}}
	found := b.find()
	if len(found) == 0 || r.AsWritten {
		return
	}
	b.applied = repo.appliedFolders()
	users := b.usersOfParts(found)
	for _, e := range repo.entries {
		k := found[e]
		if k == nil || len(users[k.Folder]) > 0 && !b.isAppliedAlone(k.Folder, users[k.Folder]) {
			continue
		}
		out := b.build(ctx, k)
		isAlsoPlain := func(name string) bool { return len(users[name]) > 0 && b.isAppliedAlone(name, users[name]) }
		out.Consumed = slices.DeleteFunc(out.Consumed, isAlsoPlain)
		r.attach(e, out)
	}
}

// find reads the kustomizations among the entries, and notes their patches.
func (b *builder) find() map[*entry]*kustomize.Kustomization {
	found := map[*entry]*kustomize.Kustomization{}
	for _, e := range b.repo.entries {
		if e.format != kustomizationFile {
			continue
		}
		k := b.repo.kustomizations.At(path.Dir(e.name))
		if k == nil {
			continue
		}
		found[e] = k
		for _, patch := range k.Patches {
			b.repo.patches[patch] = true
		}
	}
	return found
}

// usersOfParts returns, for each base and each file of objects, the folders of the kustomizations that build on it.
func (b *builder) usersOfParts(found map[*entry]*kustomize.Kustomization) map[string][]string {
	users := map[string][]string{}
	for _, user := range found {
		for _, k := range b.repo.kustomizations.Closure(user) {
			for _, part := range slices.Concat(k.Includes, k.Resources) {
				users[part] = append(users[part], user.Folder)
			}
		}
	}
	return users
}

func (b *builder) build(ctx context.Context, k *kustomize.Kustomization) manifest.Output {
	if k == nil || b.tried[k] || k.IsComponent {
		return manifest.Output{}
	}
	b.tried[k] = true
	files := b.filesOf(k)
	// Pods that choose no nodes are the same to us before and after a build.
	holdsObjects := b.any(files, sniff.Content.HoldsObject) || b.contentOf(k.File).NamesKind || k.IsBroken() && b.hasObjectsIn(k.Folder)
	if !holdsObjects && !b.any(files, func(c sniff.Content) bool { return c.Placed }) {
		return manifest.Output{}
	}
	result, err := b.repo.kustomizations.Build(ctx, b.process, k)
	if err != nil {
		out := b.fallBack(ctx, k)
		if holdsObjects {
			out.Problems = append(out.Problems, b.failure(k, err))
		}
		return out
	}
	for _, omission := range result.Omissions {
		if holdsObjects {
			result.Problems = append(result.Problems, omission)
		}
	}
	b.allowForTemplates(&result.Output)
	// The build drops helmCharts, whose inline values may hold objects.
	result.Consumed = slices.DeleteFunc(result.Consumed, func(name string) bool { return kustomize.IsFile(name) && b.contentOf(name).HoldsObject() })
	return result.Output
}

// allowForTemplates treats what is filled in after the build as it would be treated in a plain file.
func (b *builder) allowForTemplates(out *manifest.Output) {
	textOf := func(file string) []byte {
		name, _ := b.repo.Name(file) // the build has read it
		text, _ := b.repo.ReadText(name)
		return text
	}
	for i, problem := range out.Problems {
		var syntax *manifest.SyntaxError
		if errors.As(problem, &syntax) && syntax.Unrendered {
			out.Problems[i] = unread(syntax.File, textOf(syntax.File), manifest.NoTool)
		}
	}
	markersAsUnknown(out, textOf)
}

func (b *builder) hasObjectsIn(folder string) bool {
	return slices.ContainsFunc(b.repo.entries, func(e *entry) bool {
		return e.content.HoldsObject() && slices.Contains(Ancestry(e.name), folder)
	})
}

func (b *builder) failure(k *kustomize.Kustomization, err error) *manifest.Notice {
	return &manifest.Notice{
		Kind: manifest.Unbuilt, File: b.repo.Path(k.File), Line: 1,
		Problem: "this kustomization does not build, so its bases and files were checked without its changes: " + redact.Cause(err),
		Remedy:  b.repo.kustomizations.Remedy(k),
	}
}

// fallBack builds the bases of a kustomization that does not build, and leaves its files to be read plainly.
func (b *builder) fallBack(ctx context.Context, k *kustomize.Kustomization) manifest.Output {
	var out manifest.Output
	changes := append([]string{k.File}, k.Patches...)
	for _, folder := range k.Includes {
		base := b.repo.kustomizations.At(folder)
		if base != nil && base.IsComponent {
			changes = append(changes, b.filesOf(base)...)
		}
		out.Merge(b.build(ctx, base))
	}
	// A patch that was not applied might have mended any fault.
	isPatched := b.any(changes, func(c sniff.Content) bool { return c.NamesKind })
	for _, doc := range out.Documents {
		doc.Guessed = doc.Guessed || isPatched
		doc.Partial = doc.Partial || isPatched
	}
	for _, name := range k.Resources {
		b.repo.patched[name] = b.repo.patched[name] || isPatched
		shown := b.repo.Path(name)
		if b.repo.byName[name] == nil && b.contentOf(name).HoldsObject() && !b.layout.excludes(shown, b.walked...) {
			b.add(&entry{path: shown, name: name, repo: b.repo, format: plain, content: b.contentOf(name)})
		}
	}
	return out
}

func (b *builder) filesOf(root *kustomize.Kustomization) []string {
	var files []string
	for _, k := range b.repo.kustomizations.Closure(root) {
		files = append(files, k.File)
		files = append(files, k.Resources...)
		files = append(files, k.Patches...)
	}
	return files
}

func (b *builder) any(files []string, holds func(sniff.Content) bool) bool {
	return slices.ContainsFunc(files, func(name string) bool { return holds(b.contentOf(name)) })
}

// contentOf also knows the files outside the folders that were walked, where bases often are.
func (b *builder) contentOf(name string) sniff.Content {
	content, isKnown := b.contents[name]
	if !isKnown {
		text, _ := b.repo.ReadText(name) // the build reports a file that cannot be read
		content = sniff.Text(text)
		b.contents[name] = content
	}
	return content
}
