package gitref_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/gitref"
	"github.com/plumbline-k8s/plumbline/internal/testing/testrepo"
)

func git(t *testing.T, args ...string) {
	t.Helper()
	args = append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)
	if out, err := exec.CommandContext(t.Context(), "git", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func commit(t *testing.T, files testrepo.Files) {
	t.Helper()
	testrepo.Write(t, files)
	git(t, "add", ".")
	git(t, "commit", "--message=Change")
}

// enter makes a repository with one commit on main the working folder.
func enter(t *testing.T, files testrepo.Files) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	testrepo.Enter(t, nil)
	git(t, "init", "--initial-branch=main")
	commit(t, files)
}

func export(t *testing.T, ref string) *gitref.Export {
	t.Helper()
	e, err := gitref.New(t.Context(), ref)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func expectFile(t *testing.T, file, want string) {
	t.Helper()
	if got, err := os.ReadFile(file); err != nil || string(got) != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestTheCopyIsOfTheForkPoint(t *testing.T) {
	enter(t, testrepo.Files{"k/p.yaml": "shared"})
	git(t, "branch", "feature")
	commit(t, testrepo.Files{"k/p.yaml": "main"})
	git(t, "switch", "feature")
	commit(t, testrepo.Files{"k/p.yaml": "feature"})
	t.Chdir("k")
	e := export(t, "main")
	expectFile(t, filepath.Join(e.WorkDir, "p.yaml"), "shared")
	if e.IsTip || e.Commit == "main" || !e.Holds("..") || e.Holds("../..") {
		t.Errorf("got %+v", e)
	}
}

func TestWithoutSharedHistoryTheCopyIsOfTheTip(t *testing.T) {
	enter(t, testrepo.Files{"p.yaml": "main", ".gitattributes": "p.yaml export-ignore"})
	git(t, "switch", "--orphan", "other")
	commit(t, testrepo.Files{"p.yaml": "other"})
	e := export(t, "main")
	expectFile(t, filepath.Join(e.Root, "p.yaml"), "main")
	if !e.IsTip || e.Commit != "main" {
		t.Errorf("got %+v", e)
	}
	e.Close()
	if _, err := os.Stat(e.Root); err == nil {
		t.Error("the copy is still there")
	}
}

func TestARefThatIsNone(t *testing.T) {
	enter(t, testrepo.Files{"p.yaml": ""})
	for _, ref := range []string{"mian", "--all"} {
		if _, err := gitref.New(t.Context(), ref); err == nil || !strings.Contains(err.Error(), "has no commit") {
			t.Errorf("%s: got %v", ref, err)
		}
	}
}

func TestIgnoredLeavesOutWhatIsTracked(t *testing.T) {
	enter(t, testrepo.Files{"tracked.env": ""})
	testrepo.Write(t, testrepo.Files{".gitignore": "*.env\nout/\n", "a.env": "", "out/p.yaml": "", "new.yaml": ""})
	testrepo.Expect(t, slices.Sorted(maps.Keys(gitref.Ignored(t.Context(), "."))), "a.env", "out")
}

func TestStagedDeletionsStartFromTheWorkingFolder(t *testing.T) {
	enter(t, testrepo.Files{"k/a.yaml": "a", "k/b.yaml": "b", "k/c.yaml": "c"})
	t.Chdir("k")
	git(t, "rm", "a.yaml")
	git(t, "mv", "b.yaml", "d.yaml")
	testrepo.Expect(t, gitref.StagedDeletions(t.Context()), "a.yaml", "b.yaml")
}
