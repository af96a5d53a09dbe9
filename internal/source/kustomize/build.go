// Package kustomize builds kustomizations without a network, a plugin or another program.
package kustomize

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// Result is a built kustomization.
type Result struct {
	manifest.Output
	// Omissions names each kustomization that was built without something which it lists, such as a remote base.
	Omissions []*manifest.Notice
}

// request is what the child process is asked to build.
type request struct {
	Repository manifest.Address
	Folder     string
	// StandIn is the text of the kustomization, where that is in no file.
	StandIn []byte
}

// object is one that was built.
type object struct {
	// Source is the file that it starts out in, from the kustomization's folder.
	Source     string
	Kind, Name string
	JSON       json.RawMessage
}

// Job builds a kustomization.
var Job = worker.Job[request, []object]{Name: "kustomize", Run: run}

// Build builds a kustomization.
func (s *Set) Build(ctx context.Context, process *worker.Process, root *Kustomization, rendering *manifest.Rendering) (Result, error) {
	closure := s.Closure(root)
	for _, k := range closure {
		if k.err != nil {
			return Result{}, k.err
		}
	}
	objects, err := Job.Call(ctx, process, request{Repository: s.repo.Address(), Folder: root.Folder, StandIn: root.written})
	// The library refuses a kustomization that has nothing left once its charts are taken out.
	if err != nil && (len(root.Charts) == 0 || root.Resources != nil || root.Includes != nil) {
		return Result{}, err
	}
	b := &build{set: s, closure: closure, rendering: rendering}
	return b.result(objects), nil
}

func run(asked request) ([]object, error) {
	repo, err := asked.Repository.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = repo.Close() }() // nothing was written
	options := krusty.MakeDefaultOptions()
	// As in Flux, a file may be anywhere in the repository.
	options.LoadRestrictions = types.LoadRestrictionsNone
	set := NewSet(repo)
	if asked.StandIn != nil {
		set.byFolder[standInFolder] = set.standIn(asked.StandIn)
	}
	built, err := krusty.MakeKustomizer(options).Run(newFiles(set), path.Join(mount, asked.Folder))
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), mount+"/", ""))
	}
	var objects []object
	for _, resource := range built.Resources() {
		origin, err := resource.GetOrigin()
		if err != nil {
			return nil, err
		}
		if origin == nil || origin.Path == "" && resource.GetKind() != "ConfigMap" {
			continue // a generated Secret
		}
		origin.Path = cmp.Or(origin.Path, origin.ConfiguredIn)
		if err := resource.SetOrigin(nil); err != nil {
			return nil, err
		}
		data, err := resource.MarshalJSON()
		if err != nil {
			return nil, err
		}
		objects = append(objects, object{Source: origin.Path, Kind: resource.GetKind(), Name: resource.GetName(), JSON: data})
	}
	return objects, nil
}

// build is what the objects of one build share.
type build struct {
	set       *Set
	closure   []*Kustomization
	rendering *manifest.Rendering
}

func (b *build) result(objects []object) Result {
	var result Result
	guessed := slices.ContainsFunc(b.closure, func(k *Kustomization) bool { return k.omitsChanges })
	for _, k := range b.closure {
		b.set.keepTexts(slices.Concat(k.Resources, k.Patches))
	}
	for _, built := range objects {
		result.Merge(b.read(path.Join(b.closure[0].Folder, built.Source), built))
	}
	for _, doc := range result.Documents {
		doc.Guessed = guessed
		doc.Partial = guessed
	}
	isPatched := slices.ContainsFunc(b.closure, func(k *Kustomization) bool {
		return k.confined.Patches != nil || k.late != nil || k.confined.Replacements != nil
	})
	for _, k := range b.closure {
		for _, applied := range k.Charts {
			applied.IsOpen = applied.IsOpen || isPatched // the chart is rendered apart from the build
			result.Applications = append(result.Applications, applied)
		}
		for _, statement := range k.statements {
			result.State(statement, manifest.Document{File: b.set.repo.Path(k.File), Line: 1, Rendering: b.rendering})
		}
		result.Consumed = append(append(result.Consumed, k.File), k.Resources...)
		if len(k.omitted) > 0 {
			result.Omissions = append(result.Omissions, b.omission(k))
		}
	}
	// A patch may be for an object that was left out, and is then checked by itself.
	if len(result.Omissions) == 0 {
		for _, k := range b.closure {
			result.Consumed = append(result.Consumed, k.Patches...)
		}
	}
	return result
}

func (b *build) read(source string, built object) manifest.Output {
	var out manifest.Output
	finder := &finder{build: b, source: source, kind: built.Kind, name: built.Name, built: built.JSON}
	out.Add(manifest.Origin{Rendering: b.rendering, File: b.set.repo.Path(source), Locate: finder.locate}, built.JSON)
	for _, problem := range out.Problems {
		var syntax *manifest.SyntaxError
		if errors.As(problem, &syntax) {
			syntax.Line = finder.locate("").Line
		}
	}
	return out
}

func (b *build) omission(k *Kustomization) *manifest.Notice {
	return &manifest.Notice{
		Kind: manifest.Fallback, File: b.set.repo.Path(k.File), Line: 1,
		Problem: "this kustomization was built without " + text.Some(k.omitted) + ", since only the repository's own files are read",
		Remedy:  b.set.Remedy(k),
	}
}

// Remedy gives the command that checks all that a kustomization builds.
func (s *Set) Remedy(k *Kustomization) string {
	if k.Folder == standInFolder {
		return "To check all of it, pipe the output of flux build kustomization or argocd app manifests to: plumbline check -"
	}
	return "To check all of it, run: kustomize build " + manifest.Argument(s.repo.Path(k.Folder)) + " | plumbline check -"
}
