package terraform

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"

	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// repositoryRoot is where expressions see the repository. Its real path would let a result depend on the machine.
const repositoryRoot = "/repository"

func rootedPath(name string) string { return path.Join(repositoryRoot, name) }

// nameOf turns a path into a name in the repository. Terraform runs in the root module's folder.
func (r *run) nameOf(file cty.Value) (string, bool) {
	written, isKnown := asKnownText(file)
	if !isKnown {
		return "", false
	}
	if !path.IsAbs(written) {
		written = path.Join(rootedPath(r.root), written)
	}
	name, isInside := strings.CutPrefix(path.Clean(written)+"/", repositoryRoot+"/")
	return path.Clean(name), isInside
}

func (r *run) absolutePath(file cty.Value) cty.Value {
	name, isInside := r.nameOf(file)
	if !isInside {
		return unknown("abspath")
	}
	return cty.StringVal(rootedPath(name))
}

// read returns a file's name and text. One that is absent may be made later, so that is no failure.
func (r *run) read(file cty.Value) (name, text string, found bool) {
	name, isInside := r.nameOf(file)
	if !isInside {
		return "", "", false
	}
	data, err := r.repo.ReadText(name)
	if err != nil {
		return "", "", false
	}
	// What is kept out of Git is likely a secret, unless it is a manifest.
	if r.repo.IsIgnored(name) && !r.reveals {
		if content := sniff.Text(data); !content.HoldsObject() && !content.Workload {
			r.concealed = true
			return "", "", false
		}
	}
	return name, r.built(cty.StringVal(string(data))).AsString(), true
}

func (r *run) file(file cty.Value) cty.Value {
	name, text, found := r.read(file)
	if !found {
		return unknown("file")
	}
	r.noteText(&textSource{file: name, line: 1, template: text, rendered: text, isWholeFile: true})
	return cty.StringVal(text)
}

func (r *run) fileExists(file cty.Value) cty.Value {
	name, isInside := r.nameOf(file)
	if !isInside {
		return unknown("fileexists")
	}
	_, err := r.repo.Stat(name)
	// It may be there, uncommitted, where Terraform runs.
	r.guessed = r.guessed || err != nil
	return cty.BoolVal(err == nil)
}

func (r *run) fileSet(folder, pattern cty.Value) cty.Value {
	name, isInside := r.nameOf(folder)
	glob, isKnown := asKnownText(pattern)
	if !isInside || !isKnown {
		return unknown("fileset")
	}
	var matches []cty.Value
	for _, match := range r.glob(path.Join(name, glob)) {
		matches = append(matches, cty.StringVal(strings.TrimPrefix(match, name+"/")))
	}
	if len(matches) == 0 {
		return cty.SetValEmpty(cty.String)
	}
	return cty.SetVal(matches)
}

// maxAlternatives bounds the {a,b} groups of a pattern, each of which multiplies the search.
const maxAlternatives = 4

// glob lists the files in the repository that match.
func (r *run) glob(pattern string) []string {
	if strings.Count(pattern, "{") > maxAlternatives {
		return nil
	}
	var names []string
	err := doublestar.GlobWalk(r.repo, pattern, func(name string, _ fs.DirEntry) error {
		r.step()
		names = append(names, name)
		requireFew(len(names))
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	r.failed = r.failed || errors.Is(err, doublestar.ErrBadPattern)
	return names
}

func (s *scope) templateFile(file, variables cty.Value) cty.Value {
	name, text, found := s.read(file)
	if !found {
		return unknown("templatefile")
	}
	rendered := s.render(text, variables)
	s.noteText(&textSource{file: name, line: 1, template: text, rendered: rendered, isWholeFile: true})
	return cty.StringVal(rendered)
}

func (s *scope) templateString(template, variables cty.Value) cty.Value {
	text, isText := asText(template)
	if !isText {
		return s.fail()
	}
	rendered := s.render(text, variables)
	s.noteDerived(text, rendered)
	return cty.StringVal(rendered)
}

// render fills in a template, which sees nothing of the module but the variables that it is given.
func (s *scope) render(text string, variables cty.Value) string {
	template := parseTemplate("", text)
	if template == nil {
		return s.fail().AsString()
	}
	inner := s.newModule(&config{folder: s.folder}, nil).top()
	if isMap(variables) {
		inner.names = variables.AsValueMap()
	}
	return s.text(inner.evaluate(template))
}
