package inventory

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Environment is the objects that are for one cluster.
type Environment struct {
	// Name is the declared one. For a guessed environment it is a PlaceOf, or a folder above one. Where the files make
	// no environments, there is one without a name.
	Name    string
	IsGuess bool
	// Release and Target are zero unless it has its own.
	Release, Target release.ID
	// Objects are its own, without the shared ones.
	Objects []*model.Object

	all         *Environments
	releaseFrom string
	// owned tells, for each of its own objects and workloads, whether no other environment has it.
	owned map[finding.Location]bool
}

// Environments sorts the objects from files by the cluster that they are for.
type Environments struct {
	// Shared are the objects outside every environment, which count in all of them.
	Shared []*model.Object

	inventory *Inventory
	list      []*Environment
	declared  map[string]*Environment
	guessed   map[string]*Environment
	byPlace   map[place][]*Environment
	// spares holds one version of each pool and class of the guessed environments, for those that lack it.
	spares     map[identity]*model.Object
	sparePools []*model.Object
}

// place is a file, or a rendering.
type place struct {
	file      string
	rendering *manifest.Rendering
}

type identity struct {
	model.GroupKind
	name string
}

// Environments returns the declared environments, and those that the other files seem to make.
func (in *Inventory) Environments() *Environments {
	if in.environments == nil {
		in.environments = newEnvironments(in)
	}
	return in.environments
}

func newEnvironments(in *Inventory) *Environments {
	e := &Environments{
		inventory: in, declared: map[string]*Environment{}, guessed: map[string]*Environment{},
		byPlace: map[place][]*Environment{}, spares: map[identity]*model.Object{},
	}
	for _, declared := range in.Sources.Environments {
		e.declared[declared.Name] = e.add(&Environment{Name: declared.Name, Release: declared.Release, Target: declared.Target, releaseFrom: in.ConfigFile})
	}
	undeclared := slices.DeleteFunc(slices.Clone(in.Objects), func(o *model.Object) bool { return e.declaredFor(DocumentOf(o.Source)) != nil })
	for _, name := range in.guessEnvironments(undeclared) {
		e.guessed[name] = e.add(&Environment{Name: name, IsGuess: true})
	}
	for _, o := range in.Objects {
		e.assign(o)
	}
	for _, written := range in.written {
		own(e.owning(written.doc), written.name.At(""))
	}
	if e.list == nil {
		e.add(&Environment{})
	}
	return e
}

func (e *Environments) add(environment *Environment) *Environment {
	environment.all = e
	environment.owned = map[finding.Location]bool{}
	e.list = append(e.list, environment)
	return environment
}

func (e *Environments) assign(o *model.Object) {
	owners := e.owning(DocumentOf(o.Source))
	own(owners, o.At(""))
	for _, owner := range owners {
		owner.Objects = append(owner.Objects, o)
	}
	id := identity{kinds.Of(o), o.Name}
	switch {
	case owners == nil:
		e.Shared = append(e.Shared, o)
	case owners[0].IsGuess && e.spares[id] == nil:
		e.spares[id] = o
		if o.Pool != nil {
			e.sparePools = append(e.sparePools, o)
		}
	}
}

// owning returns the environments that a document is written for, or nil for a shared one.
func (e *Environments) owning(doc *manifest.Document) []*Environment {
	if doc == nil || len(e.declared)+len(e.guessed) == 0 {
		return nil
	}
	at := place{doc.File, doc.Rendering}
	owners, isKnown := e.byPlace[at]
	if isKnown {
		return owners
	}
	owners = e.declaredFor(doc)
	for _, name := range tree.Ancestry(e.inventory.PlaceOf(doc)) {
		if owners == nil && e.guessed[name] != nil {
			owners = []*Environment{e.guessed[name]}
		}
	}
	e.byPlace[at] = owners
	return owners
}

func (e *Environments) declaredFor(doc *manifest.Document) []*Environment {
	source := doc.File
	if doc.Rendering != nil {
		source = doc.Rendering.Folder
		if own := e.declared[doc.Rendering.Environment]; own != nil {
			return []*Environment{own}
		}
	}
	var owners []*Environment
	for _, index := range e.inventory.layout.EnvironmentsOf(source) {
		owners = append(owners, e.list[index])
	}
	return owners
}

// PlaceOf names what a document is applied with: its file, or its rendering. The name starts from the working folder,
// or from Sources.Dir, so it is the same in two copies of a repository.
func (in *Inventory) PlaceOf(doc *manifest.Document) string {
	rendering := doc.Rendering
	if rendering == nil {
		return in.layout.Relative(doc.File)
	}
	folder := in.layout.Relative(rendering.Folder)
	switch rendering.Tool {
	case manifest.Values:
		return folder
	case manifest.Terraform:
		return path.Join(folder, "("+strings.TrimSpace(string(rendering.Tool)+" "+strings.ReplaceAll(rendering.Variant, "/", " "))+")")
	default:
		return path.Join(folder, "("+string(rendering.Tool)+")")
	}
}

func own(owners []*Environment, at finding.Location) {
	for _, owner := range owners {
		owner.owned[identityOf(at)] = len(owners) == 1
	}
}

func identityOf(at finding.Location) finding.Location {
	return finding.Location{Kind: at.Kind, Namespace: at.Namespace, Name: at.Name}
}

// Owns reports whether the object or workload at a location is the environment's own, and whether it is no other's too.
func (e *Environment) Owns(at finding.Location) (isOwn, isOnlyHere bool) {
	isOnlyHere, isOwn = e.owned[identityOf(at)]
	return isOwn, isOnlyHere
}

// IsKnown reports whether something says that the environment is one cluster.
func (e *Environment) IsKnown() bool { return e.Name != "" && !e.IsGuess }

// Outside returns an environment that has only the shared objects.
func (e *Environments) Outside() *Environment { return &Environment{all: e} }

// Chosen lists the environments that the request asks for.
func (e *Environments) Chosen() []*Environment {
	wanted := e.inventory.Environment
	return slices.DeleteFunc(slices.Clone(e.list), func(candidate *Environment) bool { return wanted != "" && candidate.Name != wanted })
}

// ChosenObjects lists their objects, each once.
func (e *Environments) ChosenObjects() []*model.Object {
	if e.inventory.Environment == "" {
		return e.inventory.Objects
	}
	var objects []*model.Object
	for _, chosen := range e.Chosen() {
		objects = chosen.Judged()
	}
	return objects
}

// CheckChoice returns an error if the request names an environment that does not exist.
func (e *Environments) CheckChoice() error {
	if len(e.Chosen()) > 0 {
		return nil
	}
	var names []string
	for _, environment := range e.list {
		names = append(names, environment.Name)
	}
	if names[0] == "" {
		return fmt.Errorf("there is no environment %s: the input is all for one cluster", text.Quote(e.inventory.Environment))
	}
	return fmt.Errorf("there is no environment %s, only %s", text.Quote(e.inventory.Environment), text.And(names))
}

// All lists the environments, the declared ones first. There is at least one.
func (e *Environments) All() []*Environment { return e.list }

// Holds reports whether a document of any kind is the environment's own, or shared.
func (e *Environment) Holds(doc *manifest.Document) bool {
	owners := e.all.owning(doc)
	return owners == nil || slices.Contains(owners, e)
}

// borrowed returns the pools and classes that a guessed environment refers to. The guess may have put them in another,
// as with classes/prod and pools/prod.
func (e *Environment) borrowed() []*model.Object {
	if !e.IsGuess || len(e.all.spares) == 0 {
		return nil
	}
	var borrowed []*model.Object
	borrow := func(kind model.GroupKind, name string) {
		if spare := e.all.spares[identity{kind, name}]; spare != nil {
			borrowed = append(borrowed, spare)
		}
	}
	if !slices.ContainsFunc(e.Objects, func(o *model.Object) bool { return o.Pool != nil }) {
		borrowed = slices.Clone(e.all.sparePools)
	}
	for _, o := range slices.Concat(borrowed, e.all.Shared, e.Objects) {
		if o.Node != nil {
			borrow(o.Node.ClassRef.GroupKind(), o.Node.ClassRef.Name)
			borrow(kinds.Pool, o.Labels[provider.NodePool])
		}
		if o.Overlay != nil {
			names, _ := o.Requirements.Set(provider.NodePool).Values()
			for _, name := range names {
				borrow(kinds.Pool, name)
			}
		}
	}
	return borrowed
}
