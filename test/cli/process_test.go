package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/testing/apistub"
	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

func TestAFailedWriteIsStatus2(t *testing.T) {
	t.Parallel()
	fullDisk, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { fullDisk.Close() })
	cluster := apistub.Start(t, apistub.KarpenterCRDs()...)
	contents := files{
		"pool.yaml":       pool("web", noFlex),
		"crds/claim.yaml": "---\n" + apistub.CRD("karpenter.sh", "v1", "NodeClaim"),
		"kubeconfig": fmt.Sprintf("current-context: stub\nclusters: [{name: stub, cluster: {server: %q}}]\n"+
			"contexts: [{name: stub, context: {cluster: stub}}]\n", cluster.Config.Host),
	}
	for _, command := range []string{
		"check pool.yaml", "check pool.yaml -o json", "diff pool.yaml pool.yaml", "preflight --from 1.14.0 --to 1.14.1 pool.yaml",
		"explain nodepool/web pool.yaml", "fix --to aws/1.6.3 pool.yaml", "rescue --to-crds crds --kubeconfig kubeconfig",
		"rules", "rules stripped", "version", "completion bash",
	} {
		parallel(t, command, func(t *testing.T) {
			f := newFolder(t, contents)
			wantStatus(t, f.run(command), 0)
			cmd := program.Command(t, f.dir, program.Path(t), strings.Fields(command)...)
			cmd.Stdout = fullDisk
			result := program.Wait(t, cmd)
			wantStatus(t, result, 2)
			wantShown(t, result, "no space")
		})
	}
}

func TestAnInterruptLeavesNoTemporaryFile(t *testing.T) {
	t.Parallel()
	// The chart keeps the program busy while it has a copy of the commit.
	repo := newRepository(t, endlessChart())
	repo.write(files{"endless/Chart.yaml": strings.Replace(chartFile, "1.0.0", "1.0.1", 1)})
	temporary := t.TempDir()
	left := func() []os.DirEntry {
		entries, err := os.ReadDir(temporary)
		must(t, err)
		return entries
	}
	cmd := program.Command(t, repo.dir, program.Path(t), "diff", "--git", "HEAD")
	cmd.Env = append(cmd.Env, "TMPDIR="+temporary)
	must(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for len(left()) == 0 {
		select {
		case <-ended:
			t.Fatal("the run ended before it made a temporary file")
		case <-time.After(time.Millisecond):
		}
	}
	must(t, cmd.Process.Signal(os.Interrupt))
	if err := <-ended; err == nil {
		t.Error("the interrupted run passed")
	}
	if entries := left(); len(entries) > 0 {
		t.Errorf("left behind: %v", entries)
	}
}
