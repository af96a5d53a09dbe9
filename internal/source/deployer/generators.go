package deployer

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// maxGenerated bounds the Applications of one ApplicationSet.
const maxGenerated = 500

// parameters are what a generator gives the template, by dotted name. Any other name is unknown.
type parameters map[string]string

type generator struct {
	List *struct{ Elements []json.RawMessage }
	Git  *struct {
		Directories, Files []gitPath
		PathParamPrefix    string
		Values             map[string]string
	}
	Matrix *struct{ Generators []json.RawMessage }
	// With these, the parameters are not all that decides.
	Selector, Template json.RawMessage
}

type gitPath struct {
	Path    string
	Exclude bool
}

func (r *reading) readApplicationSet() {
	var set struct {
		Spec struct {
			Generators    []json.RawMessage
			Template      json.RawMessage
			TemplatePatch string
		}
	}
	decode(r.doc.JSON, &set)
	seen := map[string]bool{}
	for _, written := range set.Spec.Generators {
		var g generator
		decode(written, &g)
		for _, given := range r.generate(written) {
			filled := given.fill(set.Spec.Template)
			if seen[string(filled)] || len(seen) >= maxGenerated {
				continue
			}
			seen[string(filled)] = true
			var app application
			decode(filled, &app)
			first := len(r.out.Applications)
			r.addApplication(app, true)
			for i := first; i < len(r.out.Applications); i++ {
				applied := &r.out.Applications[i]
				applied.IsOpen = applied.IsOpen || set.Spec.TemplatePatch != "" || g.Selector != nil || len(g.Template) > len("{}")
			}
		}
	}
}

// generate gives one empty set of parameters for a generator that needs a cluster or a network.
func (r *reading) generate(written json.RawMessage) []parameters {
	var g generator
	decode(written, &g)
	var all []parameters
	switch {
	case g.List != nil && g.List.Elements != nil:
		for _, element := range g.List.Elements {
			all = append(all, flattened(element))
		}
	case g.Git != nil && !isUnknown(fmt.Sprint(g.Git.Directories, g.Git.Files)):
		all = slices.Concat(r.directories(g.Git.Directories, g.Git.PathParamPrefix), r.files(g.Git.Files, g.Git.PathParamPrefix))
		for _, given := range all {
			for name, value := range g.Git.Values {
				given["values."+name] = given.replace(value, func(text string) string { return text })
			}
		}
	case g.Matrix != nil && len(g.Matrix.Generators) == 2:
		for _, first := range r.generate(g.Matrix.Generators[0]) {
			for _, second := range r.generate(first.fill(g.Matrix.Generators[1])) {
				maps.Copy(second, first)
				if all = append(all, second); len(all) >= maxGenerated {
					return all
				}
			}
		}
	default:
		all = []parameters{{}}
	}
	return all
}

func (r *reading) matching(paths []gitPath, wantsFolders bool) []string {
	var names []string
	for _, wanted := range paths {
		if wanted.Exclude || strings.Count(wanted.Path, "{") > 2 {
			continue
		}
		_ = doublestar.GlobWalk(r.Repository, path.Clean(wanted.Path), func(name string, entry fs.DirEntry) error { // a bad pattern matches nothing
			isExcluded := slices.ContainsFunc(paths, func(p gitPath) bool { return p.Exclude && doublestar.MatchUnvalidated(path.Clean(p.Path), name) })
			if entry.IsDir() == wantsFolders && !isExcluded && !strings.HasPrefix(entry.Name(), ".") && len(names) < maxGenerated {
				names = append(names, name)
			}
			return nil
		}, doublestar.WithNoFollow())
	}
	return names
}

func (r *reading) directories(paths []gitPath, prefix string) []parameters {
	var all []parameters
	for _, name := range r.matching(paths, true) {
		all = append(all, parameters{}.withPath(prefix, name))
	}
	return all
}

func (r *reading) files(paths []gitPath, prefix string) []parameters {
	var all []parameters
	for _, name := range r.matching(paths, false) {
		text, err := r.Repository.ReadText(name)
		if err != nil || manifest.CheckAliases(text) != nil {
			continue
		}
		data, _ := yaml.YAMLToJSON(text) // a file that does not parse gives only its path
		elements := []json.RawMessage{data}
		if len(data) > 0 && data[0] == '[' {
			decode(data, &elements)
		}
		for _, element := range elements {
			given := flattened(element).withPath(prefix, path.Dir(name))
			given[strings.TrimPrefix(prefix+".path.filename", ".")] = path.Base(name)
			all = append(all, given)
		}
	}
	return all
}

var notInName = regexp.MustCompile(`[^a-z0-9.-]`)

func (p parameters) withPath(prefix, folder string) parameters {
	at := strings.TrimPrefix(prefix+".path", ".")
	p[at], p[at+".path"], p[at+".basename"] = folder, folder, path.Base(folder)
	p[at+".basenameNormalized"] = notInName.ReplaceAllString(strings.ToLower(path.Base(folder)), "-")
	for i, segment := range strings.Split(folder, "/") {
		p[fmt.Sprintf("%s[%d]", at, i)], p[fmt.Sprintf("%s.segments.%d", at, i)] = segment, segment
	}
	return p
}

func flattened(element json.RawMessage) parameters {
	flat := parameters{}
	var add func(name string, value json.RawMessage)
	add = func(name string, value json.RawMessage) {
		var fields map[string]json.RawMessage
		text := string(value)
		switch {
		case json.Unmarshal(value, &fields) == nil:
			for key, inner := range fields {
				add(strings.TrimPrefix(name+"."+key, "."), inner)
			}
		case !strings.HasPrefix(text, "["):
			decode(value, &text)
			flat[name] = text
		}
	}
	add("", element)
	return flat
}

var (
	action = regexp.MustCompile(`\{\{-?\s*(.*?)\s*-?\}\}`)
	// lookup is an action that only names a parameter, in either of the two kinds of template.
	lookup = regexp.MustCompile(`^(?:index \.([\w.]+) (?:\\?")?([\w./-]+)(?:\\?")?|\.?([\w.\[\]/-]+))$`)
)

// fill takes the JSON of a template. An action that does more than name a parameter is unknown.
func (p parameters) fill(template json.RawMessage) json.RawMessage {
	return json.RawMessage(p.replace(string(template), func(text string) string {
		quoted, _ := json.Marshal(text) // a string can be encoded
		return string(quoted[1 : len(quoted)-1])
	}))
}

func (p parameters) replace(template string, escape func(string) string) string {
	return action.ReplaceAllStringFunc(template, func(found string) string {
		parts := lookup.FindStringSubmatch(action.FindStringSubmatch(found)[1])
		if parts == nil {
			return manifest.Unknown("template")
		}
		name := strings.Trim(parts[1]+"."+parts[2]+parts[3], ".")
		if value, isGiven := p[name]; isGiven {
			return escape(value)
		}
		return manifest.Unknown(name)
	})
}
