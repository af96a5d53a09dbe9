package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/redact"
)

// The reasons for which a Repository refuses a file.
var (
	ErrOutside    = redact.Harmless("it is outside the repository")
	ErrGitsOwn    = redact.Harmless("it is one of Git's own files, which may hold a token")
	ErrNotRegular = redact.Harmless("it is not a regular file")
	ErrTooLarge   = redact.Harmless(fmt.Sprintf("it is larger than %d MiB", maxDocument>>20))
)

const gitFolder = ".git"

// Repository is the read-only file system that renderers get. Neither ".." nor a link leads out of it or into .git, and it opens
// no pipe or device. A name in it is slash-separated and relative to its root, as in io/fs.
type Repository struct {
	root *os.Root
	// folder is absolute. shown is the same folder as the user would type it.
	folder, shown string
	// resolved is the folder without links.
	resolved string
	// Hidden holds the files and folders that are taken not to exist.
	Hidden map[string]bool
	// Ignored holds the files and folders that Git ignores.
	Ignored map[string]bool
}

// Address is what another process needs to open the same Repository.
type Address struct {
	Folder string
	Hidden map[string]bool
}

// Address returns the Repository's.
func (r *Repository) Address() Address { return Address{Folder: r.shown, Hidden: r.Hidden} }

// Open opens the Repository.
func (a Address) Open() (*Repository, error) {
	repo, err := OpenRepository(a.Folder)
	if err == nil {
		repo.Hidden = a.Hidden
	}
	return repo, err
}

// OpenRepository opens the repository whose root is the folder.
func OpenRepository(folder string) (*Repository, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(absolute)
	if err != nil {
		return nil, err
	}
	return &Repository{root: root, folder: absolute, shown: folder, resolved: resolved}, nil
}

// Close releases the root folder.
func (r *Repository) Close() error { return r.root.Close() }

// Name turns a path as the user types it into a name in the repository.
func (r *Repository) Name(shown string) (string, error) {
	absolute, err := filepath.Abs(shown)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(r.folder, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return "", &fs.PathError{Op: "open", Path: shown, Err: ErrOutside}
	}
	return filepath.ToSlash(relative), nil
}

// Path turns a name in the repository into the path that a finding shows.
func (r *Repository) Path(name string) string {
	if filepath.IsLocal(r.shown) || filepath.IsAbs(r.shown) {
		return filepath.Join(r.shown, filepath.FromSlash(name))
	}
	// The root is above the working folder, and "../live/pool.yaml" from inside "live" would only confuse.
	workDir, _ := os.Getwd() // without it, Rel fails
	absolute := filepath.Join(r.folder, filepath.FromSlash(name))
	relative, err := filepath.Rel(workDir, absolute)
	if err != nil {
		return absolute
	}
	return relative
}

// Stat describes a file, following links that stay in the repository.
func (r *Repository) Stat(name string) (fs.FileInfo, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: ErrOutside}
	}
	info, err := r.root.Stat(name)
	if err != nil {
		return nil, err
	}
	target, err := filepath.EvalSymlinks(filepath.Join(r.resolved, filepath.FromSlash(name)))
	if err != nil {
		return nil, err
	}
	inside := filepath.ToSlash(strings.TrimPrefix(target, r.resolved))
	for at := strings.TrimPrefix(inside, "/"); at != "." && at != ""; at = path.Dir(at) {
		switch {
		case strings.EqualFold(path.Base(at), gitFolder):
			return nil, &fs.PathError{Op: "open", Path: name, Err: ErrGitsOwn}
		case r.Hidden[at]:
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
	}
	return info, nil
}

// IsIgnored reports whether Git ignores a file, or the file that a link leads to.
func (r *Repository) IsIgnored(name string) bool {
	isIgnored := func(at string) bool {
		for ; at != "." && at != "/"; at = path.Dir(at) {
			if r.Ignored[at] {
				return true
			}
		}
		return false
	}
	target, _ := filepath.EvalSymlinks(filepath.Join(r.resolved, filepath.FromSlash(name))) // without it, Rel fails
	inside, err := filepath.Rel(r.resolved, target)
	return isIgnored(name) || err == nil && isIgnored(filepath.ToSlash(inside))
}

// ReadDir lists a folder without what is hidden.
func (r *Repository) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, err := r.Stat(name); err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(r.root.FS(), name)
	isHidden := func(entry fs.DirEntry) bool {
		return entry.Name() == gitFolder || r.Hidden[path.Join(name, entry.Name())]
	}
	return slices.DeleteFunc(entries, isHidden), err
}

// Open opens a folder, or a regular file of at most 16 MiB.
func (r *Repository) Open(name string) (fs.File, error) {
	info, err := r.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "open", Path: name, Err: ErrNotRegular}
	case info.Size() > maxDocument:
		return nil, &fs.PathError{Op: "open", Path: name, Err: ErrTooLarge}
	}
	return r.root.Open(name)
}

// ReadText returns a whole file as UTF-8 text.
func (r *Repository) ReadText(name string) ([]byte, error) {
	data, err := fs.ReadFile(r, name)
	if err != nil {
		return nil, err
	}
	return DecodeText(data)
}
