package inventory

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Group is the environments that may share objects: those of one destination, those of what nothing applies, or all others.
type Group struct {
	groupKey
	// shared are its objects outside every environment, which count in all of them.
	shared  []*model.Object
	guessed map[string]*Environment
	// spares holds one version of each pool and class of the guessed environments, for those that lack it.
	spares     map[identity]*model.Object
	sparePools []*model.Object
}

type groupKey struct {
	destination string
	isIdle      bool
}

// notApplied names the environment of the files that no deployer applies.
const notApplied = "not applied"

func (e *Environments) groupAt(key groupKey) *Group {
	if e.groups[key] == nil {
		e.groups[key] = &Group{groupKey: key, guessed: map[string]*Environment{}, spares: map[identity]*model.Object{}}
	}
	return e.groups[key]
}

// groupOf takes a document that is in no declared environment.
func (e *Environments) groupOf(doc *manifest.Document) *Group {
	switch {
	case doc.Deployer != nil && len(e.inventory.Objects) > 0:
		return e.groupAt(groupKey{destination: doc.Deployer.Destination})
	case doc.Deployer == nil && !doc.IsNamed && e.hasAppliedPools && len(e.declared) == 0:
		return e.groupAt(groupKey{isIdle: true})
	}
	return e.groupAt(groupKey{})
}

// Group returns the one that the environment is in.
func (e *Environment) Group() *Group { return e.group }

// IsIdle reports whether the environment is of files that nothing applies, beside others that something does.
func (e *Environment) IsIdle() bool { return e.group.isIdle }

// markTwins tells each object of another, in the same applied set, that has its name.
func (e *Environments) markTwins() {
	type appliedAs struct {
		identity
		set string
	}
	twins := map[appliedAs][]*model.Object{}
	for _, o := range e.inventory.Objects {
		doc := DocumentOf(o.Source)
		key := appliedAs{identity{kinds.Of(o), o.Name}, filepath.Dir(doc.File)}
		if doc.Deployer != nil || doc.Rendering != nil {
			key.set = e.inventory.PlaceOf(doc) + doc.Rendering.String()
		}
		if doc.Deployer != nil && doc.Deployer.Destination != "" && e.declaredFor(doc) == nil {
			key.set = "to " + doc.Deployer.Destination
		}
		if !doc.Guessed && !doc.Partial && o.Name != "" && !strings.ContainsAny(o.Name, "$<") {
			twins[key] = append(twins[key], o)
		}
	}
	for _, objects := range twins {
		first := DocumentOf(objects[0].Source)
		isApplied := first.Deployer != nil && (first.Deployer.Place != "" || first.Rendering != nil)
		for _, o := range objects[1:] {
			doc := DocumentOf(o.Source)
			isOneFile := doc.File == first.File && doc.File != manifest.StdinName && doc.Rendering == nil
			// One deployer may be met twice, as in a base and its overlay.
			isMetAgain := doc.File == first.File && e.inventory.PlaceOf(doc) != e.inventory.PlaceOf(first)
			if isMetAgain {
				continue
			}
			if isApplied || isOneFile || len(objects) == 2 && doc.Rendering == nil && e.isUnrenamedCopy(objects) {
				o.Source.Twin = objects[0]
			}
		}
	}
}

// isUnrenamedCopy tells a copy of web.yaml that has kept its name from alternatives, such as prod.yaml and dev.yaml.
func (e *Environments) isUnrenamedCopy(pair []*model.Object) bool {
	var named, other int
	for _, o := range pair {
		file := filepath.Base(DocumentOf(o.Source).File)
		named += count(strings.TrimSuffix(file, filepath.Ext(file)) == o.Name)
		other += count(!strings.Contains(file, o.Name))
	}
	return named == 1 && other == 1 && slices.Equal(e.declaredFor(DocumentOf(pair[0].Source)), e.declaredFor(DocumentOf(pair[1].Source)))
}
