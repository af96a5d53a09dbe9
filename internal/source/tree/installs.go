package tree

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/source/helm"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// chartAt also finds a chart outside the folders that were walked. It returns nil if the folder is none.
func (b *builder) chartAt(folder string) *chart {
	c, isKnown := b.charts[folder]
	if isKnown || folder == "" {
		return c
	}
	entryOf := func(name string) *entry {
		return &entry{path: b.repo.Path(name), name: name, repo: b.repo, content: b.contentOf(name)}
	}
	if _, err := b.repo.Stat(path.Join(folder, helm.ChartFile)); err == nil {
		c = &chart{entry: entryOf(path.Join(folder, helm.ChartFile)), folder: folder}
		templates, _ := fs.Glob(b.repo, path.Join(folder, "templates", "*")) // a chart may have none
		for _, name := range templates {
			c.files = append(c.files, entryOf(name))
		}
	}
	b.charts[folder] = c
	return c
}

// install renders a chart as a deployer installs it, unless the user gives its values.
func (b *builder) install(ctx context.Context, c *chart, applied manifest.Application) manifest.Output {
	out := helm.Statements(b.repo.Repository, c.folder, applied.Deployer)
	hasOwnValues := func(index int) bool { return b.Environments[index].Values != nil }
	if b.Values != nil || slices.ContainsFunc(b.layout.EnvironmentsOf(c.path), hasOwnValues) {
		return out
	}
	c.isInstalled = true
	options := helm.Options{Release: b.Release, Installed: &applied}
	matters, selects := c.matters(), c.selects()
	for _, layer := range applied.Values {
		values, content, err := b.valuesOf(layer)
		switch {
		case errors.Is(err, fs.ErrNotExist) && layer.IsOptional:
		case err != nil:
			applied.IsOpen = true
		default:
			options.Values = append(options.Values, values)
			matters, selects = matters || content.Mentions, selects || content.Selects
		}
	}
	options.Values = append(options.Values, b.assignments()...)
	if !matters {
		if selects {
			out.Merge(b.renderWorkloads(ctx, c, options))
		}
		return out
	}
	out.Merge(b.renderChart(ctx, c, options))
	isUnread := slices.ContainsFunc(out.Problems, func(problem error) bool {
		var notice *manifest.Notice
		return errors.As(problem, &notice) && notice.Kind == manifest.Unread && !notice.SwitchedOff
	})
	hasObjects := slices.ContainsFunc(out.Documents, (*manifest.Document).IsKarpenters)
	for _, layer := range applied.Values {
		switch {
		case layer.File == "" || b.contentOf(layer.File).GitOps || formatOf(layer.File).standsForFolder():
		case isUnread:
			out.Problems = append(out.Problems, b.uncheckedValues(layer.File, "its chart does not render with them"))
		case hasObjects:
			out.Consumed = append(out.Consumed, layer.File)
		}
	}
	return out
}

func (b *builder) valuesOf(layer manifest.HelmValues) (values *helm.Values, content sniff.Content, err error) {
	if layer.Set != "" {
		return helm.SetValues(layer.Set, layer.IsString), content, nil
	}
	text := []byte(layer.Text)
	if layer.Text == "" {
		if text, err = b.repo.ReadText(layer.File); err != nil {
			return nil, content, err
		}
	}
	values, err = helm.ParseValues(b.repo.Path(layer.File), text)
	return values, sniff.Text(text), err
}

// noticeValues names the files that give pools to a chart which is kept elsewhere, where their own text does not show it.
func (b *builder) noticeValues(applied manifest.Application) (out manifest.Output) {
	isShown := func(layer manifest.HelmValues) bool {
		return layer.File != "" && (b.contentOf(layer.File).PoolValues || b.contentOf(layer.File).HoldsObject())
	}
	if !slices.ContainsFunc(applied.Values, isShown) {
		return out
	}
	for _, layer := range applied.Values {
		if layer.File != "" && !isShown(layer) && b.contentOf(layer.File).Mentions && layer.Text == "" {
			out.Problems = append(out.Problems, b.uncheckedValues(layer.File, "their chart is not in the repository"))
		}
	}
	return out
}

func (b *builder) uncheckedValues(name, why string) *manifest.Notice {
	return &manifest.Notice{
		Kind: manifest.Fallback, File: b.repo.Path(name), Line: 1, BearsOnPools: true,
		Problem: "these values bear on pools and were not checked, since " + why,
		Remedy:  "To check them, run: helm template CHART -f " + manifest.Argument(b.repo.Path(name)) + " | plumbline check -",
	}
}
