package diff

import (
	"github.com/plumbline-k8s/plumbline/internal/source/helmfile"
	"path/filepath"

	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// blindSpots is what one side of a change could not read. An object that it lacks there has not been removed.
type blindSpots struct {
	// files and folders are by nameOf. The folders are those of renderings.
	files, folders map[string]bool
	// underUnbuilt holds the files that only the other side could build into its kustomizations.
	underUnbuilt map[string]bool
}

// findBlindSpots counts a notice only if the other side lacks it, since a file may have one and readable pools too.
func findBlindSpots(v, other *version) blindSpots {
	blind := blindSpots{files: map[string]bool{}, folders: map[string]bool{}, underUnbuilt: map[string]bool{}}
	for _, syntax := range v.Unreadable {
		blind.files[v.nameOf(syntax.File)] = true
	}
	failsThereToo := other.failures()
	for name, notice := range v.failures() {
		if failsThereToo[name] != nil {
			continue
		}
		blind.files[name] = true
		if tree.StandsForFolder(notice.File) {
			blind.folders[v.nameOf(filepath.Dir(notice.File))] = true
		}
	}
	for _, o := range other.Objects {
		if doc := inventory.DocumentOf(o.Source); doc.Rendering != nil && doc.Rendering.Tool == manifest.Kustomize && blind.folders[other.nameOf(doc.Rendering.Folder)] {
			blind.underUnbuilt[other.nameOf(doc.File)] = true
		}
	}
	return blind
}

// failures returns the notices of what could not be read or built, by the nameOf their files.
func (v *version) failures() map[string]*manifest.Notice {
	failures := map[string]*manifest.Notice{}
	for _, notice := range v.Notices {
		if notice.File != "" && (notice.Kind != manifest.Fallback || notice.HidesClass || helmfile.IsFile(notice.File)) && !notice.SwitchedOff {
			failures[v.nameOf(notice.File)] = notice
		}
	}
	return failures
}

// hide reports whether an object of the other side is in one of the spots.
func (b blindSpots) hide(other *version, o *model.Object) bool {
	doc := inventory.DocumentOf(o.Source)
	return b.files[other.nameOf(doc.File)] || doc.Deployer != nil && doc.Deployer.File != "" && b.files[other.nameOf(doc.Deployer.File)] || doc.Rendering != nil && b.folders[other.nameOf(doc.Rendering.Folder)]
}

// standsIn tells the objects that were read without their patches, in place of a kustomization that does not build.
func (v *version) standsIn(other *version) func(*model.Object) bool {
	return func(o *model.Object) bool {
		return v.blind.underUnbuilt[v.nameOf(inventory.DocumentOf(o.Source).File)] && !other.written[v.whereIs(o)]
	}
}
