package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/source/gitref"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// watchedWriter takes the progress away before a write, and remembers the first that failed, so that no command has to.
type watchedWriter struct {
	io.Writer
	progress *terminal.Progress
	failure  error
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	w.progress.Clear()
	written, err := w.Writer.Write(data)
	w.failure = cmp.Or(w.failure, err)
	return written, err
}

// tell writes a sentence that is no part of the output.
func (a *app) tell(sentence string) {
	fmt.Fprintln(a.stderr, a.errorScreen.Wrap("", text.Line(sentence), 0))
}

func (a *app) tellContext() {
	if a.context != "" {
		a.tell("Context: " + a.context + ".")
	}
}

func (a *app) print(r *report.Report) error {
	if workDir, err := os.Getwd(); err == nil {
		r.Root = gitref.Root(workDir)
	}
	r.Context = a.context
	if err := r.Write(a.stdout, a.format, a.screen); err != nil {
		return err
	}
	if r.Failed() {
		return errFindings
	}
	return nil
}
