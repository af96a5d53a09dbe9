package cli

import (
	"cmp"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/source/gitref"
)

// watchedWriter remembers the first write that failed, so that no command has to.
type watchedWriter struct {
	io.Writer
	failure error
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	written, err := w.Writer.Write(data)
	w.failure = cmp.Or(w.failure, err)
	return written, err
}

func isTerminal(w io.Writer) bool {
	if watched, isWatched := w.(*watchedWriter); isWatched {
		w = watched.Writer
	}
	f, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(f.Fd()))
}

func (a *app) print(r *report.Report) error {
	if workDir, err := os.Getwd(); err == nil {
		r.Root = gitref.Root(workDir)
	}
	if err := r.Write(a.stdout, a.format, isTerminal(a.stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"); err != nil {
		return err
	}
	if r.Failed() {
		return errFindings
	}
	return nil
}
