package cli

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

// runAction runs the action's script as a runner does, in a checkout of only the ref's newest commit.
func runAction(origin folder, ref string, variables ...string) (result program.Result, summary string) {
	t := origin.t
	checkout := newFolder(t, nil)
	checkout.git("init")
	checkout.git("remote", "add", "origin", "file://"+origin.dir)
	checkout.git("fetch", "--depth=1", "origin", ref)
	checkout.git("checkout", "--detach", "FETCH_HEAD")
	runner := newFolder(t, files{"summary": ""})
	cmd := program.Command(t, checkout.dir, program.InCheckout(t, "hack/action/diff"))
	cmd.Env = append(cmd.Env, "INPUT_PATHS=.", "INPUT_FLAGS=", "INPUT_BASE=", "GITHUB_STEP_SUMMARY="+runner.path("summary"))
	cmd.Env = append(cmd.Env, variables...)
	return program.Wait(t, cmd), runner.read("summary")
}

func TestTheActionComparesAMergeCommitWithItsFirstParent(t *testing.T) {
	t.Parallel()
	// The event names the commit at which the pull request was opened. Since then main has lost a pool and gained a fault.
	pullRequest := func(t *testing.T, change files) (program.Result, string) {
		origin := newRepository(t, twoPools())
		opened := origin.git("rev-parse", "HEAD")
		origin.git("switch", "--create", "topic")
		origin.commit(change)
		origin.git("switch", "main")
		origin.git("rm", "infra/pools/gpu.yaml")
		origin.commit(files{"theirs.yaml": pool("theirs", x86)})
		origin.git("switch", "--detach")
		origin.git("merge", "--no-ff", "--message=merge", "topic")
		origin.git("update-ref", "refs/pull/1/merge", "HEAD")
		return runAction(origin, "refs/pull/1/merge", "GITHUB_EVENT_NAME=pull_request", "EVENT_BASE="+opened)
	}
	parallel(t, "a harmless change passes", func(t *testing.T) {
		result, _ := pullRequest(t, files{"README": "a change\n"})
		wantStatus(t, result, 0)
		wantNotShown(t, result, "theirs", "pool-removed")
	})
	parallel(t, "its own fault fails", func(t *testing.T) {
		result, summary := pullRequest(t, files{"infra/mine.yaml": pool("mine", x86)})
		wantStatus(t, result, 1)
		wantShown(t, result, "::error file=infra/mine.yaml")
		wantNotShown(t, result, "theirs", "pool-removed")
		if !strings.Contains(summary, "mine") || strings.Contains(summary, "theirs") {
			t.Errorf("want only the pull request's fault in the summary:\n%s", summary)
		}
	})
}

// A shallow checkout has no merge base with the commit that is fetched for it.
func TestTheActionComparesAPushWithItsBase(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"EVENT_BASE", "INPUT_BASE"} {
		parallel(t, variable, func(t *testing.T) {
			origin := newRepository(t, twoPools())
			before := origin.git("rev-parse", "HEAD")
			origin.commit(files{"first.yaml": pool("first", x86)})
			parent := origin.commit(nil)
			origin.commit(files{"README": "a change\n"})
			result, _ := runAction(origin, "main", "GITHUB_EVENT_NAME=push", "EVENT_BASE="+parent, variable+"="+before)
			wantStatus(t, result, 1)
			wantShown(t, result, "::error file=first.yaml")
		})
	}
	parallel(t, "the first push of a branch has none", func(t *testing.T) {
		result, _ := runAction(newRepository(t, twoPools()), "main", "GITHUB_EVENT_NAME=push", "EVENT_BASE="+strings.Repeat("0", 40))
		wantStatus(t, result, 2)
	})
}
