package terraform

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

func (s *scope) conditional(expr *hclsyntax.ConditionalExpr) cty.Value {
	condition := s.attempt(expr.Condition)
	truth, isKnown := asBool(s.use(condition))
	chosen := s.attempt(expr.TrueResult)
	other := s.attempt(expr.FalseResult)
	if isKnown && !truth {
		chosen, other = other, chosen
	}
	isOpen := !isKnown || condition.guessed
	switch {
	// An object that may be switched on is worth checking.
	case isOpen && holdsManifest(chosen.value):
		s.guessed = true
		return s.use(chosen)
	case isOpen && holdsManifest(other.value) && !other.failed:
		s.guessed = true
		return s.use(other)
	case isKnown:
		return unify(s.use(chosen), other.value)
	default:
		return eitherOf(condition.value, chosen.value, other.value)
	}
}

// holdsManifest reports whether a value, or something in it, looks like a Kubernetes object.
func holdsManifest(value cty.Value) bool {
	if !isCollection(value) {
		text, _ := asText(value)
		return strings.Contains(text, "apiVersion")
	}
	for key, element := range value.Elements() {
		if holdsManifest(key) || holdsManifest(element) {
			return true
		}
	}
	return false
}

// unify gives the chosen branch the type that it shares with the other: true ? 0 : "30s" is "0".
func unify(chosen, other cty.Value) cty.Value {
	if isUnknown(other) {
		if !chosen.IsNull() && (chosen.Type() == cty.Number || chosen.Type() == cty.Bool) {
			return other
		}
		return chosen
	}
	_, hasUnknown := unknownIn(chosen, other)
	if hasUnknown && isCollection(chosen) {
		return chosen
	}
	shared, _ := convert.UnifyUnsafe([]cty.Type{chosen.Type(), other.Type()})
	if shared == cty.NilType {
		return chosen
	}
	converted, err := convert.Convert(chosen, shared)
	if err != nil {
		return chosen
	}
	return converted
}

// eitherOf is the result of a condition that is unknown. Branches that are lines of a template keep their outline, so
// that the text around them stays valid YAML.
func eitherOf(condition, first, second cty.Value) cty.Value {
	cause, found := unknownIn(condition)
	if !found {
		cause = unknown("condition")
	}
	for _, branch := range []cty.Value{first, second} {
		text, _ := asText(branch)
		content := strings.TrimSpace(text)
		if content != "" && strings.Contains(text, "\n") {
			before, after, _ := strings.Cut(text, content)
			return cty.StringVal(before + eitherLines(cause.AsString(), before, first, second) + after)
		}
	}
	return cause
}

var keyLine = regexp.MustCompile(`^([A-Za-z]\w*):(\s|$)`)

// eitherLines keeps the keys of branches that are plainly fields, with unknown values. Any other field is then known to be absent.
func eitherLines(unknown, before string, branches ...cty.Value) string {
	indent := before[strings.LastIndexByte(before, '\n')+1:]
	var fields []string
	for _, branch := range branches {
		text, _ := asText(branch)
		for line := range strings.Lines(text) {
			rest, isIndented := strings.CutPrefix(line, indent)
			key := keyLine.FindStringSubmatch(rest)
			switch {
			case strings.TrimSpace(line) == "" || isIndented && fields != nil && strings.ContainsAny(rest[:1], " -#"):
			case !isIndented || key == nil || indent == "":
				return unknown
			case !slices.Contains(fields, key[1]+": "+unknown):
				fields = append(fields, key[1]+": "+unknown)
			}
		}
	}
	return strings.Join(fields, "\n"+indent)
}

// loop works out a for expression. Over an unknown collection it runs once, so that the known parts of its body are
// checked, and leaves the result's length unknown.
func (s *scope) loop(expr *hclsyntax.ForExpr) cty.Value {
	collection := s.evaluate(expr.CollExpr)
	if isUnknown(collection) {
		collection = unknownMap(collection)
	}
	if !isCollection(collection) {
		return s.fail()
	}
	var results []cty.Value
	groups := map[string][]cty.Value{}
	size := 0
	doubt, isDoubtful := unknownMember(collection)
	for key, element := range collection.Elements() {
		inner := s.with(map[string]cty.Value{expr.KeyVar: key, expr.ValVar: element})
		condition := cty.True
		if expr.CondExpr != nil {
			condition = inner.evaluate(expr.CondExpr)
		}
		keep, isKnown := asBool(condition)
		if isKnown && !keep {
			continue
		}
		if !isKnown {
			doubt = eitherOf(condition, cty.NilVal, cty.NilVal)
			isDoubtful = true
		}
		result := inner.evaluate(expr.ValExpr)
		size += sizeOf(result)
		requireSmall(size)
		results = append(results, result)
		if expr.KeyExpr != nil {
			name := inner.text(inner.evaluate(expr.KeyExpr))
			groups[name] = append(groups[name], result)
		}
	}
	s.guessed = s.guessed || isDoubtful
	if expr.KeyExpr == nil {
		if isDoubtful && !isDirective(expr) {
			results = append(results, doubt)
		}
		return cty.TupleVal(results)
	}
	attributes := map[string]cty.Value{}
	if isDoubtful {
		attributes[doubt.AsString()] = doubt
	}
	for name, group := range groups {
		attributes[name] = group[0]
		if expr.Group {
			attributes[name] = cty.TupleVal(group)
		}
	}
	return cty.ObjectVal(attributes)
}

// isDirective tells a template's %{ for } from [for ...], which opens with a single bracket.
func isDirective(expr *hclsyntax.ForExpr) bool {
	return expr.OpenRange.End.Byte-expr.OpenRange.Start.Byte > 1
}
