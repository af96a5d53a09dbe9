package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/gitref"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// FileName is the configuration file that the CLI finds by itself.
const FileName = "plumbline.yaml"

// Find looks for the file from the working folder up to the root of its repository. It returns "" if there is none.
func Find() (string, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	root, err := filepath.Rel(workDir, cmp.Or(gitref.Root(workDir), workDir))
	if err != nil {
		return "", err
	}
	for folder := "."; ; folder = filepath.Join(folder, "..") {
		file := filepath.Join(folder, FileName)
		text, err := readConfined(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("config %s: %w", file, err)
		}
		if err == nil && !holdsObjects(text) {
			return file, nil
		}
		misnamed := strings.TrimSuffix(file, "yaml") + "yml"
		if text, err := readConfined(misnamed); err == nil && !holdsObjects(text) {
			return "", fmt.Errorf("%s would not be read: rename it to %s, or name it with --config", misnamed, FileName)
		}
		if folder == root {
			return "", nil
		}
	}
}

// holdsObjects is true of a file of that name which installs Plumbline.
func holdsObjects(text []byte) bool {
	for doc := range manifest.ParseText("", text) {
		if doc != nil && doc.Value("release") == nil && doc.Value("environments") == nil && doc.Value("rules") == nil {
			return true
		}
	}
	return false
}

// readConfined reads a file that a pull request may have named or linked, so it must be in the repository.
func readConfined(file string) ([]byte, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	repo, err := manifest.OpenRepository(cmp.Or(gitref.Root(workDir), workDir))
	if err != nil {
		return nil, err
	}
	defer func() { _ = repo.Close() }() // nothing was written
	name, err := repo.Name(file)
	if err != nil {
		return nil, err
	}
	return repo.ReadText(name)
}
