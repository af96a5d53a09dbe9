package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patience only ends a run that hangs.
const patience = 2 * time.Minute

// Formats returns every value of -o.
func Formats() []string { return []string{"text", "json", "markdown", "github", "sarif", "junit"} }

// Result is what a run left behind.
type Result struct {
	Args           []string
	Status         int
	Stdout, Stderr string
}

// Output is all that the user sees.
func (r Result) Output() string { return r.Stdout + r.Stderr }

func (r Result) String() string {
	return fmt.Sprintf("%s: status %d\n%.4000s", strings.Join(r.Args, " "), r.Status, r.Output())
}

// Run runs plumbline in a folder, with empty standard input.
func Run(t testing.TB, dir string, args ...string) Result {
	t.Helper()
	return Wait(t, Command(t, dir, Path(t), args...))
}

// Command prepares any program. It has plumbline first on its PATH, no cluster, and none of the user's settings.
func Command(t testing.TB, dir, name string, args ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.WaitDelay = patience
	cmd.Env = []string{
		"PATH=" + filepath.Dir(Path(t)) + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"TMPDIR=" + os.TempDir(),
		"KUBECONFIG=" + os.DevNull,
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_CONFIG_NOSYSTEM=1",
	}
	return cmd
}

// Wait runs a command to its end, and collects the output that has no other place to go.
func Wait(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	cmd.Stderr = &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	args := append([]string{filepath.Base(cmd.Path)}, cmd.Args[1:]...)
	return Result{Args: args, Status: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}
