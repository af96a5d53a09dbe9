package terraform

import (
	"encoding/base64"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// libraryFunction is one of Terraform's pure functions. The result of any that is not here is unknown.
type libraryFunction struct {
	function.Function
	// keepsUnknowns is true of those that only move their arguments' parts about, so that an unknown part may go in.
	keepsUnknowns bool
}

func newFunctions() map[string]libraryFunction {
	keepingUnknowns := map[string]function.Function{
		"chomp":        stdlib.ChompFunc,
		"coalescelist": stdlib.CoalesceListFunc,
		"compact":      stdlib.CompactFunc,
		"concat":       stdlib.ConcatFunc,
		"distinct":     stdlib.DistinctFunc,
		"flatten":      stdlib.FlattenFunc,
		"format":       stdlib.FormatFunc,
		"formatlist":   stdlib.FormatListFunc,
		"indent":       stdlib.IndentFunc,
		"join":         stdlib.JoinFunc,
		"jsondecode":   stdlib.JSONDecodeFunc,
		"jsonencode":   stdlib.JSONEncodeFunc,
		"keys":         stdlib.KeysFunc,
		"lower":        stdlib.LowerFunc,
		"merge":        stdlib.MergeFunc,
		"replace":      replaceFunction(),
		"reverse":      stdlib.ReverseListFunc,
		"setunion":     stdlib.SetUnionFunc,
		"sort":         stdlib.SortFunc,
		"split":        stdlib.SplitFunc,
		"tolist":       stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
		"tomap":        stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset":        stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		"tostring":     stdlib.MakeToFunc(cty.String),
		"trim":         stdlib.TrimFunc,
		"trimprefix":   stdlib.TrimPrefixFunc,
		"trimspace":    stdlib.TrimSpaceFunc,
		"trimsuffix":   stdlib.TrimSuffixFunc,
		"upper":        stdlib.UpperFunc,
		"values":       stdlib.ValuesFunc,
		"yamlencode":   ctyyaml.YAMLEncodeFunc,
		"zipmap":       stdlib.ZipmapFunc,

		"provider::kubernetes::manifest_encode": ctyyaml.YAMLEncodeFunc,
	}
	needingKnown := map[string]function.Function{
		"abs":             stdlib.AbsoluteFunc,
		"alltrue":         truthFunction(func(values []cty.Value) bool { return !slices.ContainsFunc(values, cty.Value.False) }),
		"anytrue":         truthFunction(func(values []cty.Value) bool { return slices.ContainsFunc(values, cty.Value.True) }),
		"base64encode":    textFunction(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
		"base64decode":    newFunction([]cty.Type{cty.String}, cty.String, decodeBase64),
		"index":           newFunction([]cty.Type{cty.DynamicPseudoType, cty.DynamicPseudoType}, cty.Number, indexOf),
		"log":             stdlib.LogFunc,
		"matchkeys":       newFunction([]cty.Type{anyList, anyList, anyList}, cty.DynamicPseudoType, matchKeys),
		"sum":             newFunction([]cty.Type{cty.List(cty.Number)}, cty.Number, sum),
		"transpose":       newFunction([]cty.Type{cty.Map(cty.List(cty.String))}, cty.DynamicPseudoType, transpose),
		"urlencode":       textFunction(url.QueryEscape),
		"basename":        textFunction(path.Base),
		"ceil":            stdlib.CeilFunc,
		"chunklist":       stdlib.ChunklistFunc,
		"contains":        stdlib.ContainsFunc,
		"dirname":         textFunction(path.Dir),
		"endswith":        testFunction(strings.HasSuffix),
		"floor":           stdlib.FloorFunc,
		"max":             stdlib.MaxFunc,
		"min":             stdlib.MinFunc,
		"one":             oneFunction(),
		"parseint":        stdlib.ParseIntFunc,
		"pow":             stdlib.PowFunc,
		"range":           stdlib.RangeFunc,
		"regex":           stdlib.RegexFunc,
		"regexall":        stdlib.RegexAllFunc,
		"setintersection": stdlib.SetIntersectionFunc,
		"setproduct":      stdlib.SetProductFunc,
		"setsubtract":     stdlib.SetSubtractFunc,
		"signum":          stdlib.SignumFunc,
		"slice":           stdlib.SliceFunc,
		"startswith":      testFunction(strings.HasPrefix),
		"strcontains":     testFunction(strings.Contains),
		"strlen":          stdlib.StrlenFunc,
		"strrev":          stdlib.ReverseFunc,
		"substr":          stdlib.SubstrFunc,
		"title":           stdlib.TitleFunc,
		"tobool":          stdlib.MakeToFunc(cty.Bool),
		"tonumber":        stdlib.MakeToFunc(cty.Number),
	}
	functions := map[string]libraryFunction{}
	for name, called := range keepingUnknowns {
		functions[name] = libraryFunction{Function: called, keepsUnknowns: true}
	}
	for name, called := range needingKnown {
		functions[name] = libraryFunction{Function: called}
	}
	return functions
}

func newFunction(parameters []cty.Type, result cty.Type, run func(args []cty.Value) (cty.Value, error)) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return run(args) },
	}
	for _, parameter := range parameters {
		spec.Params = append(spec.Params, function.Parameter{Type: parameter})
	}
	return function.New(spec)
}

func textFunction(change func(string) string) function.Function {
	return newFunction([]cty.Type{cty.String}, cty.String, func(args []cty.Value) (cty.Value, error) {
		return cty.StringVal(change(args[0].AsString())), nil
	})
}

func testFunction(test func(text, part string) bool) function.Function {
	return newFunction([]cty.Type{cty.String, cty.String}, cty.Bool, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	})
}

func truthFunction(test func([]cty.Value) bool) function.Function {
	return newFunction([]cty.Type{cty.List(cty.Bool)}, cty.Bool, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsValueSlice())), nil
	})
}

func oneFunction() function.Function {
	return newFunction([]cty.Type{cty.List(cty.DynamicPseudoType)}, cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		switch args[0].LengthInt() {
		case 0:
			return cty.NullVal(cty.DynamicPseudoType), nil
		case 1:
			return args[0].AsValueSlice()[0], nil
		default:
			return cty.NilVal, errors.New("more than one element")
		}
	})
}

func replaceFunction() function.Function {
	return newFunction([]cty.Type{cty.String, cty.String, cty.String}, cty.String, func(args []cty.Value) (cty.Value, error) {
		pattern, isRegex := regexIn(args[1])
		if isRegex {
			return stdlib.RegexReplace(args[0], cty.StringVal(pattern), args[2])
		}
		return stdlib.Replace(args[0], args[1], args[2])
	})
}

// regexIn returns the pattern of a search string that is written between slashes.
func regexIn(search cty.Value) (string, bool) {
	text, _ := asText(search)
	if len(text) < 2 || text[0] != '/' || text[len(text)-1] != '/' {
		return "", false
	}
	return text[1 : len(text)-1], true
}

// isRegexReplace reports whether a call could match inside an unknown.
func isRegexReplace(name string, args []cty.Value) bool {
	if name != "replace" || len(args) < 2 {
		return false
	}
	_, isRegex := regexIn(args[1])
	return isRegex
}
