package inventory

import (
	"fmt"
	"slices"
	"sync"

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
	// Name is the declared one, or a destination. For a guessed environment it is a PlaceOf, or a folder above one. Where the files make
	// no environments, there is one without a name.
	Name    string
	IsGuess bool
	// Release and Target are zero unless it has its own.
	Release, Target release.ID
	// Objects are its own, without the shared ones.
	Objects []*model.Object

	all            *Environments
	group          *Group
	installed      *Installed
	findsInstalled sync.Once
	releaseFrom    string
	// owned tells, for each of its own objects and workloads, whether no other environment has it.
	owned map[finding.Location]bool
}

// Environments sorts the objects from files by the cluster that they are for.
type Environments struct {
	inventory *Inventory
	list      []*Environment
	declared  map[string]*Environment
	groups    map[groupKey]*Group
	byPlace   map[place]ownership
	// hasAppliedPools is true where some deployer applies a pool.
	hasAppliedPools bool
}

// place is a file, or a rendering.
type place struct {
	file      string
	rendering *manifest.Rendering
	deployer  *manifest.Deployer
}

// ownership is where a place belongs. It has no owners if it is shared within the group.
type ownership struct {
	group  *Group
	owners []*Environment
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
	e := &Environments{inventory: in, declared: map[string]*Environment{}, groups: map[groupKey]*Group{}, byPlace: map[place]ownership{}}
	e.hasAppliedPools = slices.ContainsFunc(in.Objects, func(o *model.Object) bool { return o.Pool != nil && DocumentOf(o.Source).Deployer != nil })
	main := e.groupAt(groupKey{})
	for _, declared := range in.Sources.Environments {
		e.declared[declared.Name] = e.add(main, &Environment{Name: declared.Name, Release: declared.Release, Target: declared.Target, releaseFrom: in.ConfigFile})
	}
	var groups []*Group
	undeclared := map[*Group][]*model.Object{}
	for _, o := range in.Objects {
		if doc := DocumentOf(o.Source); e.declaredFor(doc) == nil {
			group := e.groupOf(doc)
			if undeclared[group] == nil {
				groups = append(groups, group)
			}
			undeclared[group] = append(undeclared[group], o)
		}
	}
	for _, group := range groups {
		e.addEnvironments(group, undeclared[group])
	}
	if e.list == nil {
		e.add(main, &Environment{})
	}
	for _, o := range in.Objects {
		e.assign(o)
	}
	for _, written := range in.written {
		_, owners := e.owning(written.doc)
		own(owners, written.name.At(""))
	}
	e.markTwins()
	return e
}

// addEnvironments guesses only where no destination says which cluster the objects are for.
func (e *Environments) addEnvironments(group *Group, objects []*model.Object) {
	if group.destination != "" {
		e.add(group, &Environment{Name: group.destination})
		return
	}
	for _, name := range e.inventory.guessEnvironments(objects) {
		group.guessed[name] = e.add(group, &Environment{Name: name, IsGuess: true})
	}
	switch {
	case len(group.guessed) > 0 || len(e.declared) > 0 && !group.isIdle:
	case group.isIdle:
		e.add(group, &Environment{Name: notApplied})
	default:
		e.add(group, &Environment{})
	}
}

func (e *Environments) add(group *Group, environment *Environment) *Environment {
	environment.all, environment.group = e, group
	environment.owned = map[finding.Location]bool{}
	e.list = append(e.list, environment)
	return environment
}

func (e *Environments) assign(o *model.Object) {
	group, owners := e.owning(DocumentOf(o.Source))
	own(owners, o.At(""))
	for _, owner := range owners {
		owner.Objects = append(owner.Objects, o)
	}
	id := identity{kinds.Of(o), o.Name}
	switch {
	case owners == nil:
		group.shared = append(group.shared, o)
	case owners[0].IsGuess && group.spares[id] == nil:
		group.spares[id] = o
		if o.Pool != nil {
			group.sparePools = append(group.sparePools, o)
		}
	}
}

// owning returns a document's group, and the environments that it is written for, or nil for a shared one.
func (e *Environments) owning(doc *manifest.Document) (*Group, []*Environment) {
	at := place{doc.File, doc.Rendering, doc.Deployer}
	found, isKnown := e.byPlace[at]
	if isKnown {
		return found.group, found.owners
	}
	found = ownership{e.groupAt(groupKey{}), e.declaredFor(doc)}
	if found.owners == nil {
		found.group = e.groupOf(doc)
	}
	if found.owners == nil && len(found.group.guessed) > 0 {
		for _, name := range tree.Ancestry(e.inventory.PlaceOf(doc)) {
			if guessed := found.group.guessed[name]; found.owners == nil && guessed != nil {
				found.owners = []*Environment{guessed}
			}
		}
	}
	e.byPlace[at] = found
	return found.group, found.owners
}

func (e *Environments) declaredFor(doc *manifest.Document) []*Environment {
	source := doc.File
	if doc.Rendering != nil {
		source = doc.Rendering.Folder
		if own := e.declared[doc.Rendering.Environment]; own != nil {
			return []*Environment{own}
		}
	}
	indexes := e.inventory.layout.EnvironmentsOf(source)
	if by := doc.Deployer; by != nil && by.Place != "" {
		if own := e.declared[by.Destination]; own != nil {
			return []*Environment{own}
		}
		if own := e.inventory.layout.EnvironmentsOf(by.Place); own != nil {
			indexes = own
		}
	}
	var owners []*Environment
	for _, index := range indexes {
		owners = append(owners, e.list[index])
	}
	return owners
}

// PlaceOf names what a document is applied with: its deployer, its rendering or its file. The name starts from the working
// folder, or from Sources.Dir, so it is the same in two copies of a repository.
func (in *Inventory) PlaceOf(doc *manifest.Document) string {
	switch {
	case doc.Deployer != nil && doc.Deployer.Place != "":
		return in.layout.Relative(doc.Deployer.Place)
	case doc.Rendering != nil:
		return in.layout.Relative(doc.Rendering.Place())
	}
	return in.layout.Relative(doc.File)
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

// Lacks reports whether the environment has no object of Karpenter's with the location's kind and name.
func (e *Environment) Lacks(at finding.Location) bool {
	return !slices.ContainsFunc(e.judged(), func(o *model.Object) bool { return o.Kind == at.Kind && o.Name == at.Name })
}

// IsKnown reports whether something says that the environment is one cluster.
func (e *Environment) IsKnown() bool { return e.Name != "" && !e.IsGuess && !e.group.isIdle }

// Outside returns an environment that has only what is shared in the group of another, which may be nil or another Inventory's.
func (e *Environments) Outside(other *Environment) *Environment {
	var key groupKey
	if other != nil {
		key = other.group.groupKey
	}
	return &Environment{all: e, group: e.groupAt(key)}
}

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
		objects = chosen.judged()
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
	group, owners := e.all.owning(doc)
	return group == e.group && (owners == nil || slices.Contains(owners, e))
}

// borrowed returns the pools and classes that a guessed environment refers to. The guess may have put them in another,
// as with classes/prod and pools/prod.
func (e *Environment) borrowed() []*model.Object {
	if !e.IsGuess || len(e.group.spares) == 0 {
		return nil
	}
	var borrowed []*model.Object
	borrow := func(kind model.GroupKind, name string) {
		if spare := e.group.spares[identity{kind, name}]; spare != nil {
			borrowed = append(borrowed, spare)
		}
	}
	if !slices.ContainsFunc(e.Objects, func(o *model.Object) bool { return o.Pool != nil }) {
		borrowed = slices.Clone(e.group.sparePools)
	}
	for _, o := range slices.Concat(borrowed, e.group.shared, e.Objects) {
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

// JudgedObjects is ChosenObjects, with what a plan deletes and without what no known release runs.
func (e *Environments) JudgedObjects() []*model.Object {
	isJudged := map[*model.Object]bool{}
	for _, environment := range e.Chosen() {
		for _, o := range environment.Judged() {
			isJudged[o] = true
		}
	}
	objects := slices.DeleteFunc(slices.Clone(e.ChosenObjects()), func(o *model.Object) bool { return !isJudged[o] })
	for _, o := range e.inventory.Unplanned {
		if DocumentOf(o.Source).Planned != nil {
			objects = append(objects, o)
		}
	}
	return objects
}
