//go:build renderings

// Package renderings compares the objects that Plumbline reads from each sample in testdata with those that the real
// tool makes of it. No sample needs a network. `make renderings` runs it.
package renderings

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/tree"
)

func TestMain(m *testing.M) {
	tree.ServeIfChild()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sample is a copy of a folder of testdata, outside this repository, which a test may change.
type sample string

// eachSample runs a test on each folder of testdata/tool.
func eachSample(t *testing.T, tool string, test func(*testing.T, sample)) {
	for _, folder := range sample("testdata").find(t, tool+"/*") {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			test(t, copyOf(t, filepath.Join("testdata", folder)))
		})
	}
}

func copyOf(t *testing.T, folder string) sample {
	t.Helper()
	copied := filepath.Join(t.TempDir(), "sample")
	must(t, os.CopyFS(copied, os.DirFS(folder)))
	return sample(copied)
}

func (s sample) path(name string) string { return filepath.Join(string(s), name) }

// glob returns the names in the sample that match a pattern, in order.
func (s sample) glob(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := fs.Glob(os.DirFS(string(s)), pattern)
	must(t, err)
	return names
}

// find is glob for what must be there.
func (s sample) find(t *testing.T, pattern string) []string {
	t.Helper()
	names := s.glob(t, pattern)
	if len(names) == 0 {
		t.Fatalf("%s has no %s", s, pattern)
	}
	return names
}

// program returns the path of the tool that a variable names.
func program(t *testing.T, variable string) string {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" {
		t.Fatalf("%s is not set: run make renderings", variable)
	}
	return path
}

// run returns a tool's standard output. The tool sees none of the user's settings, plugins or clusters.
func (s sample) run(t *testing.T, variable string, args ...string) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), program(t, variable), args...)
	command.Dir = string(s)
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(),
		"HELMFILE_UPGRADE_NOTICE_DISABLED=true",
	}
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return output
}
