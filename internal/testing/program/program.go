// Package program runs the built plumbline program, for tests that see it only from outside.
package program

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// folder holds the program. Main sets it before any test runs.
var folder string

// Main is a package's TestMain. The program is the one in $PLUMBLINE_BIN, or else is built from this checkout.
func Main(m *testing.M) {
	if err := runTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) (err error) {
	if given := os.Getenv("PLUMBLINE_BIN"); given != "" {
		folder, err = filepath.Abs(given)
	} else if folder, err = os.MkdirTemp("", "plumbline-bin-"); err == nil {
		defer os.RemoveAll(folder)
		err = build()
	}
	if err == nil {
		m.Run()
	}
	return err
}

func build() error {
	root, err := checkout()
	if err != nil {
		return err
	}
	if out, err := exec.Command("go", "-C", root, "build", "-o", folder, "./cmd/plumbline").CombinedOutput(); err != nil {
		return fmt.Errorf("building plumbline: %w\n%s", err, out)
	}
	return nil
}

// Path returns the program's absolute path.
func Path(t testing.TB) string {
	t.Helper()
	if folder == "" {
		t.Fatal("the package's TestMain must call program.Main")
	}
	if err := declareInputs(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(folder, "plumbline")
}

// InCheckout returns the absolute path of a file of this repository, and makes the test's cached result depend on it.
func InCheckout(t testing.TB, name string) string {
	t.Helper()
	root, err := checkout()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}

var checkout = sync.OnceValues(func() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("the working folder is in no Go module: %w", fs.ErrNotExist)
})
