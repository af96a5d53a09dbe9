package cases

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

const marker = "CASE"

var headerLine = regexp.MustCompile(`(?m)^# (\w+): (.*)$`)

// testCase is a file, or a folder with a marker. testdata/README.md explains its header.
type testCase struct {
	path     string
	isFolder bool
	header   map[string]string
}

// forEach runs the cases in a folder of testdata in parallel.
func forEach(t *testing.T, folder string, run func(*testing.T, testCase)) {
	t.Parallel()
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases in %s: %v", folder, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			run(t, readCase(t, path))
		})
	}
}

func readCase(t *testing.T, path string) testCase {
	c := testCase{path: path, isFolder: filepath.Ext(path) != ".yaml", header: map[string]string{}}
	if c.isFolder {
		path = filepath.Join(path, marker)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range headerLine.FindAllStringSubmatch(string(text), -1) {
		c.header[line[1]] = line[2]
	}
	return c
}

// alone copies the case to a folder of its own, where this repository's Git and settings have no say. It returns the
// arguments, with a file's name added.
func (c testCase) alone(t *testing.T, args ...string) (dir string, all []string) {
	dir = t.TempDir()
	if c.isFolder {
		must(t, os.CopyFS(dir, os.DirFS(c.path)))
		must(t, os.Remove(filepath.Join(dir, marker)))
		return dir, args
	}
	text, err := os.ReadFile(c.path)
	must(t, err)
	name := filepath.Base(c.path)
	must(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	return dir, append(args, name)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
