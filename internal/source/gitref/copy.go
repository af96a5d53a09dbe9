package gitref

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

const modeLink = "120000"

// entry is one line of git ls-tree --long.
type entry struct {
	mode, id, path string
	size           int64
	// hasContent is false for a submodule, and for a file that a partial clone cannot fetch.
	hasContent bool
}

func parseListing(listing string) []entry {
	var entries []entry
	for line := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		if len(fields) == 4 {
			size, err := strconv.ParseInt(fields[3], 10, 64)
			entries = append(entries, entry{mode: fields[0], id: fields[2], path: filepath.FromSlash(path), size: size, hasContent: err == nil})
		}
	}
	return entries
}

func (e *Export) fill(ctx context.Context, entries []entry) error {
	var files []entry
	var total int64
	for _, listed := range entries {
		fromWorkDir, err := filepath.Rel(e.WorkDir, filepath.Join(e.Root, listed.path))
		switch {
		case err != nil:
			return err
		case !listed.hasContent:
			e.Lacking = append(e.Lacking, fromWorkDir)
		case listed.size > largestFile:
			now, _ := git(ctx, "hash-object", "--no-filters", "--", fromWorkDir) // a file that is gone has changed
			e.TooLarge = append(e.TooLarge, LargeFile{Path: fromWorkDir, IsChanged: now != listed.id})
		default:
			files = append(files, listed)
			total += listed.size
		}
	}
	if total > mostBytes {
		return fmt.Errorf("its files take more than %d GiB; check out the part that matters, and run plumbline diff OLD NEW", mostBytes>>30)
	}
	// The readers find a repository's root by this folder.
	if err := errors.Join(os.Mkdir(filepath.Join(e.Root, ".git"), 0o700), os.MkdirAll(e.WorkDir, 0o700)); err != nil {
		return err
	}
	return copyBlobs(ctx, e.Root, files)
}

// copyBlobs writes through an os.Root, so that no name or link in the commit leads out of the folder.
func copyBlobs(ctx context.Context, folder string, files []entry) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	var ids strings.Builder
	for _, file := range files {
		ids.WriteString(file.id + "\n")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	command := exec.CommandContext(ctx, "git", "cat-file", "--batch")
	command.Stdin = strings.NewReader(ids.String())
	pipe, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	blobs := bufio.NewReader(pipe)
	for _, file := range files {
		if err := copyBlob(root, file, blobs); err != nil {
			stop()
			_ = command.Wait() // it was stopped
			return err
		}
	}
	return command.Wait()
}

func copyBlob(root *os.Root, file entry, blobs *bufio.Reader) error {
	header, err := blobs.ReadString('\n')
	if err != nil || header != fmt.Sprintf("%s blob %d\n", file.id, file.size) {
		return fmt.Errorf("the repository lacks the content of %s", text.Quote(file.path))
	}
	contentAndNewline := make([]byte, file.size+1)
	if _, err := io.ReadFull(blobs, contentAndNewline); err != nil {
		return err
	}
	content := contentAndNewline[:file.size]
	if err := root.MkdirAll(filepath.Dir(file.path), 0o700); err != nil {
		return err
	}
	if file.mode == modeLink {
		// Where links cannot be made, as on Windows without the privilege, Git has not made this one either.
		_ = root.Symlink(string(content), file.path)
		return nil
	}
	return root.WriteFile(file.path, content, 0o600)
}
