package terraform

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

func (s *scope) call(expr *hclsyntax.FunctionCallExpr) cty.Value {
	name := strings.TrimPrefix(expr.Name, "core::")
	switch {
	case name == "try":
		return s.try(expr.Args)
	case name == "can" && len(expr.Args) == 1:
		return s.can(expr.Args[0])
	}
	args := s.evaluateAll(expr.Args)
	if s.terragrunt != nil {
		if result, isHandled := s.terragrunt(name, args); isHandled {
			return result
		}
	}
	if len(args) == 0 {
		return unknown(name)
	}
	last := args[len(args)-1]
	if expr.ExpandFinal && isCollection(last) {
		args = append(args[:len(args)-1], last.AsValueSlice()...)
	}
	if len(args) > 0 {
		result, isHandled := s.callOwn(name, args)
		if isHandled {
			return result
		}
	}
	return s.callLibrary(name, args)
}

func (s *scope) try(candidates []hclsyntax.Expression) cty.Value {
	for _, candidate := range candidates {
		result := s.attempt(candidate)
		s.guessed = s.guessed || result.guessed
		if !result.failed {
			return result.value
		}
	}
	return s.fail()
}

func (s *scope) can(expr hclsyntax.Expression) cty.Value {
	result := s.attempt(expr)
	s.guessed = s.guessed || result.guessed
	if !result.failed && isUnknown(result.value) {
		return result.value
	}
	return cty.BoolVal(!result.failed)
}

// callOwn runs the functions that read files, or whose result depends on where the unknowns are.
func (s *scope) callOwn(name string, args []cty.Value) (result cty.Value, isHandled bool) {
	first := args[0]
	switch {
	case name == "file":
		return s.file(first), true
	case name == "fileexists":
		return s.fileExists(first), true
	case name == "abspath":
		return s.absolutePath(first), true
	case name == "fileset" && len(args) == 2:
		return s.fileSet(first, args[1]), true
	case name == "templatefile" && len(args) == 2:
		return s.templateFile(first, args[1]), true
	case name == "templatestring" && len(args) == 2:
		return s.templateString(first, args[1]), true
	case name == "yamldecode", name == "provider::kubernetes::manifest_decode":
		return s.decodeYAML(first), true
	case name == "provider::kubernetes::manifest_decode_multi":
		return s.decodeAllYAML(first), true
	case name == "sensitive":
		return s.sensitive(name, first), true
	case name == "nonsensitive":
		return first, true
	case (name == "yamlencode" || name == "jsonencode") && isUnknown(first):
		return first, true
	case name == "length":
		return s.length(first), true
	case name == "lookup" && len(args) == 3:
		return s.lookup(first, args[1], args[2]), true
	case name == "lookup" && len(args) == 2:
		return s.lookup(first, args[1], unknown(name)), true
	case name == "filebase64":
		return s.callLibrary("base64encode", []cty.Value{s.file(first)}), true
	case name == "basename" && first.RawEquals(cty.StringVal(repositoryRoot)):
		return unknown(name), true // the name of the checkout
	case name == "element" && len(args) == 2 && isCollection(first):
		return s.element(first, args[1]), true
	case name == "coalesce":
		return s.coalesce(args), true
	default:
		return cty.NilVal, false
	}
}

func (r *run) length(value cty.Value) cty.Value {
	cause, isOpen := unknownMember(value)
	switch {
	case isOpen:
		return cause
	case isCollection(value):
		return cty.NumberIntVal(int64(value.LengthInt()))
	default:
		return r.callLibrary("strlen", []cty.Value{value})
	}
}

func (r *run) lookup(collection, key, fallback cty.Value) cty.Value {
	found := r.apart(func() cty.Value { return r.index(collection, key) })
	if found.failed && isMap(collection) {
		return fallback
	}
	return r.use(found)
}

func (r *run) element(list, index cty.Value) cty.Value {
	position, isKnown := asCount(index)
	if isKnown && list.LengthInt() > 0 {
		index = cty.NumberIntVal(int64(position % list.LengthInt()))
	}
	return r.index(list, index)
}

func (r *run) coalesce(values []cty.Value) cty.Value {
	for i, value := range values {
		if value.IsNull() || value.RawEquals(cty.StringVal("")) {
			continue
		}
		for _, other := range slices.Concat(values[:i], values[i+1:]) {
			value = unify(value, other)
		}
		return value
	}
	return r.fail()
}

func (r *run) callLibrary(name string, args []cty.Value) cty.Value {
	called, isKnown := r.functions[name]
	cause, hasUnknown := unknownIn(args...)
	switch {
	case hasUnknown && (!called.keepsUnknowns || isRegexReplace(name, args)):
		return cause
	case !isKnown:
		return unknown(name)
	case hasUnknown:
		r.openUnknowns(name, args)
	}
	requireSmallResult(name, args)
	result, err := callConverted(called.Function, args)
	switch {
	case err == nil && result.IsWhollyKnown():
		return result
	case hasUnknown:
		return cause
	case err == nil:
		return unknown(name)
	default:
		return r.fail()
	}
}

// openUnknowns lets merge and concat keep what is known of their other arguments.
func (r *run) openUnknowns(name string, args []cty.Value) {
	for i, arg := range args {
		_, isOpen := unknownMember(arg)
		// What is merged in later may override the keys that are known.
		r.guessed = r.guessed || name == "merge" && isOpen && i > 0
		switch {
		case name == "merge" && isUnknown(arg):
			args[i] = unknownMap(arg)
		case name == "concat" && isUnknown(arg):
			args[i] = cty.TupleVal([]cty.Value{arg})
		}
	}
}

var errArgumentCount = errors.New("too many arguments")

// callConverted converts the arguments as HCL does, and calls the function.
func callConverted(called function.Function, args []cty.Value) (cty.Value, error) {
	parameters := called.Params()
	converted := make([]cty.Value, len(args))
	for i, arg := range args {
		parameter := called.VarParam()
		if i < len(parameters) {
			parameter = &parameters[i]
		}
		if parameter == nil {
			return cty.NilVal, errArgumentCount
		}
		var err error
		converted[i], err = convert.Convert(arg, parameter.Type)
		if err != nil {
			return cty.NilVal, err
		}
	}
	return called.Call(converted)
}
