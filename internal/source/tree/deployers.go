package tree

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/plumbline-k8s/plumbline/internal/source/deployer"
	"github.com/plumbline-k8s/plumbline/internal/source/helmfile"
	"github.com/plumbline-k8s/plumbline/internal/source/kustomize"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// maxDeployers bounds a chain of deployers that apply each other.
const maxDeployers = 6

// readDeployers applies what the files of Argo CD and Flux say. A deployer that may apply pools and is part of a
// kustomization waits for that build, which may patch it or generate its values.
func (b *builder) readDeployers(ctx context.Context) error {
	for _, e := range b.repo.entries {
		isWaiting := b.mayDeployPools(e.content) && (len(b.users[e.name]) > 0 || b.repo.patches[e.name])
		if e.format == plain && e.content.GitOps && !isWaiting && !b.repo.consumed[e.name] && !b.repo.patches[e.name] {
			b.takenAlone[e.path] = true
		}
	}
	for _, e := range b.repo.entries {
		if b.takenAlone[e.path] {
			b.attach(e, b.deployFrom(ctx, e))
		}
	}
	return nil
}

// mayDeployPools reports whether a text has a deployer that is worth a build of its kustomization.
func (b *builder) mayDeployPools(c sniff.Content) bool {
	return c.GitOps && c.Mentions || c.InstallsFromGit && b.hasChartOfPools()
}

// readLeftDeployers applies those that waited for a build which never came.
func (b *builder) readLeftDeployers(ctx context.Context) error {
	for _, e := range b.repo.entries {
		if e.format == plain && e.content.GitOps && !b.takenAlone[e.path] && !b.repo.consumed[e.name] && !b.repo.patches[e.name] {
			b.attach(e, b.deployFrom(ctx, e))
		}
	}
	return nil
}

func (b *builder) deployFrom(ctx context.Context, e *entry) (out manifest.Output) {
	docs := b.objectsIn(e)
	for _, doc := range docs {
		if deployer.Is(doc) {
			applied, isAnswered := b.deploy(ctx, doc, docs, 0)
			e.answered = e.answered || isAnswered
			out.Merge(applied)
		}
	}
	return out
}

func (b *builder) objectsIn(e *entry) []*manifest.Document {
	text, _ := b.repo.ReadText(e.name) // what cannot be read is reported when the file itself is
	var docs []*manifest.Document
	for doc, err := range manifest.ParseText(e.path, text) {
		if err == nil {
			docs = append(docs, doc)
		}
	}
	return docs
}

// referable finds the ConfigMaps and the sources of Flux's that have a name.
func (b *builder) referable(kind, name string) []*manifest.Document {
	if b.referables == nil {
		b.referables = map[string][]*manifest.Document{}
		for _, e := range b.repo.entries {
			if !e.content.Referable || e.format != plain {
				continue
			}
			for _, doc := range b.objectsIn(e) {
				key := doc.Kind + "/" + deployer.NameOf(doc)
				b.referables[key] = append(b.referables[key], doc)
			}
		}
	}
	return b.referables[kind+"/"+name]
}

// deploy renders what a deployer applies, and reports whether all of that is in the repository.
func (b *builder) deploy(ctx context.Context, doc *manifest.Document, beside []*manifest.Document, depth int) (manifest.Output, bool) {
	read := (&deployer.Reader{Repository: b.repo.Repository, Find: b.referable}).Read(doc, beside)
	isElsewhere := func(applied manifest.Application) bool { return applied.Folder == "" && applied.IsChart }
	isHere := func(applied manifest.Application) bool { return applied.Folder != "" }
	isAnswered := slices.ContainsFunc(read.Applications, isHere) && !slices.ContainsFunc(read.Applications, isElsewhere)
	return b.follow(ctx, read, depth), isAnswered
}

// follow renders what an output asks for: its Applications, and those of the deployers among its objects.
func (b *builder) follow(ctx context.Context, out manifest.Output, depth int) manifest.Output {
	if b.AsWritten || depth > maxDeployers {
		return out
	}
	whole := manifest.Output{Problems: out.Problems, Consumed: out.Consumed}
	for _, doc := range out.Documents {
		isAnswered := false
		if deployer.Is(doc) && !b.takenAlone[doc.File] && b.isNew(doc) {
			var applied manifest.Output
			applied, isAnswered = b.deploy(ctx, doc, out.Documents, depth+1)
			whole.Merge(applied)
		}
		if !isAnswered {
			whole.Documents = append(whole.Documents, doc)
		}
	}
	for _, applied := range out.Applications {
		whole.Merge(b.follow(ctx, b.apply(ctx, applied), depth+1))
	}
	return whole
}

// isNew is false for a deployer that is met again below itself, as one that applies its own folder is.
func (b *builder) isNew(doc *manifest.Document) bool {
	own := manifest.Within("", doc.Kind+" "+deployer.NameOf(doc))
	return doc.Deployer == nil || !strings.Contains(doc.Deployer.Place, own)
}

// apply renders a folder as a deployer would: as a chart, as a kustomization, or as the files in it.
func (b *builder) apply(ctx context.Context, applied manifest.Application) (out manifest.Output) {
	switch c := b.chartAt(applied.Folder); {
	case applied.Folder == "":
		return b.noticeValues(applied)
	case c != nil && b.repo.kustomizations.At(applied.Folder) == nil:
		out = b.install(ctx, c, applied)
	case !applied.IsChart:
		out = b.applyFolder(ctx, applied)
	}
	out.State(&manifest.Statement{}, manifest.Document{File: applied.Deployer.File})
	claim(&out, applied.Deployer)
	for _, doc := range out.Documents {
		doc.Guessed = doc.Guessed || applied.IsOpen
		if applied.Variables != nil && doc.Statement == nil {
			doc.JSON = deployer.Substitute(doc.JSON, applied.Variables)
		}
	}
	return out
}

func claim(out *manifest.Output, by *manifest.Deployer) {
	for _, doc := range out.Documents {
		doc.Deployer = by
	}
	for i := range out.Applications {
		out.Applications[i].Deployer = by
	}
}

func (b *builder) applyFolder(ctx context.Context, applied manifest.Application) (out manifest.Output) {
	files, parts := b.partsOf(applied)
	resources := slices.Clone(files)
	for _, k := range parts {
		b.tried[k] = true
		resources = append(resources, k.Folder)
	}
	if file, err := b.repo.Name(applied.Deployer.File); err == nil && applied.Overlay != nil && resources != nil {
		over := b.repo.kustomizations.Over(applied.Folder, resources, applied.Overlay, file)
		rendering := &manifest.Rendering{Tool: manifest.Kustomize, Folder: b.repo.Path(applied.Folder), Variant: "as " + applied.Deployer.Name + " applies it"}
		out = b.build(ctx, over, rendering)
		out.Consumed = slices.DeleteFunc(out.Consumed, func(name string) bool { return name == file && !slices.Contains(files, file) })
		return out
	}
	for _, k := range parts {
		out.Merge(b.build(ctx, k, b.renderingOf(k)))
	}
	for _, name := range files {
		if e := b.repo.byName[name]; e.isWorthReading() && !b.takenAlone[e.path] || e.content.HoldsObject() {
			out.Merge(b.readWhole(e))
			out.Consumed = append(out.Consumed, name)
		}
	}
	return out
}

// readWhole keeps the deployers in a file too.
func (b *builder) readWhole(e *entry) manifest.Output {
	out := b.readFound(e)
	if e.content.GitOps {
		isCarried := func(doc *manifest.Document) bool { return deployer.Is(doc) || doc.Rendering != nil }
		out.Documents = slices.DeleteFunc(out.Documents, isCarried)
		out.Documents = append(out.Documents, slices.DeleteFunc(b.objectsIn(e), func(doc *manifest.Document) bool { return !deployer.Is(doc) })...)
	}
	return out
}

// partsOf returns the kustomization of an applied folder, or else its files and the kustomizations below it.
func (b *builder) partsOf(applied manifest.Application) (files []string, parts []*kustomize.Kustomization) {
	if k := b.repo.kustomizations.At(applied.Folder); k != nil {
		return nil, []*kustomize.Kustomization{k}
	}
	for _, e := range b.repo.entries {
		inside, isBelow := strings.CutPrefix(e.name, strings.TrimPrefix(applied.Folder+"/", "./"))
		isLeftOut := applied.Include != "" && !matchesArgo(applied.Include, inside) || matchesArgo(applied.Exclude, inside)
		if !isBelow || isLeftOut || !applied.Recurse && strings.Contains(inside, "/") || e.isLong {
			continue
		}
		var outermost *kustomize.Kustomization
		isInChart := false
		for _, folder := range Ancestry(inside)[1:] {
			outermost = cmp.Or(b.repo.kustomizations.At(path.Join(applied.Folder, folder)), outermost)
			isInChart = isInChart || b.charts[path.Join(applied.Folder, folder)] != nil
		}
		switch {
		case outermost == nil && e.format == plain && !isInChart && !helmfile.IsFile(e.name):
			files = append(files, e.name)
		case outermost != nil && !slices.Contains(parts, outermost):
			parts = append(parts, outermost)
		}
	}
	return files, parts
}

// matchesArgo takes a pattern of Argo CD's, in which * also matches a slash.
func matchesArgo(pattern, name string) bool {
	flat := strings.NewReplacer("/", "\x00", "**", "*").Replace
	return pattern != "" && strings.Count(pattern, "{") <= 2 && doublestar.MatchUnvalidated(flat(pattern), flat(name))
}

// readHelmfiles installs the releases of each helmfile.
func (b *builder) readHelmfiles(ctx context.Context) error {
	for _, e := range b.repo.entries {
		if !helmfile.IsFile(e.name) || !b.repo.mentions {
			continue
		}
		out, err := helmfile.Read(ctx, b.process, b.repo.Repository, e.name)
		if err != nil && e.content.Mentions {
			out.Problems = append(out.Problems, &manifest.Notice{
				Kind: manifest.Fallback, File: e.path, Line: 1, BearsOnPools: true,
				Problem: "the releases in this helmfile were not read: " + redact.Cause(err),
				Remedy:  "To check them, run: helmfile --file " + manifest.Argument(e.path) + " template | plumbline check -",
			})
		}
		e.answered = err == nil && !slices.ContainsFunc(out.Applications, func(applied manifest.Application) bool { return applied.Folder == "" })
		b.attach(e, b.follow(ctx, out, 0))
	}
	return nil
}

// readNodeGroups reads the labels of the nodes that eksctl makes.
func (b *builder) readNodeGroups(context.Context) error {
	for _, e := range b.repo.entries {
		if !e.content.Deploys || e.format != plain {
			continue
		}
		var out manifest.Output
		for _, doc := range b.objectsIn(e) {
			var cluster struct {
				NodeGroups, ManagedNodeGroups []struct{ Labels map[string]string }
				Karpenter                     struct{ Version string }
			}
			if doc.Kind != "ClusterConfig" || json.Unmarshal(doc.JSON, &cluster) != nil {
				continue
			}
			for _, group := range slices.Concat(cluster.NodeGroups, cluster.ManagedNodeGroups) {
				out.State(&manifest.Statement{NodeLabels: group.Labels}, *doc)
			}
			out.State(manifest.Installing("karpenter", "karpenter", cluster.Karpenter.Version), *doc)
		}
		b.attach(e, out)
	}
	return nil
}
