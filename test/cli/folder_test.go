package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

// files maps slash-separated names to contents.
type files map[string]string

// folder is a test's working folder.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T, contents files) folder {
	f := folder{t, t.TempDir()}
	f.write(contents)
	return f
}

// newRepository has the files as its first commit, on the branch main.
func newRepository(t *testing.T, contents files) folder {
	f := newFolder(t, nil)
	f.git("init", "--initial-branch=main")
	f.commit(contents)
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f folder) in(name string) folder { return folder{f.t, f.path(name)} }

func (f folder) write(contents files) {
	for name, content := range contents {
		must(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
		must(f.t, os.WriteFile(f.path(name), []byte(content), 0o600))
	}
}

func (f folder) read(name string) string {
	content, err := os.ReadFile(f.path(name))
	must(f.t, err)
	return string(content)
}

func (f folder) git(args ...string) string {
	f.t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}
	result := program.Wait(f.t, program.Command(f.t, f.dir, "git", append(settings, args...)...))
	if result.Status != 0 {
		f.t.Fatal(result)
	}
	return strings.TrimSpace(result.Stdout)
}

// commit writes the files, commits the whole folder, and returns the commit's ID.
func (f folder) commit(contents files) string {
	f.t.Helper()
	f.write(contents)
	f.git("add", "--all")
	f.git("commit", "--allow-empty", "--message=change")
	return f.git("rev-parse", "HEAD")
}

// run takes plumbline's arguments as one line, without quoting.
func (f folder) run(line string) program.Result {
	f.t.Helper()
	return program.Run(f.t, f.dir, strings.Fields(line)...)
}

func (f folder) report(line string) program.Report {
	f.t.Helper()
	return program.RunJSON(f.t, f.dir, strings.Fields(line)...)
}

func (f folder) pipe(input, line string) program.Result {
	f.t.Helper()
	cmd := program.Command(f.t, f.dir, program.Path(f.t), strings.Fields(line)...)
	cmd.Stdin = strings.NewReader(input)
	return program.Wait(f.t, cmd)
}
