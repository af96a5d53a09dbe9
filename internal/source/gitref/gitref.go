// Package gitref copies the files of a Git commit to a temporary folder. It reads objects only, so no hook, filter or
// attribute of the repository has any say.
package gitref

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/scratch"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

const (
	// largestFile is the most that any reader takes from one file.
	largestFile = 16 << 20
	shortHash   = 12
	mostBytes   = 2 << 30
)

// Export is a copy of a commit.
type Export struct {
	// Root is the copy of the repository's top folder.
	Root string
	// WorkDir is the folder in the copy that stands for the working folder.
	WorkDir string
	// Lacking are the paths, from the working folder, that have no copy: submodules, and files that the clone is without.
	Lacking []string
	// TooLarge are the files, from the working folder, that were not copied for their size.
	TooLarge []LargeFile
	// Commit is the name of what was copied: the ref, or the start of its merge base's hash.
	Commit string
	// IsTip is true where no merge base was found, so that the ref's own commit was copied.
	IsTip bool
}

// LargeFile is a file of the commit that is past the limit.
type LargeFile struct {
	Path      string
	IsChanged bool
}

// Close removes the copy.
func (e *Export) Close() { scratch.Remove(e.Root) }

// Holds reports whether a path from the working folder lies within the repository.
func (e *Export) Holds(path string) bool {
	inside, err := filepath.Rel(e.Root, filepath.Join(e.WorkDir, path))
	return err == nil && filepath.IsLocal(inside)
}

// New copies the commit at which the working folder's branch left the one that a ref names.
func New(ctx context.Context, ref string) (*Export, error) {
	prefix, err := git(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, fmt.Errorf("--git needs Git, and a working folder in a repository: %w", err)
	}
	tip, err := git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil { // a tree has no history, and is compared as it is
		tip, err = git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{tree}")
	}
	if err != nil {
		return nil, fmt.Errorf("the repository has no commit %s; in a shallow clone, fetch it first", text.Quote(ref))
	}
	base := forkPoint(ctx, tip)
	listing, err := git(ctx, "ls-tree", "-r", "-z", "--long", "--full-tree", cmp.Or(base, tip))
	if err != nil {
		return nil, err
	}
	root, err := scratch.Folder()
	if err != nil {
		return nil, err
	}
	e := &Export{Root: root, WorkDir: filepath.Join(root, filepath.FromSlash(prefix)), Commit: ref, IsTip: base == ""}
	if base != "" && base != tip {
		e.Commit = base[:shortHash]
	}
	if err := e.fill(ctx, parseListing(listing)); err != nil {
		e.Close()
		return nil, fmt.Errorf("copying %s: %w", text.Quote(ref), err)
	}
	return e, nil
}

func git(ctx context.Context, args ...string) (string, error) {
	// A repository's own settings must not have a program run.
	out, err := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...).Output()
	var exit *exec.ExitError
	if errors.As(err, &exit) && len(exit.Stderr) > 0 {
		return "", errors.New(text.Cut(strings.TrimSpace(string(exit.Stderr)), 300))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
