package diff

import (
	"cmp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// version is one side of a change of files.
type version struct {
	*inventory.Inventory
	// written holds what each file or rendering has.
	written map[writtenAt]bool
	// inFiles holds the same by file, and applied those of them that a deployer applies. deployers holds their places.
	inFiles, applied map[writtenAt]bool
	deployers        map[string]bool
	// roots holds the folders that were rendered by themselves.
	roots map[string]bool
	blind blindSpots
}

// writtenAt is an object's name, and the file or the rendering that has it.
type writtenAt struct {
	place string
	kind  model.GroupKind
	name  string
}

func newVersions(before, after *inventory.Inventory) (earlier, later *version) {
	earlier = newVersion(before)
	later = newVersion(after)
	earlier.blind = findBlindSpots(earlier, later)
	later.blind = findBlindSpots(later, earlier)
	return earlier, later
}

func newVersion(in *inventory.Inventory) *version {
	v := &version{Inventory: in, written: map[writtenAt]bool{}, inFiles: map[writtenAt]bool{}, applied: map[writtenAt]bool{}, deployers: map[string]bool{}, roots: map[string]bool{}}
	for _, o := range in.Objects {
		v.written[v.whereIs(o)] = true
		v.inFiles[v.fileOf(o)] = true
		v.applied[v.fileOf(o)] = v.applied[v.fileOf(o)] || isApplied(o)
	}
	for _, doc := range in.Statements() {
		v.deployers[v.PlaceOf(doc)] = true
		v.roots[v.rootOf(doc)] = true
	}
	return v
}

func (v *version) whereIs(o *model.Object) writtenAt {
	return writtenAt{v.PlaceOf(inventory.DocumentOf(o.Source)), kinds.Of(o), o.Name}
}

func (v *version) fileOf(o *model.Object) writtenAt {
	return writtenAt{v.nameOf(inventory.DocumentOf(o.Source).File), kinds.Of(o), o.Name}
}

func isApplied(o *model.Object) bool { return inventory.DocumentOf(o.Source).Deployer != nil }

// isGuessed tells the environments that share the objects of an unnamed one on the other side.
func isGuessed(e *inventory.Environment) bool { return e.IsGuess && !e.IsIdle() }

// nameOf returns a name that a file has on both sides. Two files that are compared directly are the same file.
func (v *version) nameOf(file string) string {
	if v.Sources.Dir == "" && len(v.Paths) == 1 && (v.Paths[0] == file || file == manifest.StdinName) && v.Paths[0] != "." {
		return "the file"
	}
	return v.PlaceOf(&manifest.Document{File: file})
}

// pair is an environment before and after. On a side that lacks it, it is what is outside every environment.
type pair struct {
	earlier, later *version
	before, after  *inventory.Environment
}

func (p pair) name() string { return cmp.Or(p.after.Name, p.before.Name) }

// pairUp matches environments by name, and then by their objects, since a guessed one may get another name when files
// are moved or added. One that has no match is compared with what the other side has outside its environments.
func pairUp(earlier, later *version) []pair {
	var pairs []pair
	unmatched := slices.Clone(earlier.Environments().All())
	match := func(after *inventory.Environment, at int) {
		pairs = append(pairs, pair{earlier, later, unmatched[at], after})
		unmatched = slices.Delete(unmatched, at, at+1)
	}
	var renamed []*inventory.Environment
	for _, after := range later.Environments().All() {
		at := slices.IndexFunc(unmatched, func(before *inventory.Environment) bool { return before.Name == after.Name })
		if at >= 0 {
			match(after, at)
		} else if after.Name != "" || !slices.ContainsFunc(unmatched, isGuessed) {
			renamed = append(renamed, after)
		}
	}
	for _, after := range renamed {
		if at := likest(earlier, later, unmatched, after); at >= 0 {
			match(after, at)
		} else {
			pairs = append(pairs, pair{earlier, later, earlier.Environments().Outside(after), after})
		}
	}
	for _, before := range unmatched {
		if before.Name != "" || !slices.ContainsFunc(later.Environments().All(), isGuessed) {
			pairs = append(pairs, pair{earlier, later, before, later.Environments().Outside(before)})
		}
	}
	return pairs
}

// likest returns the index of the candidate that has most of the environment's objects, in the same place or word for word, or -1.
func likest(earlier, later *version, candidates []*inventory.Environment, after *inventory.Environment) int {
	places := map[writtenAt]bool{}
	texts := map[string]bool{}
	for _, o := range ownOf(after) {
		places[later.whereIs(o)] = true
		texts[string(o.JSON)] = true
	}
	best := -1
	most := 0
	for i, candidate := range candidates {
		shared := 0
		for _, o := range ownOf(candidate) {
			if places[earlier.whereIs(o)] || texts[string(o.JSON)] {
				shared++
			}
		}
		if shared > most && (candidate.IsIdle() || !after.IsIdle() || !slices.ContainsFunc(candidate.Judged(), isApplied)) {
			best = i
			most = shared
		}
	}
	return best
}

// ownOf returns the objects that tell an environment from the others. One that is alone in its group has only shared ones.
func ownOf(environment *inventory.Environment) []*model.Object {
	if environment.Objects == nil && environment.Name != "" {
		return environment.Judged()
	}
	return environment.Objects
}

// comparison leaves out what has only moved to or from another environment, and what either side could not read.
func (p pair) comparison() comparison {
	before := stateOf(p.before)
	after := stateOf(p.after)
	before = before.without(p.earlier.standsIn(p.later))
	after = after.without(p.later.standsIn(p.earlier))
	heldBefore := p.earlier.placesOf(before)
	heldAfter := p.later.placesOf(after)
	before = before.without(func(o *model.Object) bool {
		at := p.earlier.whereIs(o)
		isUnseen := p.later.blind.hide(p.earlier, o) && after.world.Get(kinds.Of(o), o.Name) == nil
		isTakenOver := !isApplied(o) && p.later.applied[p.earlier.fileOf(o)] && after.world.Get(kinds.Of(o), o.Name) == nil
		rendering := inventory.DocumentOf(o.Source).Rendering
		wasOff := rendering != nil && rendering.IsOff && !heldAfter[at]
		return isUnseen || isTakenOver || wasOff || p.later.written[at] && !heldAfter[at]
	})
	after = after.without(func(o *model.Object) bool {
		at := p.later.whereIs(o)
		return p.earlier.written[at] && !heldBefore[at] || p.isLeftBehind(o, heldBefore)
	})
	kept := slices.DeleteFunc(missingFrom(after.objects, before.objects), func(o *model.Object) bool { return !p.later.keeps(p.earlier, o) })
	if len(kept) > 0 {
		before.objects = missingFrom(kept, before.objects)
		after.world = after.world.Changed(kept, nil)
	}
	// A cluster still has what the files no longer do, and a guessed environment may have borrowed another's.
	if removed := missingFrom(after.objects, before.objects); len(removed) > 0 {
		after.world = after.world.Changed(nil, removed)
	}
	if p.before.IsGuess && p.after.Name == "" {
		after.world = after.world.With(func(facts *model.Facts) { facts.Workloads = p.later.Workloads(p.wasNoOthers()) })
	}
	c := comparison{before, after, kept}
	p.markRecreated(c)
	return c
}

// wasNoOthers leaves out the workloads of another guessed environment, which look shared once this one is gone.
func (p pair) wasNoOthers() func(*manifest.Document) bool {
	others := map[string]bool{}
	for _, doc := range p.earlier.WorkloadDocuments() {
		others[p.earlier.PlaceOf(doc)] = !p.before.Holds(doc)
	}
	return func(doc *manifest.Document) bool { return p.after.Holds(doc) && !others[p.later.PlaceOf(doc)] }
}

// isLeftBehind reports whether an object is only in its file now, while a deployer that is still there applied it before.
func (p pair) isLeftBehind(o *model.Object, heldBefore map[writtenAt]bool) bool {
	file := p.later.fileOf(o)
	if rendering := inventory.DocumentOf(o.Source).Rendering; rendering != nil && rendering.IsOff && !heldBefore[p.later.whereIs(o)] {
		// One that is switched off may have lost its name with its key.
		return slices.ContainsFunc(p.earlier.Objects, func(earlier *model.Object) bool {
			return isApplied(earlier) && earlier.Kind == o.Kind && p.earlier.fileOf(earlier).place == file.place
		})
	}
	if isApplied(o) && !p.isOrphaned(o) || !p.earlier.applied[file] || heldBefore[p.later.whereIs(o)] || p.later.blind.underUnbuilt[file.place] {
		return false
	}
	return p.after.IsIdle() || slices.ContainsFunc(p.earlier.Objects, func(earlier *model.Object) bool {
		return p.earlier.fileOf(earlier) == file && p.later.deployers[p.earlier.whereIs(earlier).place]
	})
}

// isOrphaned reports whether an object is in a base or a module that counts as a deployer only since it has lost its last user.
func (p pair) isOrphaned(o *model.Object) bool {
	doc := inventory.DocumentOf(o.Source)
	if doc.Deployer.Place != "" || doc.Rendering == nil {
		return false
	}
	root := p.later.rootOf(doc)
	return !p.earlier.roots[root] && slices.Contains(tree.Ancestry(p.later.fileOf(o).place), root)
}

func (v *version) placesOf(s state) map[writtenAt]bool {
	places := map[writtenAt]bool{}
	for _, o := range s.objects {
		places[v.whereIs(o)] = true
	}
	return places
}

// missingFrom returns those of the objects whose names the others lack.
func missingFrom(others, objects []*model.Object) []*model.Object {
	names := map[name]bool{}
	for _, o := range others {
		names[nameOf(o)] = true
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o *model.Object) bool { return names[nameOf(o)] })
}
