package terraform

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// module is one use of a folder: as the root, or as one instance of a module call.
type module struct {
	*run
	*config
	// input returns what a variable was set to, if it was.
	input func(name string) (cty.Value, bool)
	// caller is nil for the root.
	caller *module
	// known holds what has been worked out, by address.
	known map[string]outcome
	// called holds the modules whose outputs have been asked for.
	called map[*block]*module
	// prefix starts the addresses of its resources.
	prefix string
	// terragrunt answers the functions that only a Terragrunt file has. It is nil in any other.
	terragrunt func(name string, args []cty.Value) (cty.Value, bool)
}

func (r *run) newModule(c *config, input func(string) (cty.Value, bool)) *module {
	return &module{run: r, config: c, input: input, known: map[string]outcome{}, called: map[*block]*module{}}
}

func (m *module) top() *scope { return &scope{module: m} }

// once works out a named value when it is first asked for. One that refers to itself is unknown.
func (m *module) once(address string, evaluate func() cty.Value) cty.Value {
	result, found := m.known[address]
	if !found {
		m.known[address] = outcome{value: unknown(address)}
		result = m.apart(evaluate)
		result.failed = false // try does not catch the errors of what it refers to
		m.known[address] = result
	}
	return m.use(result)
}

func (s *scope) named(name string) (cty.Value, bool) {
	for inner := s; inner != nil; inner = inner.outer {
		value, found := inner.names[name]
		if found {
			return value, true
		}
	}
	return cty.NilVal, false
}

func (s *scope) reference(steps hcl.Traversal) cty.Value {
	value, found := s.named(steps.RootName())
	if found {
		return s.traverse(value, steps[1:])
	}
	words := leadingWords(steps)
	// An address is followed by one of its attributes, but for these.
	length := 3
	switch words[0] {
	case "var", "local", "path":
		length = 2
	case "data":
		length = 4
	}
	if len(words) < length {
		return unknown(strings.Join(words, "."))
	}
	address := strings.Join(words[:length], ".")
	value = s.once(address, func() cty.Value {
		resolved, isKnown := s.resolve(words[:length])
		if !isKnown {
			return unknown(address)
		}
		return resolved
	})
	return s.traverse(value, steps[length:])
}

func leadingWords(steps hcl.Traversal) []string {
	words := []string{steps.RootName()}
	for _, step := range steps[1:] {
		attribute, isAttribute := step.(hcl.TraverseAttr)
		if !isAttribute {
			break
		}
		words = append(words, attribute.Name)
	}
	return words
}

func (m *module) resolve(words []string) (cty.Value, bool) {
	last := words[len(words)-1]
	switch words[0] {
	case "var":
		value, isKnown := m.variable(last)
		if !isKnown {
			return cty.NilVal, false
		}
		return m.asDeclared(m.blocks["var."+last], value), true
	case "path":
		if last == "module" {
			return cty.StringVal(rootedPath(m.folder)), true
		}
		return cty.StringVal(rootedPath(m.root)), true
	case "local":
		if m.locals[last] == nil {
			return cty.NilVal, false
		}
		return m.top().evaluate(m.locals[last].Expr), true
	}
	b := m.blocks[strings.Join(words[:len(words)-1], ".")]
	switch {
	case b == nil || b.isRepeated():
		return cty.NilVal, false
	case b.Type == "module":
		return m.output(b, last)
	case b.argument(last) != nil:
		return m.top().evaluate(b.argument(last)), true
	default:
		return m.top().computed(b, last)
	}
}

func (m *module) output(call *block, name string) (cty.Value, bool) {
	if m.called[call] == nil {
		m.called[call] = m.top().callee(call)
	}
	callee := m.called[call]
	if callee == nil || callee.blocks["output."+name] == nil {
		return cty.NilVal, false
	}
	declared := callee.blocks["output."+name]
	return callee.asDeclared(declared, callee.top().evaluate(declared.argument("value"))), true
}

// callee returns the module that a block calls, or nil if its source is not a folder of the repository.
func (s *scope) callee(call *block) *module {
	source, _ := literalText(call.argument("source"))
	folder, isLocal := localSource(s.folder, source)
	if !isLocal {
		return nil
	}
	for above := s.module; above != nil; above = above.caller {
		if above.folder == folder {
			return nil
		}
	}
	callee := s.newModule(s.configOf(folder), func(name string) (cty.Value, bool) {
		if call.argument(name) == nil {
			return cty.NilVal, false
		}
		return s.evaluate(call.argument(name)), true
	})
	callee.caller = s.module
	return callee
}

func (m *module) variable(name string) (cty.Value, bool) {
	declared := m.blocks["var."+name]
	if declared == nil {
		return cty.NilVal, false
	}
	value, isSet := m.input(name)
	if isSet && value.IsNull() && declared.argument("nullable") != nil {
		isSet, _ = asBool(m.top().evaluate(declared.argument("nullable")))
	}
	if !isSet {
		if declared.argument("default") == nil {
			return cty.NilVal, false
		}
		m.guessed = true
		value = m.top().evaluate(declared.argument("default"))
	}
	// A secret in a repository often only stands in for the real one.
	m.guessed = m.guessed || declared.argument("sensitive") != nil
	if declared.argument("type") == nil {
		return value, true
	}
	wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(declared.argument("type"))
	if diagnostics.HasErrors() {
		return value, true
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	return m.built(conform(value, wanted)), true
}

// conform converts a value to a variable's type, part by part where some are unknown.
func conform(value cty.Value, wanted cty.Type) cty.Value {
	_, hasUnknown := unknownIn(value)
	if !hasUnknown {
		converted, err := convert.Convert(value, wanted)
		if err != nil {
			return value
		}
		return converted
	}
	switch {
	case isMap(value) && wanted.IsObjectType():
		return conformObject(value, wanted)
	case isMap(value) && wanted.IsMapType():
		attributes := value.AsValueMap()
		for name, attribute := range attributes {
			attributes[name] = conform(attribute, wanted.ElementType())
		}
		return cty.ObjectVal(attributes)
	case isCollection(value) && wanted.IsCollectionType():
		elements := value.AsValueSlice()
		for i, element := range elements {
			elements[i] = conform(element, wanted.ElementType())
		}
		return cty.TupleVal(elements)
	default:
		return value
	}
}

func conformObject(value cty.Value, wanted cty.Type) cty.Value {
	given := value.AsValueMap()
	absent, isOpen := unknownMember(value)
	if !isOpen {
		absent = cty.NullVal(cty.DynamicPseudoType)
	}
	attributes := map[string]cty.Value{}
	for name, attributeType := range wanted.AttributeTypes() {
		attribute, isGiven := given[name]
		if !isGiven {
			attribute = absent
		}
		attributes[name] = conform(attribute, attributeType)
	}
	return cty.ObjectVal(attributes)
}
