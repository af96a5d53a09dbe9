package terraform

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// scope is where an expression is worked out. HCL's own evaluator has no limits, wants every name's value beforehand,
// and gives up on a whole string or call for one unknown part. So the tree is walked here, and HCL does the operations.
type scope struct {
	*module
	// names holds each, count, and the variables of a for expression or a template file.
	names map[string]cty.Value
	outer *scope
}

func (s *scope) with(names map[string]cty.Value) *scope {
	return &scope{module: s.module, names: names, outer: s}
}

// doubts are what the evaluation so far has run into.
type doubts struct {
	// guessed is true once a default, or a guess at what is unknown, has been used.
	guessed bool
	// failed is true once something would be an error in Terraform, which try and can ask about.
	failed bool
	// usesFile is true once a file of variables has been used, and isOff where that leaves a block without instances.
	usesFile, isOff bool
}

// outcome is a value with the doubts of its own evaluation.
type outcome struct {
	value cty.Value
	doubts
}

// apart runs an evaluation whose doubts count only if its outcome is used.
func (r *run) apart(evaluate func() cty.Value) outcome {
	before := r.doubts
	r.doubts = doubts{}
	result := outcome{value: evaluate()}
	result.doubts = r.doubts
	r.doubts = before
	return result
}

func (r *run) use(result outcome) cty.Value {
	r.guessed = r.guessed || result.guessed
	r.failed = r.failed || result.failed
	r.usesFile = r.usesFile || result.usesFile
	return result.value
}

func (r *run) fail() cty.Value {
	r.failed = true
	return unknown("invalid")
}

func (s *scope) attempt(expr hclsyntax.Expression) outcome {
	return s.apart(func() cty.Value { return s.evaluate(expr) })
}

func (s *scope) evaluate(expr hclsyntax.Expression) cty.Value {
	ascend := s.descend()
	defer ascend()
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return s.built(expr.Val)
	case *hclsyntax.ParenthesesExpr:
		return s.evaluate(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.evaluate(expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		return s.template(expr)
	case *hclsyntax.TemplateJoinExpr:
		return s.join(s.evaluate(expr.Tuple).AsValueSlice())
	case *hclsyntax.ScopeTraversalExpr:
		return s.reference(expr.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return s.traverse(s.evaluate(expr.Source), expr.Traversal)
	case *hclsyntax.IndexExpr:
		return s.index(s.evaluate(expr.Collection), s.evaluate(expr.Key))
	case *hclsyntax.SplatExpr:
		return s.built(s.splat(expr))
	case *hclsyntax.AnonSymbolExpr:
		item, _ := s.named(splatItem)
		return item
	case *hclsyntax.TupleConsExpr:
		return s.built(cty.TupleVal(s.evaluateAll(expr.Exprs)))
	case *hclsyntax.ObjectConsExpr:
		return s.object(expr)
	case *hclsyntax.ForExpr:
		return s.built(s.loop(expr))
	case *hclsyntax.ConditionalExpr:
		return s.conditional(expr)
	case *hclsyntax.BinaryOpExpr:
		return s.operate(expr.Op, s.evaluate(expr.LHS), s.evaluate(expr.RHS))
	case *hclsyntax.UnaryOpExpr:
		return s.operate(expr.Op, s.evaluate(expr.Val))
	case *hclsyntax.FunctionCallExpr:
		return s.built(s.call(expr))
	default:
		return unknown("expression")
	}
}

func (s *scope) evaluateAll(exprs []hclsyntax.Expression) []cty.Value {
	values := make([]cty.Value, len(exprs))
	for i, expr := range exprs {
		values[i] = s.evaluate(expr)
	}
	return values
}

// text converts a value to a string, as interpolation does.
func (r *run) text(value cty.Value) string {
	converted, err := convert.Convert(value, cty.String)
	if err != nil || converted.IsNull() {
		return r.fail().AsString()
	}
	return converted.AsString()
}

func (r *run) join(parts []cty.Value) cty.Value {
	var joined strings.Builder
	for _, part := range parts {
		joined.WriteString(r.text(part))
		requireSmall(joined.Len())
	}
	return r.built(cty.StringVal(joined.String()))
}

func (s *scope) template(expr *hclsyntax.TemplateExpr) cty.Value {
	rendered := s.join(s.evaluateAll(expr.Parts))
	s.noteHeredoc(expr, rendered.AsString())
	return rendered
}

func (s *scope) object(expr *hclsyntax.ObjectConsExpr) cty.Value {
	attributes := make(map[string]cty.Value, len(expr.Items))
	for _, item := range expr.Items {
		attributes[s.key(item.KeyExpr)] = s.evaluate(item.ValueExpr)
	}
	object := s.built(cty.ObjectVal(attributes))
	s.noteObject(expr, object)
	return object
}

func (s *scope) key(expr hclsyntax.Expression) string {
	name, isLiteral := literalKey(expr)
	if isLiteral {
		return name
	}
	if key, isKey := expr.(*hclsyntax.ObjectConsKeyExpr); isKey {
		expr = key.Wrapped
	}
	return s.text(s.evaluate(expr))
}

// literalKey returns an object's key that is a bare word or a plain string.
func literalKey(expr hclsyntax.Expression) (string, bool) {
	key, isKey := expr.(*hclsyntax.ObjectConsKeyExpr)
	if !isKey || key.ForceNonLiteral {
		return "", false
	}
	word := hcl.ExprAsKeyword(key.Wrapped)
	if word != "" {
		return word, true
	}
	return literalText(key.Wrapped)
}

func literalText(expr hclsyntax.Expression) (string, bool) {
	template, isTemplate := expr.(*hclsyntax.TemplateExpr)
	if !isTemplate || !template.IsStringLiteral() {
		return "", false
	}
	value, _ := template.Value(nil) // a literal cannot fail
	return asText(value)
}

func (r *run) traverse(value cty.Value, steps hcl.Traversal) cty.Value {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			value = r.index(value, cty.StringVal(step.Name))
		case hcl.TraverseIndex:
			value = r.index(value, step.Key)
		}
	}
	return value
}

func (r *run) index(collection, key cty.Value) cty.Value {
	cause, keyIsUnknown := unknownIn(key)
	if keyIsUnknown {
		return cause
	}
	element, diagnostics := hcl.Index(collection, key, nil)
	found := !diagnostics.HasErrors() && element.IsKnown()
	if found && isMap(collection) {
		return element
	}
	cause, isOpen := unknownMember(collection)
	switch {
	case isOpen:
		return cause
	case found:
		return element
	default:
		return r.fail()
	}
}

// splatItem is the name of the element in list[*].name. No user can write it.
const splatItem = "*"

func (s *scope) splat(expr *hclsyntax.SplatExpr) cty.Value {
	source := s.evaluate(expr.Source)
	items := []cty.Value{source}
	switch {
	case isUnknown(source):
		return source
	case source.IsNull():
		return cty.EmptyTupleVal
	case isCollection(source) && !isMap(source):
		items = source.AsValueSlice()
	}
	for i, item := range items {
		items[i] = s.with(map[string]cty.Value{splatItem: item}).evaluate(expr.Each)
	}
	return cty.TupleVal(items)
}

func (r *run) operate(operation *hclsyntax.Operation, operands ...cty.Value) cty.Value {
	for _, operand := range operands {
		truth, isKnown := asBool(operand)
		if isKnown && (operation == hclsyntax.OpLogicalOr && truth || operation == hclsyntax.OpLogicalAnd && !truth) {
			return cty.BoolVal(truth)
		}
	}
	cause, hasUnknown := unknownIn(operands...)
	if hasUnknown && !differPlainly(operation, operands) {
		return cause
	}
	result, err := callConverted(operation.Impl, operands)
	if err != nil {
		return r.fail()
	}
	return r.built(result)
}

// differPlainly reports whether a value that is partly known is compared with null or "", which it cannot equal.
func differPlainly(operation *hclsyntax.Operation, operands []cty.Value) bool {
	if operation != hclsyntax.OpEqual && operation != hclsyntax.OpNotEqual || isUnknown(operands[0]) {
		return false
	}
	return operands[1].IsNull() || operands[1].RawEquals(cty.StringVal(""))
}

func asBool(value cty.Value) (truth, isKnown bool) {
	converted, err := convert.Convert(value, cty.Bool)
	if err != nil || converted.IsNull() {
		return false, false
	}
	return converted.True(), true
}
