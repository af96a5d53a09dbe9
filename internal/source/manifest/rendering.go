package manifest

import (
	"errors"
	"fmt"
	"iter"
	"strings"
)

// Tool is what turns source files into objects.
type Tool string

// The tools, as a message names what each renders.
const (
	Helm      Tool = "Helm chart"
	Kustomize Tool = "kustomization"
	Terraform Tool = "Terraform module"
	// Values is for objects that a file hands to a chart which is kept elsewhere.
	Values Tool = "values in"
)

// Rendering is one run of a tool. Its objects are applied together, to one cluster.
type Rendering struct {
	Tool Tool
	// Folder is the chart, kustomization or root module, as a path that the user could type.
	Folder string
	// Variant tells apart several renderings of one folder, such as "with prod.yaml". It may be empty.
	Variant string
	// Environment names the declared environment whose values were used, if any.
	Environment string
	// IsOff is true for objects that the values switch off. They are checked, and not applied.
	IsOff bool
}

// String names the rendering, as in "Helm chart charts/pools with prod.yaml". For none, it is empty.
func (r *Rendering) String() string {
	switch {
	case r == nil:
		return ""
	case r.Variant == "":
		return fmt.Sprintf("%s %s", r.Tool, r.Folder)
	default:
		return fmt.Sprintf("%s %s %s", r.Tool, r.Folder, r.Variant)
	}
}

// Place is a path that tells the rendering from every other.
func (r *Rendering) Place() string {
	switch r.Tool {
	case Values:
		return r.Folder
	case Terraform:
		return Within(r.Folder, strings.TrimSpace(string(r.Tool)+" "+r.Variant))
	default:
		return Within(r.Folder, string(r.Tool))
	}
}

// Origin says where rendered text came from.
type Origin struct {
	Rendering *Rendering
	// File and Line are where the source of the text starts. File is a path that the user could type.
	File string
	Line int
	// Guessed is true where the text rests on defaults that the user may override. A fault is then at most a warning.
	Guessed bool
	// Template is the source text, starting at Line. A field is found in it by likeness to the rendered line.
	Template string
	// Locate takes the place of Template for a renderer that knows where each field is written. It returns the zero
	// Position for a field that it cannot place.
	Locate func(field string) Position
}

// Output is what a renderer made.
type Output struct {
	Documents []*Document
	// Problems holds a *SyntaxError or a *Notice for each thing that could not be read.
	Problems []error
	// Consumed names, within the Repository, the files that the renderer has answered for. They are not read again as
	// plain files.
	Consumed []string
	// Applications are what the source has another tool render.
	Applications []Application
}

// Add parses rendered YAML or JSON, and adds its objects and its syntax errors.
func (out *Output) Add(origin Origin, rendered []byte) {
	out.add(origin, ParseText(origin.File, rendered))
}

// AddAny is Add that also keeps the documents which are no objects.
func (out *Output) AddAny(origin Origin, rendered []byte) {
	out.add(origin, ParseAny(origin.File, rendered))
}

func (out *Output) add(origin Origin, parsed iter.Seq2[*Document, error]) {
	origin.Line = max(origin.Line, 1)
	template := newTemplate(origin)
	for doc, err := range parsed {
		var syntax *SyntaxError
		if errors.As(err, &syntax) {
			template.adopt(syntax)
		}
		if err != nil {
			out.Problems = append(out.Problems, err)
			continue
		}
		doc.Rendering = origin.Rendering
		doc.Guessed = origin.Guessed
		doc.Line = origin.Line
		doc.template = template
		out.Documents = append(out.Documents, doc)
	}
}

// Merge adds all of another output.
func (out *Output) Merge(other Output) {
	out.Documents = append(out.Documents, other.Documents...)
	out.Problems = append(out.Problems, other.Problems...)
	out.Consumed = append(out.Consumed, other.Consumed...)
	out.Applications = append(out.Applications, other.Applications...)
}

// Unknown writes a value that cannot be worked out, as ${name}. It may stand inside a string, in place of any scalar,
// map or list, or as a key that marks a map with further unknown keys.
func Unknown(name string) string {
	return "${" + notInName.ReplaceAllString(name, "_") + "}"
}
