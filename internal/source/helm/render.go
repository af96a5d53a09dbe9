package helm

import (
	"cmp"
	"context"
	"fmt"
	"helm.sh/helm/v4/pkg/strvals"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	valuesutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// request is what the child process is asked to render.
type request struct {
	Repository manifest.Address
	Folder     string
	Values     []*file
	Release    release.ID
	// Name and Namespace are those of the install. They are empty where they are not known.
	Name, Namespace string
	// UsesAll is true where all the Values are meant for this chart.
	UsesAll bool
}

// rendered is its answer.
type rendered struct {
	Templates []*template
	// Used holds the indexes of the values files that are meant for this chart.
	Used []int
	// Holders are the files in which an object of Karpenter's is written, and Further the values files that were not given.
	Holders, Further []*file
	// Missing names the dependencies that would have to be downloaded.
	Missing []string
	// Stubs are the named templates that are called and not defined, as those of a missing dependency are.
	Stubs []string
	// ReadsCluster is true once a template has called lookup, which finds nothing here.
	ReadsCluster bool
	// Lacking is the complaint about the first required value that is not set, or nil.
	Lacking *failure
}

// Job renders a chart.
var Job = worker.Job[request, rendered]{Name: "helm", Run: render}

// renderer is one rendering of a chart.
type renderer struct {
	rendered
	source *chartSource
	asked  request
	// merged is the sum of the values files.
	merged map[string]any
}

func render(asked request) (rendered, error) {
	repo, err := asked.Repository.Open()
	if err != nil {
		return rendered{}, err
	}
	defer func() { _ = repo.Close() }() // nothing was written
	source, err := load(repo, asked.Folder)
	if err != nil {
		return rendered{}, err
	}
	r := &renderer{source: source, asked: asked, merged: map[string]any{}}
	r.Holders, r.Further, r.Missing = source.holders, source.furtherValues(), source.missing
	for i, given := range asked.Values {
		values, err := loader.LoadValues(strings.NewReader(given.Text))
		if err != nil {
			return rendered{}, err
		}
		r.merged = loader.MergeMaps(r.merged, values)
		if given.Set != "" {
			values, _ = strvals.Parse(given.Set) // a failure is reported below
		}
		if asked.UsesAll || len(values) == 0 || readsAnyOf(source.chart, values) {
			r.Used = append(r.Used, i)
		}
		assign := strvals.ParseInto
		if given.IsString {
			assign = strvals.ParseIntoString
		}
		if assign(given.Set, r.merged) != nil {
			return rendered{}, redact.Harmless("a value that is set by its name does not parse")
		}
	}
	err = r.renderAll()
	return r.rendered, err
}

var rangesOverValues = regexp.MustCompile(`range [^}]*\.Values\s*-?\}\}`)

// readsAnyOf tells a chart's own values from those that are meant for another chart in the same run.
func readsAnyOf(c *chart.Chart, values map[string]any) bool {
	for key := range values {
		_, hasDefault := c.Values[key]
		isDependency := slices.ContainsFunc(c.Metadata.Dependencies, func(d *chart.Dependency) bool {
			return d.Name == key || d.Alias == key || key == "tags" && d.Tags != nil || strings.Contains(d.Condition, key+".")
		})
		isSubchart := slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == key || readsAnyOf(sub, values) })
		isInTemplate := slices.ContainsFunc(slices.Concat(c.Templates, c.Files), func(t *common.File) bool {
			return rangesOverValues.Match(t.Data) || strings.Contains(string(t.Data), "Values."+key) || strings.Contains(string(t.Data), `"`+key+`"`)
		})
		if hasDefault || isDependency || isSubchart || isInTemplate {
			return true
		}
	}
	return false
}

func (r *renderer) renderAll() error {
	if err := chartutil.ProcessDependencies(r.source.chart, r.merged); err != nil {
		return err
	}
	r.gather(r.source.chart)
	slices.SortFunc(r.Templates, func(a, b *template) int { return strings.Compare(a.id, b.id) })
	if len(r.source.missing) > 0 {
		r.Stubs = undefinedNames(r.Templates)
	}
	var wanted []*template
	for _, t := range r.Templates {
		if t.Failure == nil && !t.isPartial() && path.Base(t.Name) != "NOTES.txt" {
			wanted = append(wanted, t)
		}
	}
	r.dropUnparsable(r.Templates)
	r.renderApart(slices.DeleteFunc(wanted, func(t *template) bool { return t.Failure != nil }))
	return nil
}

func (r *renderer) gather(c *chart.Chart) {
	for _, raw := range c.Templates {
		t := &template{owner: c, Name: raw.Name, data: raw.Data, id: path.Join(c.ChartFullPath(), raw.Name), File: r.source.fileOf(raw.Data)}
		if err := t.parse(); err != nil {
			t.data = nil
			t.Failure = r.failureOf(t, err)
			t.Failure.IsSyntax = true
		}
		r.Templates = append(r.Templates, t)
	}
	// Each alias of a dependency gets its own copy, so that each has its own path and templates.
	var dependencies []*chart.Chart
	for _, dependency := range c.Dependencies() {
		own := *dependency
		dependencies = append(dependencies, &own)
	}
	c.SetDependencies(dependencies...)
	for _, dependency := range dependencies {
		r.gather(dependency)
	}
}

// dropUnparsable empties the templates that call a function which Helm lacks. Only its engine knows them all.
func (r *renderer) dropUnparsable(templates []*template) {
	probe := &chart.Chart{Metadata: &chart.Metadata{Name: "chart"}}
	for i, t := range templates {
		probe.Templates = append(probe.Templates, &common.File{Name: fmt.Sprintf("_%d/_%s", i, path.Base(t.Name)), Data: t.data})
	}
	_, err := engine.Engine{CustomTemplateFuncs: r.functions()}.RenderWithContext(context.Background(), probe, common.Values{})
	switch {
	case err == nil:
	case len(templates) == 1:
		templates[0].data = nil
		templates[0].Failure = r.failureOf(templates[0], err)
	default:
		r.dropUnparsable(templates[:len(templates)/2])
		r.dropUnparsable(templates[len(templates)/2:])
	}
}

// renderApart halves the templates until those that fail stand alone, so that they hide no others.
func (r *renderer) renderApart(templates []*template) {
	if len(templates) == 0 {
		return
	}
	outputs, err := r.render(templates)
	switch {
	case err == nil:
		for _, t := range templates {
			t.Output = outputs[t.id]
		}
	case len(templates) == 1:
		templates[0].Failure = r.failureOf(templates[0], err)
	default:
		r.renderApart(templates[:len(templates)/2])
		r.renderApart(templates[len(templates)/2:])
	}
}

var complaint = regexp.MustCompile(`(?s)^execution error at \(.*?\): (.*)`)

func (r *renderer) failureOf(t *template, err error) *failure {
	found := &failure{File: t.File.Path, Cause: redact.Cause(err)}
	if parts := complaint.FindStringSubmatch(err.Error()); parts != nil {
		found.Cause = r.complaintOf(parts[1]).Cause
	}
	if parts := regexp.MustCompile(regexp.QuoteMeta(path.Base(t.Name)) + `:(\d+)`).FindStringSubmatch(err.Error()); parts != nil && t.File.Text != "" {
		found.Line, _ = strconv.Atoi(parts[1]) // it is digits
	}
	return found
}

// render runs the wanted templates. The others take part as partials, for the sake of what they define.
func (r *renderer) render(wanted []*template) (map[string]string, error) {
	for _, t := range r.Templates {
		t.owner.Templates = nil
	}
	stubs := slices.Clone(r.Stubs)
	for _, t := range r.Templates {
		name := t.Name
		if !t.isPartial() && !slices.Contains(wanted, t) {
			name = path.Join(path.Dir(name), "_"+path.Base(name))
			stubs = append(stubs, t.id) // a checksum may include it
		}
		t.owner.Templates = append(t.owner.Templates, &common.File{Name: name, Data: t.data})
	}
	root := *r.source.chart
	root.Templates = append(slices.Clone(root.Templates), &common.File{Name: "templates/_plumbline.tpl", Data: defineAsUnknown(stubs)})

	install := common.ReleaseOptions{Name: cmp.Or(r.asked.Name, manifest.Unknown("release.name")), Namespace: cmp.Or(r.asked.Namespace, "default"), Revision: 1, IsInstall: true}
	// A values schema may refer to others by URL, so schemaFailure looks at it.
	const skipSchema = true
	values, err := valuesutil.ToRenderValuesWithSchemaValidation(&root, r.merged, install, capabilities(r.asked.Release), skipSchema)
	if err != nil {
		return nil, err
	}
	if r.Lacking == nil && (r.asked.UsesAll || r.Used != nil) {
		r.Lacking = schemaFailure(&root, values)
	}
	return engine.Engine{CustomTemplateFuncs: r.functions()}.RenderWithContext(context.Background(), &root, values)
}

func defineAsUnknown(names []string) []byte {
	var text []byte
	for _, name := range names {
		text = fmt.Appendf(text, "{{define %q}}%s{{end}}", name, manifest.Unknown(name))
	}
	return text
}

// capabilities describes a cluster in which the release is installed.
func capabilities(id release.ID) *common.Capabilities {
	cluster := common.DefaultCapabilities.Copy()
	cluster.APIVersions = slices.Clone(cluster.APIVersions)
	for _, owner := range provider.Known() {
		installed, err := id.Nearest(owner)
		if err != nil {
			continue // the release is another provider's
		}
		for _, kind := range installed.Schema.Kinds() {
			for _, version := range kind.Versions() {
				apiVersion := kind.Group + "/" + path.Base(version)
				cluster.APIVersions = append(cluster.APIVersions, apiVersion, apiVersion+"/"+kind.Name)
			}
		}
	}
	return cluster
}
