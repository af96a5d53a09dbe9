// Package helmfile reads which charts a helmfile installs in each of its environments, and with which values.
package helmfile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// IsFile reports whether Helmfile reads a file of this name by itself.
func IsFile(name string) bool {
	isState := manifest.HasManifestName(strings.TrimSuffix(name, ".gotmpl"))
	return isState && (strings.HasPrefix(path.Base(name), "helmfile") || path.Base(path.Dir(name)) == "helmfile.d")
}

type request struct {
	Repository manifest.Address
	File       string
}

// installed is a release in one environment.
type installed struct {
	Application manifest.Application
	Statement   *manifest.Statement
	// IsUninstalled is true where Helmfile deletes the release. Then only its Deployer counts.
	IsUninstalled bool
}

// Job reads a helmfile. Its templates may run without end.
var Job = worker.Job[request, []installed]{Name: "helmfile", Run: run}

// Read returns the Applications of a helmfile, and what it states.
func Read(ctx context.Context, process *worker.Process, repo *manifest.Repository, file string) (out manifest.Output, err error) {
	releases, err := Job.Call(ctx, process, request{Repository: repo.Address(), File: file})
	for _, one := range releases {
		if !one.IsUninstalled {
			out.Applications = append(out.Applications, one.Application)
		}
		out.State(one.Statement, manifest.Document{File: repo.Path(file), Line: 1, Deployer: one.Application.Deployer})
	}
	return out, err
}

type state struct {
	Bases        []string
	Values       []json.RawMessage
	Environments map[string]struct {
		Values, Secrets []json.RawMessage
		KubeContext     string
	}
	Repositories []struct{ Name, URL string }
	Templates    map[string]json.RawMessage
	Releases     []json.RawMessage
}

// environment is a helmfile as far as it has been read, under one environment's name.
type environment struct {
	repo       *manifest.Repository
	file, name string
	values     values
	state
	context string
	isOpen  bool
	depth   int
}

const defaultEnvironment = "default"

func run(asked request) ([]installed, error) {
	repo, err := asked.Repository.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = repo.Close() }() // nothing was written
	read := func(name string) (*environment, error) {
		e := &environment{repo: repo, file: asked.File, name: name, values: values{}}
		return e, e.readState(asked.File)
	}
	// The environments are often known even where the rest fails without one.
	first, _ := read(defaultEnvironment)
	names := slices.Sorted(maps.Keys(first.Environments))
	if names == nil {
		names = []string{defaultEnvironment}
	}
	var all []installed
	for _, name := range names {
		e, err := read(name)
		if err != nil {
			return nil, err
		}
		for _, written := range e.Releases {
			if one := e.install(written); one != nil {
				all = append(all, *one)
			}
		}
	}
	return all, nil
}

var separator = regexp.MustCompile(`(?m)^---\s*$`)

// readState reads a file part by part, since each sees the values of those before it.
func (e *environment) readState(file string) error {
	const maxBases = 50
	if e.depth++; e.depth > maxBases {
		return redact.Harmless("its bases include each other")
	}
	whole, err := e.repo.ReadText(file)
	if err != nil {
		return err
	}
	for _, part := range separator.Split(string(whole), -1) {
		expanded, err := e.expand(path.Dir(file), part, nil)
		if err != nil && !strings.HasSuffix(file, ".gotmpl") && yaml.Unmarshal([]byte(part), new(state)) == nil {
			expanded, err = part, nil // since Helmfile 1 only a .gotmpl is a template
		}
		var read state
		if err := errors.Join(err, yaml.Unmarshal([]byte(expanded), &read)); err != nil {
			return err
		}
		for _, base := range read.Bases {
			if err := e.readState(path.Join(path.Dir(file), base)); err != nil {
				return err
			}
		}
		e.add(read)
	}
	return nil
}

func (e *environment) add(read state) {
	own := read.Environments[e.name]
	e.context = cmp.Or(own.KubeContext, e.context)
	e.isOpen = e.isOpen || own.Secrets != nil
	for _, layer := range e.layers(slices.Concat(read.Values, own.Values), nil, &e.isOpen) {
		parsed, err := loader.LoadValues(strings.NewReader(layer.Text))
		e.isOpen = e.isOpen || err != nil
		e.values = loader.MergeMaps(e.values, parsed)
	}
	if e.Environments == nil {
		e.Environments = read.Environments
	}
	if e.Templates == nil {
		e.Templates = map[string]json.RawMessage{}
	}
	maps.Copy(e.Environments, read.Environments)
	maps.Copy(e.Templates, read.Templates)
	e.Repositories = append(e.Repositories, read.Repositories...)
	e.Releases = append(e.Releases, read.Releases...)
}

// layers reads a list of files and inline values. It sets isOpen if one cannot be worked out.
func (e *environment) layers(entries []json.RawMessage, of *release, isOpen *bool) []manifest.HelmValues {
	var layers []manifest.HelmValues
	for _, entry := range entries {
		var pattern string
		if json.Unmarshal(entry, &pattern) != nil {
			layers = append(layers, manifest.HelmValues{File: e.file, Text: string(entry)})
			continue
		}
		pattern, _ = e.expand(path.Dir(e.file), pattern, of)              // on failure no file is found
		names, _ := fs.Glob(e.repo, path.Join(path.Dir(e.file), pattern)) // likewise
		*isOpen = *isOpen || names == nil
		for _, name := range names {
			content, err := e.repo.ReadText(name)
			layer := manifest.HelmValues{File: name, Text: string(content)}
			if err == nil && strings.HasSuffix(name, ".gotmpl") {
				layer.Text, err = e.expand(path.Dir(name), layer.Text, of)
			}
			*isOpen = *isOpen || err != nil
			if err == nil && layer.Text != "" {
				layers = append(layers, layer)
			}
		}
	}
	return layers
}

type release struct {
	Name, Namespace, Chart, Condition, KubeContext string
	Version                                        json.RawMessage
	Labels                                         values
	Installed                                      *bool
	Inherit                                        []struct {
		Template string
		Except   []string
	}
	Values         []json.RawMessage
	Set, SetString []assignment
	// What these do is not worked out.
	Secrets, ValuesTemplate, SetTemplate, JSONPatches, StrategicMergePatches, Transformers json.RawMessage
}

type assignment struct {
	Name   string
	Value  json.RawMessage
	Values []json.RawMessage
}

func (a assignment) String() string {
	asText := func(value json.RawMessage) string {
		written := cmp.Or(string(value), manifest.Unknown("file"))
		_ = json.Unmarshal(value, &written) // what is no string stays as it is written
		return strings.ReplaceAll(written, ",", `\,`)
	}
	if a.Values == nil {
		return a.Name + "=" + asText(a.Value)
	}
	var items []string
	for _, item := range a.Values {
		items = append(items, asText(item))
	}
	return a.Name + "={" + strings.Join(items, ",") + "}"
}

// inherited decodes a release over its templates. Their lists of values and assignments come before its own.
func (e *environment) inherited(written json.RawMessage) release {
	var own, whole release
	_ = json.Unmarshal(written, &own) // a field of the wrong type is left out
	var lists release
	for _, from := range own.Inherit {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(e.Templates[from.Template], &fields) // likewise
		maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return slices.Contains(from.Except, name) })
		template, _ := json.Marshal(fields) // what was decoded can be encoded
		whole.Values, whole.Set, whole.SetString = nil, nil, nil
		_ = json.Unmarshal(template, &whole) // as above
		lists.Values, lists.Set, lists.SetString = append(lists.Values, whole.Values...), append(lists.Set, whole.Set...), append(lists.SetString, whole.SetString...)
	}
	whole.Values, whole.Set, whole.SetString = nil, nil, nil
	_ = json.Unmarshal(written, &whole) // as above
	whole.Values, whole.Set, whole.SetString = slices.Concat(lists.Values, own.Values), slices.Concat(lists.Set, own.Set), slices.Concat(lists.SetString, own.SetString)
	return whole
}

// install returns nil for a release that a condition leaves out.
func (e *environment) install(written json.RawMessage) *installed {
	r := e.inherited(written)
	if r.Condition != "" && valueAt(r.Condition, e.values) == false {
		return nil
	}
	folder := path.Dir(e.file)
	r.Chart, _ = e.expand(folder, r.Chart, &r) // on failure no chart is found
	file := e.repo.Path(e.file)
	by := &manifest.Deployer{
		Name: "the Helmfile release " + text.Quote(r.Name), File: file, Line: 1, Place: manifest.Within(manifest.Within(file, e.name), r.Name),
		Destination: cmp.Or(r.KubeContext, e.context), LeavesBehind: true,
	}
	if e.name != defaultEnvironment {
		by.Name += " in " + text.Quote(e.name)
		by.Destination = e.name
	}
	if r.Installed != nil && !*r.Installed {
		return &installed{Application: manifest.Application{Deployer: by}, Statement: &manifest.Statement{}, IsUninstalled: true}
	}
	isOpen := e.isOpen || len(slices.Concat(r.Secrets, r.ValuesTemplate, r.SetTemplate, r.JSONPatches, r.StrategicMergePatches, r.Transformers)) > 0
	one := &installed{Application: manifest.Application{Deployer: by, ReleaseName: r.Name, Namespace: r.Namespace}}
	one.Application.Values = e.layers(r.Values, &r, &isOpen)
	one.Application.IsOpen = isOpen
	for i, a := range slices.Concat(r.Set, r.SetString) {
		one.Application.Values = append(one.Application.Values, manifest.HelmValues{Set: a.String(), IsString: i >= len(r.Set)})
	}
	if info, err := e.repo.Stat(path.Join(folder, r.Chart)); err == nil && info.IsDir() && r.Chart != "" {
		one.Application.Folder = path.Join(folder, r.Chart)
		return one
	}
	chart := r.Chart
	for _, repository := range e.Repositories {
		if name, isFrom := strings.CutPrefix(r.Chart, repository.Name+"/"); isFrom {
			chart = repository.URL + "/" + name
		}
	}
	one.Statement = manifest.Installing("", chart, strings.Trim(string(r.Version), `"`))
	return one
}
