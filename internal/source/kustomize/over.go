package kustomize

import (
	"encoding/json"
	"maps"
	"path"

	"sigs.k8s.io/kustomize/api/konfig"
)

// standInFolder holds the kustomization that is in no file.
const standInFolder = "(deployer)"

// Over returns a kustomization that is written nowhere, and lays a deployer's settings over the files and folders of the
// one that it applies. Its findings point at the deployer's file.
func (s *Set) Over(folder string, resources []string, settings map[string]json.RawMessage, file string) *Kustomization {
	var components, listed []string
	_ = json.Unmarshal(settings["components"], &components) // there may be none
	for i, written := range components {
		components[i] = path.Join("..", folder, written)
	}
	for _, name := range resources {
		listed = append(listed, path.Join("..", name))
	}
	fields := maps.Clone(settings)
	fields["resources"], _ = json.Marshal(listed) // strings can be encoded
	fields["components"], _ = json.Marshal(components)
	text, _ := json.Marshal(fields)
	k := s.standIn(text)
	s.keepTexts([]string{file})
	k.File, k.text = file, s.texts[file]
	return k
}

func (s *Set) standIn(text []byte) *Kustomization {
	k := &Kustomization{Folder: standInFolder, File: path.Join(standInFolder, konfig.DefaultKustomizationFileName()), text: text, written: text}
	k.err = k.parse(s.repo)
	return k
}
