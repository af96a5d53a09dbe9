package program

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// declareInputs keeps go test from reusing a pass after the program has changed. Its cache knows only the variables and
// the files that the test process itself looks at while tests run.
var declareInputs = sync.OnceValue(func() error {
	root, err := checkout()
	if err != nil {
		return err
	}
	if os.Getenv("PLUMBLINE_BIN") != "" {
		return statFrom(root, filepath.Join(folder, "plumbline"))
	}
	return listSources(root)
})

// statFrom reaches a file by way of the module's root, since the cache passes over a path that starts elsewhere.
func statFrom(root, file string) error {
	realRoot, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	way, err := filepath.Rel(realRoot, file)
	if err != nil {
		return err
	}
	_, err = os.Stat(root + string(filepath.Separator) + way) // Join would take the way through the root out again
	return err
}

// listSources lists each folder of sources, which records the sizes and the times of its files.
func listSources(root string) error {
	var errs []error
	for _, source := range []string{"go.mod", "go.sum", "cmd", "internal", "pkg"} {
		errs = append(errs, filepath.WalkDir(filepath.Join(root, source), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	return errors.Join(errs...)
}
