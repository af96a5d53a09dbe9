// Package report writes findings for people and for tools.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Report is the outcome of one command.
type Report struct {
	Findings []finding.Finding `json:"findings"`
	Skipped  []finding.Skip    `json:"skipped"`
	// Environments names the release that each was judged by.
	Environments []inventory.JudgedBy `json:"environments"`
	// Context names the cluster that was read, as the kubeconfig does.
	Context string `json:"context,omitempty"`
	// Verdict is the answer, which check does not have. Steps follow it in a preflight.
	Verdict string   `json:"verdict,omitempty"`
	Steps   []string `json:"steps,omitempty"`

	// Pools has a row for each that a change bears on.
	Pools []PoolRow `json:"-"`
	// Title says what was asked.
	Title string `json:"-"`
	// Checked lists the objects that were looked at.
	Checked []finding.Location `json:"-"`
	// Strict makes warnings count as failures.
	Strict bool `json:"-"`

	// Root is the top of the repository, from which annotations name files. It may be empty.
	Root string `json:"-"`
	// Commit is the name that files of an earlier commit have before their path, with a colon.
	Commit string `json:"-"`
}

// AddChecked lists objects as looked at. It keeps nothing of them but their names.
func (r *Report) AddChecked(objects ...*model.Object) {
	for _, o := range objects {
		at := finding.Location{Kind: strings.Clone(o.Kind), Name: strings.Clone(o.Name)}
		if doc := inventory.DocumentOf(o.Source); doc != nil {
			at.File, at.Rendering = doc.File, doc.Rendering.String()
		}
		r.Checked = append(r.Checked, at)
	}
}

// inRepository returns a location as a code host knows it: from the repository's root, and in the files as they are now.
func (r *Report) inRepository(at finding.Location) finding.Location {
	if at.File == "" || at.File == manifest.StdinName {
		return at
	}
	if file, isEarlier := strings.CutPrefix(at.File, r.Commit+":"); isEarlier && r.Commit != "" {
		at.File = file
		if _, err := os.Stat(filepath.Join(r.Root, file)); err == nil {
			at.Line, at.Column = 0, 0 // other text is there now
		}
		return at
	}
	absolute, _ := filepath.Abs(at.File) // without it, Rel fails
	if inside, err := filepath.Rel(r.Root, absolute); err == nil && filepath.IsLocal(inside) {
		at.File = inside
	}
	return at
}

func (r *Report) fails(f finding.Finding) bool {
	return f.Severity == finding.Error || r.Strict && f.Severity == finding.Warning
}

// Failed reports whether the exit status should be 1.
func (r *Report) Failed() bool { return slices.ContainsFunc(r.Findings, r.fails) }

// Formats lists the output formats.
func Formats() []string { return []string{"text", "json", "sarif", "junit", "github", "markdown"} }

// CheckFormat returns an error for a format that Write does not have.
func CheckFormat(format string) error {
	if !slices.Contains(Formats(), format) {
		return fmt.Errorf("there is no output format %s: use %s", text.Quote(format), text.Or(Formats()))
	}
	return nil
}

// Write prints the report. The screen is for the text format only.
func (r *Report) Write(w io.Writer, format string, screen terminal.Screen) error {
	r.Skipped = finding.SortSkips(r.Skipped)
	switch format {
	case "json":
		shown := *r
		shown.Skipped = append([]finding.Skip{}, r.Skipped...)
		shown.Environments = append([]inventory.JudgedBy{}, r.Environments...)
		if shown.Findings == nil {
			shown.Findings = []finding.Finding{}
		}
		return writeJSON(w, shown)
	case "sarif":
		return writeJSON(w, r.sarif())
	case "junit":
		return r.writeJUnit(w)
	case "github":
		return r.writeGitHub(w)
	case "markdown":
		return r.writeMarkdown(w)
	default:
		return r.writeText(w, screen)
	}
}

func writeJSON[T Report | sarifLog](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
