// Package helm renders a chart without a network or a cluster.
package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// ChartFile is the file that makes a folder a chart.
const ChartFile = "Chart.yaml"

// Options say how a chart is installed.
type Options struct {
	// Values are laid over the chart's defaults, the last on top.
	Values []*Values
	// Release decides which of Karpenter's API versions .Capabilities has. Zero is the newest.
	Release release.ID
	// Environment is the name of the declared environment that these options are from, if any.
	Environment string
	// Installed is how a deployer installs the chart, or nil. Its values are among the Values.
	Installed *manifest.Application
}

// Render renders the chart in a folder of the repository. An error means that nothing of it could be rendered.
func Render(ctx context.Context, process *worker.Process, repo *manifest.Repository, folder string, options Options) (manifest.Output, error) {
	asked := request{Repository: repo.Address(), Folder: folder, Release: options.Release, UsesAll: options.Installed != nil}
	if options.Installed != nil {
		asked.Name, asked.Namespace = options.Installed.ReleaseName, options.Installed.Namespace
	}
	for _, values := range options.Values {
		asked.Values = append(asked.Values, values.file)
	}
	answer, err := Job.Call(ctx, process, asked)
	if err != nil {
		return manifest.Output{}, err
	}
	r := &reading{rendered: answer, chartFile: repo.Path(path.Join(folder, ChartFile))}
	r.rendering = &manifest.Rendering{Tool: manifest.Helm, Folder: repo.Path(folder), Environment: options.Environment}
	var paths []string
	for _, index := range answer.Used {
		options.Values[index].used = true
		r.values = append(r.values, options.Values[index])
		paths = append(paths, cmp.Or(options.Values[index].file.Path, "--set"))
	}
	if paths != nil {
		r.rendering.Variant = "with " + text.And(slices.Compact(paths))
	}
	r.isGiven = len(r.values) > 0
	if installed := options.Installed; installed != nil {
		r.rendering.Variant = "as " + installed.Deployer.Name + " installs it"
		r.isGiven, r.isOpen = true, installed.IsOpen
		r.hasGaps = slices.ContainsFunc(r.values, func(v *Values) bool { return strings.Contains(v.file.Text+v.file.Set, "${") })
	}
	return r.output(), nil
}

// reading turns what was rendered into documents.
type reading struct {
	rendered
	rendering *manifest.Rendering
	chartFile string
	values    []*Values
	// isGiven is true where the values are those of an install. Then isOpen says that it may have further ones, and
	// hasGaps that some of them are unknown.
	isGiven, isOpen, hasGaps bool
}

// output turns the rendered templates into documents, and names the templates whose objects were not checked.
func (r *reading) output() manifest.Output {
	var out manifest.Output
	var idle []*template
	for _, t := range r.Templates {
		rendered := t.Output
		switch {
		case sniff.Text([]byte(rendered)).HoldsObject():
			out.Merge(r.readObjects(t, rendered))
			continue
		case rendered != "":
			var unrelated manifest.Output
			unrelated.Add(r.origin(t.File), []byte(rendered))
			out.Documents = append(out.Documents, unrelated.Documents...)
		}
		if t.File.Content.HoldsObject() {
			idle = append(idle, t)
		}
	}
	hasObjects := slices.ContainsFunc(out.Documents, (*manifest.Document).IsKarpenters)
	for _, t := range idle {
		failure := t.Failure
		// With the user's own values, a template that is switched off is no surprise.
		if failure != nil || !hasObjects || !t.isPartial() && !r.isGiven {
			out.Problems = append(out.Problems, r.notice(t.File, failure))
		}
	}
	if !r.isGiven {
		r.noticeFurtherValues(&out)
	}
	if hasObjects {
		r.noticeFailure(&out)
	}
	if hasObjects && len(r.Missing) > 0 {
		out.Problems = append(out.Problems, &manifest.Notice{
			Kind: manifest.Fallback, File: r.chartFile, Line: 1,
			Problem: "this chart was rendered without " + text.And(r.Missing) + ", which the repository does not hold",
			Remedy:  "To include its dependencies, run first: helm dependency build " + manifest.Argument(r.rendering.Folder),
		})
	}
	return out
}

// noticeFailure says that Helm would install nothing, although the templates of Karpenter's objects could be rendered.
func (r *reading) noticeFailure(out *manifest.Output) {
	// With values that may be incomplete, only a template that does not parse is sure to fail.
	areComplete := r.isGiven && !r.isOpen && !r.hasGaps
	var first *failure
	if areComplete {
		first = r.Lacking
	}
	for _, t := range r.Templates {
		if !t.File.Content.HoldsObject() && t.Failure != nil && (areComplete || t.Failure.IsSyntax) {
			first = cmp.Or(first, t.Failure)
		}
	}
	if first != nil && first.IsSyntax {
		out.Problems = append(out.Problems, &manifest.Notice{
			Kind: manifest.Unbuilt, File: first.File, Line: max(first.Line, 1),
			Problem: "this template does not parse, so Helm installs none of the chart: " + first.Cause, Remedy: "Correct the template.",
		})
		return
	}
	if first != nil {
		out.Problems = append(out.Problems, &manifest.Notice{
			Kind: manifest.Unbuilt, File: cmp.Or(first.File, r.chartFile), Line: max(first.Line, 1),
			Problem: "the chart fails " + r.rendering.Variant + ", so Helm installs none of it: " + first.Cause,
			Remedy:  "Correct the values. If the install adds some, pass those with --values too.",
		})
	}
}

// noticeFurtherValues lets diff say that an edit to such a file was not looked at.
func (r *reading) noticeFurtherValues(out *manifest.Output) {
	for _, values := range r.Further {
		out.Consumed = append(out.Consumed, values.Name)
		out.Problems = append(out.Problems, &manifest.Notice{
			Kind: manifest.Fallback, File: values.Path, Line: 1, BearsOnPools: true,
			Problem: "these values were not checked, since the chart was rendered with its defaults",
			Remedy:  fmt.Sprintf("To check them, run: plumbline check %s --values %s", manifest.Argument(r.rendering.Folder), manifest.Argument(values.Path)),
		})
	}
}

func (r *reading) origin(file *file) manifest.Origin {
	return manifest.Origin{Rendering: r.rendering, File: file.Path, Guessed: !r.isGiven || r.isOpen || r.hasGaps || r.ReadsCluster, Template: file.Text}
}

var separator = regexp.MustCompile(`(?m)^---\s*$`)

func (r *reading) readObjects(t *template, rendered string) manifest.Output {
	var out manifest.Output
	for _, document := range separator.Split(rendered, -1) {
		source := t.File
		if !source.Content.HoldsObject() && sniff.Text([]byte(document)).HoldsObject() {
			source = r.writtenIn(document, source)
		}
		origin := r.origin(source)
		document, hasGaps := markUnknownKeys(document)
		var own manifest.Output
		own.Add(origin, []byte(document))
		for _, problem := range own.Problems {
			var syntax *manifest.SyntaxError
			if errors.As(problem, &syntax) && (origin.Guessed || hasGaps || len(r.Stubs) > 0) {
				out.Problems = []error{r.notice(source, &failure{Cause: "what it renders is not valid YAML, or still holds a template"})}
				continue
			}
			out.Problems = append(out.Problems, problem)
		}
		for _, doc := range own.Documents {
			if (!r.isGiven || r.isOpen) && doc.IsKarpenters() {
				doc.JSON = blanksAsUnknown(doc.JSON, source.Text)
			}
			out.Documents = append(out.Documents, doc)
		}
		out.Consumed = append(out.Consumed, source.Name)
	}
	return out
}

// writtenIn finds the file that spells out an object which a template only passes on, as from extraObjects or .Files.
func (r *reading) writtenIn(document string, template *file) *file {
	candidates := slices.Clone(r.Holders)
	for _, values := range r.values {
		candidates = append(candidates, values.file)
	}
	best := template // it may spell out all but the kind
	for _, candidate := range candidates {
		if candidate.Content.HoldsObject() && linesIn(candidate, document) >= linesIn(best, document) {
			best = candidate
		}
	}
	return best
}

// linesIn counts the lines of a document that the file has word for word.
func linesIn(source *file, document string) int {
	count := 0
	for line := range strings.Lines(document) {
		if strings.Contains(source.Text, strings.TrimSpace(line)) {
			count++
		}
	}
	return count
}

// notice names a file whose objects were not checked. With no failure, the values switched them off.
func (r *reading) notice(source *file, failure *failure) *manifest.Notice {
	with := "with its default values"
	if r.isGiven {
		with = r.rendering.Variant
	}
	folder := manifest.Argument(r.rendering.Folder)
	example := "FILE"
	if r.Further != nil {
		example = manifest.Argument(r.Further[0].Path)
	}
	notice := &manifest.Notice{
		Kind: manifest.Unread, File: source.Path, Line: max(source.Content.Line, 1),
		Problem:     fmt.Sprintf("the chart renders no %s from this file %s, so none was checked", source.Content.Kind, with),
		Remedy:      fmt.Sprintf("Pass the values that you install it with (--values %[1]s), or run: helm template %[2]s -f %[1]s | plumbline check -", example, folder),
		SwitchedOff: failure == nil,
	}
	if failure != nil {
		notice.Problem = fmt.Sprintf("this file's %s was not checked, since the chart fails %s: %s", source.Content.Kind, with, failure.Cause)
		notice.Line = cmp.Or(failure.Line, notice.Line)
	}
	if source.Content.HoldsClassOnly() && failure == nil {
		notice.Kind = manifest.Fallback
	}
	return notice
}
