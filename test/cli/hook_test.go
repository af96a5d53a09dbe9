package cli

import (
	"os"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

// pre-commit never passes the name of a deleted file.
func TestTheHookSeesWhatACommitDeletes(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{"alone": "check --changed", "beside another file": "check --changed other.yaml"} {
		setUp := func(t *testing.T) folder {
			repo := newRepository(t, twoPools())
			repo.commit(files{"old-fault.yaml": pool("faulty", x86), "other.yaml": "a: b\n"})
			return repo
		}
		parallel(t, name+"/a deletion warns", func(t *testing.T) {
			repo := setUp(t)
			repo.git("rm", "infra/pools/gpu.yaml")
			report := repo.report(command)
			wantStatus(t, report.Result, 0)
			wantFinding(t, report, like{rule: "pool-removed", severity: "warning", name: "gpu"})
		})
		parallel(t, name+"/a move does not", func(t *testing.T) {
			repo := setUp(t)
			repo.git("mv", "infra/pools/gpu.yaml", "gpu.yaml")
			wantClean(t, repo.report(command))
		})
	}
	parallel(t, "the first commit has nothing to compare with", func(t *testing.T) {
		repo := newFolder(t, files{"pool.yaml": pool("web", amd64)})
		repo.git("init")
		repo.git("add", "pool.yaml")
		wantClean(t, repo.report("check --changed pool.yaml"))
	})
}

func TestTheHookAlwaysRunsAndShowsItsOutput(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(program.InCheckout(t, ".pre-commit-hooks.yaml"))
	must(t, err)
	var hooks []map[string]any
	must(t, yaml.Unmarshal(text, &hooks))
	if len(hooks) == 0 {
		t.Fatal("there is no hook")
	}
	// Without these, pre-commit hides the warnings of a hook that passes, and skips a commit that only deletes.
	for _, setting := range []string{"verbose", "always_run"} {
		if hooks[0][setting] != true {
			t.Errorf("the hook does not set %s", setting)
		}
	}
}
