package terraform

import (
	"bytes"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// What Terraform marks as sensitive is unknown in the objects that we hand on, so that nothing can show it, or anything
// that is made from it. A second rendering has the values, for the rules alone.

// sensitive returns the value in the run that reveals, and an unknown in the other.
func (r *run) sensitive(name string, value cty.Value) cty.Value {
	if r.reveals || value.IsNull() || isUnknown(value) {
		return value
	}
	r.concealed = true
	return unknown(name)
}

// asDeclared conceals the value of a variable or an output that is marked.
func (m *module) asDeclared(declared *block, value cty.Value) cty.Value {
	for _, mark := range []string{"sensitive", "ephemeral"} {
		if declared.argument(mark) == nil {
			continue
		}
		if isMarked, _ := asBool(m.top().evaluate(declared.argument(mark))); isMarked {
			return m.sensitive(declared.address, value)
		}
	}
	return value
}

// sensitiveValues conceals each value of a map, and leaves its keys.
func (r *run) sensitiveValues(values cty.Value) cty.Value {
	if !isMap(values) {
		return values
	}
	concealed := map[string]cty.Value{}
	for name, value := range values.AsValueMap() {
		concealed[name] = r.sensitive(name, value)
	}
	return cty.ObjectVal(concealed)
}

// pairRevealed gives each object its revealed version, where a sensitive value has not decided which objects there are.
func pairRevealed(shown, revealed []*manifest.Document) {
	if !slices.EqualFunc(shown, revealed, func(a, b *manifest.Document) bool { return a.Kind == b.Kind && a.File == b.File }) {
		return
	}
	for i, doc := range shown {
		if doc.IsKarpenters() && !bytes.Equal(doc.JSON, revealed[i].JSON) {
			doc.Revealed = revealed[i]
		}
	}
}

// sensitiveTexts returns the strings in the values of a plan's sensitive variables.
func (p *plan) sensitiveTexts() []string {
	var texts []string
	for name, declared := range p.Configuration.Root.Variables {
		if declared.Sensitive {
			mapStrings(p.Variables[name].Value, func(text string) string {
				texts = append(texts, text)
				return text
			})
		}
	}
	return texts
}

// conceal makes every string unknown that holds one of the texts. A short text says too little to look for it within others.
func conceal(value any, texts []string) any {
	const shortest = 4
	return mapStrings(value, func(written string) string {
		holds := func(text string) bool {
			return text != "" && written == text || len(text) >= shortest && strings.Contains(written, text)
		}
		if written == "(sensitive value)" || slices.ContainsFunc(texts, holds) {
			return manifest.Unknown("sensitive")
		}
		return written
	})
}

// mapStrings returns a copy of a JSON value with its strings changed.
func mapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = mapStrings(element, change)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, element := range value {
			object[change(key)] = mapStrings(element, change)
		}
		return object
	}
	return value
}
