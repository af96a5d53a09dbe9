package terraform

import (
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// computed returns an attribute that a provider works out from the block's arguments and from files alone.
func (s *scope) computed(b *block, attribute string) (cty.Value, bool) {
	argument := func(name string) cty.Value {
		if b.argument(name) == nil {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		return s.evaluate(b.argument(name))
	}
	switch {
	case b.is("data", "kubectl_file_documents"):
		return documentsAs(attribute, splitDocuments(s.text(argument("content"))))
	case b.is("data", "kubectl_path_documents"):
		variables := s.callLibrary("merge", []cty.Value{cty.EmptyObjectVal, argument("vars"), s.sensitiveValues(argument("sensitive_vars"))})
		isPlain, _ := asBool(argument("disable_template"))
		var documents []cty.Value
		for _, file := range s.matches(argument("pattern")) {
			content := s.file(file)
			if !isPlain {
				content = s.templateFile(file, variables)
			}
			documents = append(documents, splitDocuments(content.AsString())...)
		}
		return documentsAs(attribute, documents)
	case b.is("data", "kubectl_filename_list") && attribute == "matches":
		return cty.TupleVal(s.matches(argument("pattern"))), true
	case b.is("data", "template_file") && attribute == "rendered":
		return s.templateString(argument("template"), argument("vars")), true
	case b.is("data", "local_file") && attribute == "content":
		return s.file(argument("filename")), true
	case b.is("resource", "kubectl_manifest") && attribute == "name":
		name := s.index(s.index(s.decodeYAML(argument("yaml_body")), cty.StringVal("metadata")), cty.StringVal("name"))
		return name, true
	default:
		return cty.NilVal, false
	}
}

// matches lists the paths that a pattern of the kubectl provider finds. That there are none is not taken as known.
func (s *scope) matches(pattern cty.Value) []cty.Value {
	name, isInside := s.nameOf(pattern)
	var names []string
	if isInside {
		names = s.glob(name)
	}
	if len(names) == 0 {
		return []cty.Value{unknown("pattern")}
	}
	slices.Sort(names)
	paths := make([]cty.Value, len(names))
	for i, match := range names {
		paths[i] = cty.StringVal(rootedPath(match))
	}
	return paths
}

// documentsAs gives the two forms in which the kubectl provider offers documents.
func documentsAs(attribute string, documents []cty.Value) (cty.Value, bool) {
	if attribute != "manifests" {
		return cty.TupleVal(documents), attribute == "documents"
	}
	// The provider's keys are the objects' API paths.
	manifests := map[string]cty.Value{}
	for i, document := range documents {
		manifests[unknown("manifests").AsString()+strconv.Itoa(i)] = document
	}
	return cty.ObjectVal(manifests), true
}
