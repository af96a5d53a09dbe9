package fix

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/plumbline-k8s/plumbline/internal/source/scratch"
)

// Write replaces the files in order, and stops at the first that fails. The error then names those that were changed.
func Write(rewrites []Rewrite) error {
	var written []string
	for i, rewrite := range rewrites {
		err := rewrite.write()
		if err != nil {
			return fmt.Errorf("cannot write %s: %w. %s", rewrite.File, err, progress(written, rewrites[i:]))
		}
		written = append(written, rewrite.File)
	}
	return nil
}

func progress(written []string, left []Rewrite) string {
	if len(written) == 0 {
		return "No file was changed"
	}
	unchanged := make([]string, len(left))
	for i, rewrite := range left {
		unchanged[i] = rewrite.File
	}
	return fmt.Sprintf("Already changed: %s. Not changed: %s", strings.Join(written, ", "), strings.Join(unchanged, ", "))
}

var errChanged = errors.New("it has changed since it was read")

// write replaces the file in one step, and keeps its mode, its owner and any symbolic link to it.
func (r Rewrite) write() error {
	path, err := filepath.EvalSymlinks(r.File)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	present, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// Two links may lead to one file.
	if bytes.Equal(present, r.after) {
		return nil
	}
	if !bytes.Equal(present, r.before) {
		return errChanged
	}
	temporary, err := scratch.File(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer scratch.Remove(temporary.Name())
	err = errors.Join(fill(temporary, r.after, info), temporary.Close())
	if err != nil {
		return err
	}
	return atomic.ReplaceFile(temporary.Name(), path)
}

func fill(file *os.File, data []byte, like fs.FileInfo) error {
	err := copyOwner(file, like)
	if err != nil {
		return fmt.Errorf("its owner or group could not be kept, so run this as its owner: %w", errors.Unwrap(err))
	}
	err = file.Chmod(like.Mode())
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err != nil {
		return err
	}
	return file.Sync()
}
