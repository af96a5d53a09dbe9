package helm

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// template is a file in the templates folder of a chart or subchart.
type template struct {
	File *file
	// Name is within its chart.
	Name   string
	Output string
	// Failure is nil for a template that was rendered.
	Failure *failure

	owner *chart.Chart
	// id is what Helm calls it.
	id string
	// data is its text. It is empty if that does not parse.
	data    []byte
	defines []string
}

// failure is why a template does not render. Its File and Line may be missing.
type failure struct {
	File  string
	Line  int
	Cause string
	// IsSyntax is true where no values can help.
	IsSyntax bool
}

func (t *template) isPartial() bool { return strings.HasPrefix(path.Base(t.Name), "_") }

func (t *template) parse() error {
	trees := map[string]*parse.Tree{}
	parser := parse.New(t.id)
	parser.Mode = parse.SkipFuncCheck
	_, err := parser.Parse(string(t.data), "", "", trees)
	if err == nil {
		t.defines = slices.Collect(maps.Keys(trees))
	}
	return err
}

var namedCall = regexp.MustCompile(`\b(?:include|template)\s+"([^"\\]+)"`)

func undefinedNames(templates []*template) []string {
	undefined := map[string]bool{}
	for _, t := range templates {
		for _, call := range namedCall.FindAllSubmatch(t.data, -1) {
			undefined[string(call[1])] = true
		}
	}
	for _, t := range templates {
		for _, name := range t.defines {
			delete(undefined, name)
		}
	}
	return slices.Sorted(maps.Keys(undefined))
}
