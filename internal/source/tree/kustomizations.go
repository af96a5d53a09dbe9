package tree

import (
	"context"
	"errors"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"path"
	"slices"
	"sync"

	"github.com/plumbline-k8s/plumbline/internal/source/kustomize"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// builder renders the sources of one repository.
type builder struct {
	*reader
	repo     *repository
	contents map[string]sniff.Content
	// tried holds those that were built, or given up on, as a whole.
	tried map[*kustomize.Kustomization]bool
	// failing holds those whose bases are being built in their place.
	failing map[*kustomize.Kustomization]bool
	found   map[*entry]*kustomize.Kustomization
	// users holds, for each base and each file of objects, the folders of the kustomizations that build on it.
	users map[string][]string
	// charts holds those that were walked, and what is known of other folders.
	walkedCharts    []*chart
	charts          map[string]*chart
	hasChartOfPools func() bool
	// takenAlone holds the paths of the files whose deployers are read as they are written.
	takenAlone map[string]bool
	referables map[string][]*manifest.Document
}

func (r *reader) newBuilder(repo *repository) *builder {
	b := &builder{
		reader: r, repo: repo, contents: map[string]sniff.Content{}, tried: map[*kustomize.Kustomization]bool{},
		failing: map[*kustomize.Kustomization]bool{}, walkedCharts: chartsIn(repo), charts: map[string]*chart{}, takenAlone: map[string]bool{},
	}
	for _, c := range b.walkedCharts {
		b.charts[c.folder] = c
	}
	b.hasChartOfPools = sync.OnceValue(func() bool { return slices.ContainsFunc(b.walkedCharts, (*chart).matters) })
	b.found = b.find()
	b.users = b.usersOfParts(b.found)
	return b
}

// buildKustomizations builds each kustomization that nothing else applies or includes, or that is also applied alone.
func (b *builder) buildKustomizations(ctx context.Context) error {
	for _, e := range b.repo.entries {
		k := b.found[e]
		if k == nil || b.tried[k] || len(b.users[k.Folder]) > 0 && !b.isAppliedAlone(k.Folder) {
			continue
		}
		b.tried[k] = true
		out := b.build(ctx, k, b.renderingOf(k))
		out.Consumed = slices.DeleteFunc(out.Consumed, func(name string) bool { return len(b.users[name]) > 0 && b.isAppliedAlone(name) })
		out.State(&manifest.Statement{}, manifest.Document{File: e.path, Rendering: b.renderingOf(k)})
		claim(&out, &manifest.Deployer{Name: "the kustomization " + b.repo.Path(k.Folder), File: e.path, Line: 1, LeavesBehind: true})
		b.attach(e, b.follow(ctx, out, 0))
	}
	return nil
}

// isAppliedAlone reports whether a declared environment has a file or folder, and none of the kustomizations that build on
// it. So it is where staging patches production's files.
func (b *builder) isAppliedAlone(name string) bool {
	environments := b.layout.EnvironmentsOf(b.repo.Path(name))
	isOwn := func(index int) bool { return slices.Contains(environments, index) }
	sharesOne := func(user string) bool { return slices.ContainsFunc(b.layout.EnvironmentsOf(b.repo.Path(user)), isOwn) }
	return len(environments) > 0 && !slices.ContainsFunc(b.users[name], sharesOne)
}

func (b *builder) renderingOf(k *kustomize.Kustomization) *manifest.Rendering {
	return &manifest.Rendering{Tool: manifest.Kustomize, Folder: b.repo.Path(k.Folder)}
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

func (b *builder) build(ctx context.Context, k *kustomize.Kustomization, rendering *manifest.Rendering) manifest.Output {
	if k.IsComponent {
		return manifest.Output{}
	}
	files := b.filesOf(k)
	// Pods that choose no nodes are the same to us before and after a build.
	holdsObjects := b.any(files, sniff.Content.HoldsObject) || b.contentOf(k.File).NamesKind || k.IsBroken() && (b.hasObjectsIn(k.Folder) || b.mayMeanPools(k))
	hasCharts := slices.ContainsFunc(b.repo.kustomizations.Closure(k), func(part *kustomize.Kustomization) bool { return part.Charts != nil })
	if !holdsObjects && !hasCharts && !b.any(files, func(c sniff.Content) bool { return c.Placed || b.mayDeployPools(c) }) {
		return manifest.Output{}
	}
	result, err := b.repo.kustomizations.Build(ctx, b.process, k, rendering)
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
	// The build drops the helmCharts that are kept elsewhere, whose inline values may hold objects.
	result.Consumed = slices.DeleteFunc(result.Consumed, func(name string) bool {
		return kustomize.IsFile(name) && b.contentOf(name).HoldsObject() && len(result.Omissions) > 0
	})
	return result.Output
}

// allowForTemplates treats what is filled in after the build as it would be treated in a plain file.
func (b *builder) allowForTemplates(out *manifest.Output) {
	textOf := func(file string) []byte {
		name, _ := b.repo.Name(file) // the build has read it
		written, _ := b.repo.ReadText(name)
		return written
	}
	for i, problem := range out.Problems {
		var syntax *manifest.SyntaxError
		if errors.As(problem, &syntax) && syntax.Unrendered {
			out.Problems[i] = unread(syntax.File, textOf(syntax.File), manifest.NoTool)
		}
	}
	markersAsUnknown(out, textOf)
}

// mayMeanPools reports whether what a kustomization lists and the repository lacks is a misspelt folder or file of objects.
func (b *builder) mayMeanPools(k *kustomize.Kustomization) bool {
	var holders []string
	for _, e := range b.repo.entries {
		if e.content.HoldsObject() {
			holders = append(holders, Ancestry(e.name)...)
		}
	}
	return slices.ContainsFunc(k.Absent(), func(name string) bool { return text.Nearest(name, holders, 2) != "" })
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
	b.failing[k] = true
	defer delete(b.failing, k)
	var out manifest.Output
	changes := append([]string{k.File}, k.Patches...)
	for _, folder := range k.Includes {
		base := b.repo.kustomizations.At(folder)
		if base != nil && base.IsComponent {
			changes = append(changes, b.filesOf(base)...)
		}
		if base != nil && !b.failing[base] {
			b.tried[base] = true
			out.Merge(b.build(ctx, base, b.renderingOf(base)))
		}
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
	if e := b.repo.byName[name]; e != nil && e.isScanned {
		return e.content
	}
	content, isKnown := b.contents[name]
	if !isKnown {
		written, _ := b.repo.ReadText(name) // the build reports a file that cannot be read
		content = sniff.Text(written)
		b.contents[name] = content
	}
	return content
}
