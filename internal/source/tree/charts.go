package tree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/helm"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// chart is a chart that is no other's subchart, with the files in it that matter.
type chart struct {
	*entry
	folder string
	files  []*entry
	// isInstalled is true once a deployer has given its values.
	isInstalled bool
}

// chartsIn finds the charts, and takes their templates out of the files that are read plainly.
func chartsIn(repo *repository) []*chart {
	var charts []*chart
	byFolder := map[string]*chart{}
	for _, e := range repo.entries {
		if e.format == chartFile {
			byFolder[path.Dir(e.name)] = &chart{entry: e, folder: path.Dir(e.name)}
		}
	}
	if len(byFolder) == 0 {
		return nil
	}
	for _, e := range repo.entries {
		var owner *chart
		for _, folder := range Ancestry(e.name)[1:] {
			above := byFolder[folder]
			// A chart below another belongs to it only by way of its charts folder.
			if above == nil || owner != nil && path.Dir(owner.folder) != path.Join(folder, "charts") {
				continue
			}
			owner = above
			if strings.HasPrefix(e.name, path.Join(folder, "templates")+"/") {
				repo.consumed[e.name] = true
			}
		}
		if owner == nil {
			continue
		}
		owner.files = append(owner.files, e)
		if owner.entry == e {
			charts = append(charts, owner)
		}
	}
	return charts
}

// matters reports whether the chart may make objects of Karpenter's, or names their labels.
func (c *chart) matters() bool {
	mentions := func(e *entry) bool { return e.content.Mentions }
	return c.named || slices.ContainsFunc(c.files, mentions) || helm.PacksObjects(c.repo.Repository, c.folder)
}

// selects reports whether the chart's pods choose their nodes, maybe by a pool's own label.
func (c *chart) selects() bool {
	return slices.ContainsFunc(c.files, func(e *entry) bool { return e.content.Selects })
}

// renderWorkloads is for a chart that has nothing of Karpenter's, and so is not worth a warning if it fails.
func (r *reader) renderWorkloads(ctx context.Context, c *chart, options helm.Options) manifest.Output {
	return manifest.Output{Documents: r.renderChart(ctx, c, options).Documents}
}

// renderCharts renders those that no deployer installs.
func (b *builder) renderCharts(ctx context.Context) error {
	for _, c := range b.walkedCharts {
		if c.isInstalled {
			continue
		}
		installs, err := b.installsOf(c)
		if err != nil {
			return err
		}
		b.attach(c.entry, helm.Statements(b.repo.Repository, c.folder, nil))
		for _, options := range installs {
			if len(options.Values) > 0 || c.matters() {
				b.attach(c.entry, b.follow(ctx, b.renderChart(ctx, c, options), 0))
			} else if c.selects() {
				b.attach(c.entry, b.renderWorkloads(ctx, c, options))
			}
		}
	}
	return nil
}

// installsOf returns the chart's options in each environment that lists it or, if none does, once.
func (r *reader) installsOf(c *chart) ([]helm.Options, error) {
	given, err := r.readValues(r.Values)
	if err != nil {
		return nil, err
	}
	given = append(given, r.assignments()...)
	var installs []helm.Options
	for _, index := range r.layout.EnvironmentsOf(c.path) {
		environment := r.Environments[index]
		options := helm.Options{Release: r.Release, Environment: environment.Name}
		if !environment.Release.IsZero() {
			options.Release = environment.Release
		}
		own, err := r.readDeclaredValues(c.repo, environment.Values)
		if err != nil {
			return nil, fmt.Errorf("environment %q: %w", environment.Name, err)
		}
		options.Values = slices.Concat(own, given)
		installs = append(installs, options)
	}
	if installs == nil {
		installs = append(installs, helm.Options{Values: given, Release: r.Release})
	}
	return installs, nil
}

func (r *reader) assignments() []*helm.Values {
	for _, assignment := range r.Set[len(r.assigned):] {
		r.assigned = append(r.assigned, helm.SetValues(assignment, false))
	}
	return r.assigned
}

// readValues reads the files on the command line, which may be anywhere.
func (r *reader) readValues(files []string) ([]*helm.Values, error) {
	return r.parseValues(files, manifest.ReadText)
}

// readDeclaredValues reads the files that the configuration lists. A pull request can edit that, so they must be in the repository.
func (r *reader) readDeclaredValues(repo *repository, files []string) ([]*helm.Values, error) {
	return r.parseValues(files, func(shown string) ([]byte, error) {
		name, err := repo.Name(shown)
		if err != nil {
			return nil, err
		}
		return repo.ReadText(name)
	})
}

func (r *reader) parseValues(files []string, read func(shown string) ([]byte, error)) ([]*helm.Values, error) {
	var parsed []*helm.Values
	for _, written := range files {
		shown := r.resolve(written)
		identity := r.layout.absolute(shown)
		if r.values[identity] == nil {
			text, err := read(shown)
			if errors.Is(err, fs.ErrNotExist) && r.MayLackValues {
				continue
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("there is no values file %q", shown)
			}
			if err != nil {
				return nil, err
			}
			if r.values[identity], err = helm.ParseValues(shown, text); err != nil {
				return nil, err
			}
		}
		parsed = append(parsed, r.values[identity])
	}
	return parsed, nil
}

func (r *reader) renderChart(ctx context.Context, c *chart, options helm.Options) manifest.Output {
	out, err := helm.Render(ctx, r.process, c.repo.Repository, c.folder, options)
	isIdle := err != nil || len(out.Problems) == 0 && !slices.ContainsFunc(out.Documents, (*manifest.Document).IsKarpenters)
	for _, e := range c.files {
		// These are in a chart that does not load, or in a subchart that is switched off.
		if isIdle && e.content.HoldsObject() && c.repo.consumed[e.name] && (err != nil || len(options.Values) == 0 && options.Installed == nil) {
			out.Problems = append(out.Problems, notRendered(c, e, err))
		}
		if path.Base(e.name) == "values.yaml" && !e.content.HoldsObject() && !isIdle {
			out.Consumed = append(out.Consumed, e.name)
		}
	}
	if errors.Is(err, worker.ErrStopped) && len(out.Problems) == 0 {
		out.Problems = append(out.Problems, notRendered(c, c.entry, err))
	}
	return out
}

func notRendered(c *chart, e *entry, failure error) *manifest.Notice {
	problem := "the chart renders nothing from this file with its default values, so nothing in it was checked"
	if failure != nil {
		problem = "this file was not checked, since its chart cannot be rendered: " + redact.Cause(failure)
	}
	return &manifest.Notice{
		Kind: manifest.Unread, File: e.path, Line: e.content.Line, Problem: problem, SwitchedOff: failure == nil,
		Remedy: "To check it, run: helm template " + manifest.Argument(c.repo.Path(c.folder)) + " -f FILE | plumbline check -",
	}
}

// checkValuesUsed names a file of --values that no chart reads, since the user believes that it was checked.
func (r *reader) checkValuesUsed() error {
	for i, values := range r.assignments() {
		if key, _, _ := strings.Cut(r.Set[i], "="); !values.WasUsed() {
			r.notices = append(r.notices, &manifest.Notice{
				Kind: manifest.Unread, Problem: "no chart among the paths reads the key of --set " + text.Quote(key) + ", so it was not used",
				Remedy: "Name the chart's folder, and compare the key with its values.yaml.",
			})
		}
	}
	for _, written := range r.Values {
		values, err := r.readValues([]string{written})
		if err != nil {
			return err
		}
		if len(values) == 1 && !values[0].WasUsed() {
			r.notices = append(r.notices, &manifest.Notice{
				Kind: manifest.Unread, File: r.resolve(written), Line: 1,
				Problem: "no chart among the paths reads any key of this values file, so it was not used",
				Remedy:  "Name the chart's folder, and compare the keys with its values.yaml.",
			})
		}
	}
	return nil
}
