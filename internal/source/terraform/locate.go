package terraform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// locate finds a field in an expression, or else its nearest parent that is written there or in a local value.
func (c *config) locate(repo *manifest.Repository, expr hclsyntax.Expression, field string) manifest.Position {
	search := fieldSearch{locals: c.locals, followed: map[string]bool{}}
	at, _ := search.follow(expr, field)
	position := manifest.PositionIn(repo.Path(at.Filename), strings.Split(c.texts[at.Filename], "\n"), at.Start.Line)
	position.Column = at.Start.Column
	return position
}

type fieldSearch struct {
	locals hclsyntax.Attributes
	// followed holds the local values that have been looked into, which may refer to each other.
	followed map[string]bool
}

// follow returns the deepest place that the field leads to, and the part of the field that is left.
func (s fieldSearch) follow(expr hclsyntax.Expression, field string) (hcl.Range, string) {
	best := expr.Range()
	left := field
	for _, next := range s.branches(expr, field) {
		at, rest := s.follow(next.expr, next.rest)
		if rest == next.rest {
			at = next.mark
		}
		if len(rest) < len(left) {
			best = at
			left = rest
		}
	}
	return best, left
}

// branch is a way into an expression: what to point at, and what is left of the field there.
type branch struct {
	mark hcl.Range
	expr hclsyntax.Expression
	rest string
}

func (s fieldSearch) branches(expr hclsyntax.Expression, field string) []branch {
	var found []branch
	through := func(inner ...hclsyntax.Expression) {
		for _, e := range inner {
			found = append(found, branch{mark: e.Range(), expr: e, rest: field})
		}
	}
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			key, _ := literalKey(item.KeyExpr)
			rest, matches := cutStep(field, key)
			if matches {
				found = append(found, branch{mark: item.KeyExpr.Range(), expr: item.ValueExpr, rest: rest})
			}
		}
	case *hclsyntax.TupleConsExpr:
		for i, element := range expr.Exprs {
			rest, matches := cutStep(field, strconv.Itoa(i))
			if matches {
				found = append(found, branch{mark: element.Range(), expr: element, rest: rest})
			}
		}
	case *hclsyntax.ForExpr:
		_, rest, isElement := strings.Cut(field, "]")
		if isElement && strings.HasPrefix(field, "[") {
			found = append(found, branch{mark: expr.ValExpr.Range(), expr: expr.ValExpr, rest: strings.TrimPrefix(rest, ".")})
		}
	case *hclsyntax.ScopeTraversalExpr:
		name := localName(expr.Traversal)
		if s.locals[name] != nil && !s.followed[name] {
			s.followed[name] = true
			through(s.locals[name].Expr)
		}
	case *hclsyntax.ParenthesesExpr:
		through(expr.Expression)
	case *hclsyntax.ConditionalExpr:
		through(expr.TrueResult, expr.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "merge" {
			through(expr.Args...)
			slices.Reverse(found) // the later argument wins
		} else if len(expr.Args) > 0 {
			through(expr.Args[0])
		}
	}
	return found
}

// localName returns the name in local.name, or "" for any other reference.
func localName(steps hcl.Traversal) string {
	if len(steps) != 2 || steps.RootName() != "local" {
		return ""
	}
	attribute, _ := steps[1].(hcl.TraverseAttr)
	return attribute.Name
}

// cutStep takes a key or an index from the front of a field.
func cutStep(field, step string) (rest string, found bool) {
	rest, found = strings.CutPrefix(field, "["+step+"]")
	if !found {
		rest, found = strings.CutPrefix(field, step)
	}
	isWhole := rest == "" || rest[0] == '.' || rest[0] == '['
	return strings.TrimPrefix(rest, "."), found && step != "" && isWhole
}
