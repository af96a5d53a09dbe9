package gitref

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Root returns the top of the Git work tree that holds an absolute folder, or "".
func Root(folder string) string {
	for above := folder; ; above = filepath.Dir(above) {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			return above
		}
		if above == filepath.Dir(above) {
			return ""
		}
	}
}

// Ignored returns the untracked files and folders that Git ignores, by their slash-separated paths from the root of a work
// tree. Without Git, or in another folder, there are none.
func Ignored(ctx context.Context, root string) map[string]bool {
	if _, err := os.Lstat(filepath.Join(root, ".git")); err != nil {
		return nil
	}
	listing, _ := git(ctx, "-C", root, "--git-dir=.git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	ignored := map[string]bool{}
	for _, name := range names(listing) {
		ignored[strings.TrimSuffix(name, "/")] = true
	}
	return ignored
}

// StagedDeletions returns the files that the next commit deletes or renames, from the working folder.
func StagedDeletions(ctx context.Context) []string {
	listing, _ := git(ctx, "diff-index", "--cached", "-z", "--name-only", "--relative", "--diff-filter=D", "HEAD") // without a commit there are none
	return names(listing)
}

func names(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

// forkPoint returns the commit at which the working folder's branch left another, or "" if the history does not show one.
func forkPoint(ctx context.Context, commit string) string {
	// While a merge is being committed, the working folder has both sides.
	heads := []string{"HEAD"}
	if merging, err := git(ctx, "rev-parse", "--verify", "--quiet", "MERGE_HEAD"); err == nil {
		heads = append(heads, merging)
	}
	base, err := git(ctx, append([]string{"merge-base", commit}, heads...)...)
	if err == nil {
		return base
	}
	// A shallow clone hides a commit's parents from merge-base, but the commit still names them.
	head, _ := git(ctx, "cat-file", "commit", "HEAD")
	headers, _, _ := strings.Cut(head, "\n\n")
	if strings.Contains(headers, "\nparent "+commit+"\n") {
		return commit
	}
	return ""
}
