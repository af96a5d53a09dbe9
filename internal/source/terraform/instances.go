package terraform

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// instances returns a scope for each instance that count or for_each makes of a block. Where their number is unknown,
// or a variable makes it zero, there is one, so that the block's known parts are still checked.
func (m *module) instances(b *block) []*scope {
	switch {
	case b.argument("for_each") != nil:
		return m.top().forEach(b.argument("for_each"))
	case b.argument("count") != nil:
		return m.top().counted(b.argument("count"))
	default:
		return []*scope{m.top()}
	}
}

func (s *scope) counted(expr hclsyntax.Expression) []*scope {
	instance := func(index cty.Value) *scope {
		return s.with(map[string]cty.Value{"count": cty.ObjectVal(map[string]cty.Value{"index": index})})
	}
	result := s.attempt(expr)
	count, isKnown := asCount(s.use(result))
	if !isKnown || count == 0 && (result.guessed || result.usesFile) {
		s.guessed, s.isOff = true, s.isOff || isKnown && !result.guessed
		return []*scope{instance(unknown("count.index"))}
	}
	requireFew(count)
	scopes := make([]*scope, count)
	for i := range scopes {
		scopes[i] = instance(cty.NumberIntVal(int64(i)))
	}
	return scopes
}

func asCount(value cty.Value) (int, bool) {
	number, err := convert.Convert(value, cty.Number)
	if err != nil || number.IsNull() {
		return 0, false
	}
	count, _ := number.AsBigFloat().Int64()
	return int(count), count >= 0
}

func (s *scope) forEach(expr hclsyntax.Expression) []*scope {
	instance := func(key, value cty.Value) *scope {
		return s.with(map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})})
	}
	result := s.attempt(expr)
	collection := s.use(result)
	if isCollection(collection) && collection.LengthInt() == 0 && !result.guessed {
		if !result.usesFile {
			return nil
		}
		s.isOff = true
	}
	if !hasKnownElement(collection) {
		s.guessed = true
		collection = s.switchedOn(expr)
	}
	if !hasKnownElement(collection) {
		return []*scope{instance(unknown("each.key"), unknown("each.value"))}
	}
	var scopes []*scope
	for key, element := range collection.Elements() {
		if !isMap(collection) {
			key = element
		}
		if !isUnknown(key) || !isUnknown(element) {
			scopes = append(scopes, instance(key, element))
		}
	}
	return scopes
}

// switchedOn returns the pools of "var.enabled ? local.pools : {}", whatever the condition.
func (s *scope) switchedOn(expr hclsyntax.Expression) cty.Value {
	conditional, isConditional := expr.(*hclsyntax.ConditionalExpr)
	if !isConditional {
		return cty.EmptyObjectVal
	}
	whenTrue := s.evaluate(conditional.TrueResult)
	if hasKnownElement(whenTrue) {
		return whenTrue
	}
	return s.evaluate(conditional.FalseResult)
}

func hasKnownElement(collection cty.Value) bool {
	if !isCollection(collection) {
		return false
	}
	for key, element := range collection.Elements() {
		if !isUnknown(element) || isMap(collection) && !isUnknown(key) {
			return true
		}
	}
	return false
}
