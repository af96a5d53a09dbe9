package kustomize

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// mount is where the library sees the repository. It is not "/", above which ".." would go unnoticed.
const mount = "/repository"

// files shows the library the repository, with each kustomization in its confined form.
type files struct {
	// FileSystem is empty and in memory. It answers the calls that a build does not make.
	filesys.FileSystem
	set *Set
}

func newFiles(set *Set) files {
	return files{FileSystem: filesys.MakeFsInMemory(), set: set}
}

func (files) name(mounted string) string {
	cleaned := path.Clean(filepath.ToSlash(mounted))
	if cleaned == mount {
		return "."
	}
	// Any other path stays absolute, which the repository refuses.
	return strings.TrimPrefix(cleaned, mount+"/")
}

// stat also knows the kustomization that is in no file.
func (f files) stat(mounted string) (isFolder bool, err error) {
	name := f.name(mounted)
	if k := f.set.byFolder[standInFolder]; k != nil && (name == k.Folder || name == k.File) {
		return name == k.Folder, nil
	}
	info, err := f.set.repo.Stat(name)
	return err == nil && info.IsDir(), err
}

func (f files) Exists(mounted string) bool {
	_, err := f.stat(mounted)
	return err == nil
}

func (f files) IsDir(mounted string) bool {
	isFolder, _ := f.stat(mounted) // what is not there is no folder
	return isFolder
}

func (f files) CleanedAbs(mounted string) (filesys.ConfirmedDir, string, error) {
	isFolder, err := f.stat(mounted)
	switch {
	case err != nil:
		return "", "", err
	case isFolder:
		return filesys.ConfirmedDir(filepath.Clean(mounted)), "", nil
	default:
		return filesys.ConfirmedDir(filepath.Dir(mounted)), filepath.Base(mounted), nil
	}
}

func (f files) ReadFile(mounted string) ([]byte, error) {
	name := f.name(mounted)
	if strings.Contains(name, "\n") {
		return nil, fs.ErrNotExist // an inline transformer must never be taken for a folder, whose output nobody has looked at
	}
	if IsFile(name) {
		k := f.set.At(path.Dir(name))
		if k == nil || k.File != name {
			return nil, fs.ErrNotExist
		}
		data, err := json.Marshal(k.confined)
		return data, errors.Join(err, k.err)
	}
	return f.set.repo.ReadText(name)
}
