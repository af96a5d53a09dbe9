package kustomize

import (
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// IsFile reports whether a file's name makes its folder a kustomization.
func IsFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

// Kustomization is one kustomization file. Every name in it is within the repository.
type Kustomization struct {
	Folder, File string
	// Includes are the folders of the kustomizations that it builds on, and Resources the files of objects.
	Includes, Resources []string
	// Patches are the files that change those objects.
	Patches []string
	// IsComponent is true for one that has a meaning only inside another.
	IsComponent bool
	// Charts are its helmCharts. They have no Deployer.
	Charts []manifest.Application

	text []byte
	// confined is what the library gets in place of the text, and err is why there is none.
	confined types.Kustomization
	err      error
	// omitted describes what was left out of confined. If omitsChanges, some of that would have changed objects.
	omitted      []string
	omitsChanges bool
	// absent are the paths that it lists, and that do not exist.
	absent []string
	// late are the patches that run after all else.
	late []types.Patch
	// written is the text of one that is in no file.
	written    []byte
	statements []*manifest.Statement
}

// IsBroken reports whether the file could not be decoded, or lists what does not exist.
func (k *Kustomization) IsBroken() bool { return k.err != nil }

// Absent returns the names that it lists, and that do not exist.
func (k *Kustomization) Absent() []string {
	var names []string
	for _, written := range k.absent {
		names = append(names, path.Join(k.Folder, written))
	}
	return names
}

// Set reads the kustomizations of a repository, each once.
type Set struct {
	repo     *manifest.Repository
	byFolder map[string]*Kustomization
	// texts holds what builds have read, for finding fields after the repository is closed.
	texts     map[string][]byte
	documents map[string][]*manifest.Document
}

// NewSet returns a Set that has read nothing yet.
func NewSet(repo *manifest.Repository) *Set {
	return &Set{repo: repo, byFolder: map[string]*Kustomization{}, texts: map[string][]byte{}, documents: map[string][]*manifest.Document{}}
}

// At returns the kustomization in a folder, or nil.
func (s *Set) At(folder string) *Kustomization {
	k, isRead := s.byFolder[folder]
	if !isRead {
		k = s.read(folder)
		s.byFolder[folder] = k
	}
	return k
}

func (s *Set) read(folder string) *Kustomization {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		file := path.Join(folder, name)
		text, err := s.repo.ReadText(file)
		if err != nil {
			continue
		}
		k := &Kustomization{Folder: folder, File: file, text: text}
		s.texts[file] = text
		k.err = k.parse(s.repo)
		return k
	}
	return nil
}

func (k *Kustomization) parse(repo *manifest.Repository) error {
	if err := manifest.CheckAliases(k.text); err != nil {
		return err
	}
	// The library's own decoding is strict. A kustomization that it refuses still tells which files are patches.
	var strict types.Kustomization
	refusal := strict.Unmarshal(k.text)
	_ = yaml.Unmarshal(k.text, &k.confined)
	k.confined.FixKustomization()
	k.IsComponent = k.confined.Kind == types.ComponentKind
	(&confiner{Kustomization: k, repo: repo}).confine()
	switch {
	case refusal != nil:
		return redact.Harmless("in " + repo.Path(k.File) + ", " + redact.Cause(refusal))
	case k.absent != nil:
		return redact.Harmless(repo.Path(k.File) + " lists " + text.Some(k.absent) + ", which the repository does not have")
	}
	return nil
}

// keepTexts reads the files while the repository is open.
func (s *Set) keepTexts(names []string) {
	for _, name := range names {
		if s.texts[name] == nil {
			s.texts[name], _ = s.repo.ReadText(name) // the build has read it
		}
	}
}

// maxClosure ends the endless names that a linked folder can give one kustomization.
const maxClosure = 5000

// Closure returns the kustomization and all that it builds on, each once and before its bases.
func (s *Set) Closure(root *Kustomization) []*Kustomization {
	closure := []*Kustomization{root}
	seen := map[*Kustomization]bool{root: true}
	for i := 0; i < len(closure) && len(closure) < maxClosure; i++ {
		for _, folder := range closure[i].Includes {
			included := s.At(folder)
			if included != nil && !seen[included] {
				seen[included] = true
				closure = append(closure, included)
			}
		}
	}
	return closure
}

// IsPatch reports whether a kustomization beside or above the file lists it as a patch.
func (s *Set) IsPatch(name string) bool {
	for folder := path.Dir(name); ; folder = path.Dir(folder) {
		k := s.At(folder)
		if k != nil && slices.Contains(k.Patches, name) {
			return true
		}
		if folder == "." {
			return false
		}
	}
}
