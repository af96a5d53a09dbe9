package release

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

// objectForms tie the fields of one object to each other.
func objectForms() []form {
	return []form{
		{name: "any-of", check: onObject(anyOf), shapes: []string{`{hasOr}`}},
		{name: "not-both", check: onObject(notBoth), shapes: []string{`!(has(self.{field}) && has(self.{other}))`}},
		{name: "one-of", check: onObject(oneOf), shapes: []string{
			`(has(self.{field}) && !has(self.{other})) || (!has(self.{field}) && has(self.{other}))`,
		}},
		{name: "needs", check: onObject(needs), shapes: []string{
			`!has(self.{field}) || (has(self.{other}) && self.{other} != "")`,
		}},
		{name: "value-needs-list", check: onObject(valueNeedsList), shapes: []string{
			`self.{field} == {value} ? self.{other}.size() != 0 : true`,
		}},
		{name: "values-clash", check: onObject(valuesClash), shapes: []string{
			`!(self.{field} == {value} && self.{other} == {otherValue})`,
			`has(self.{field}) && has(self.{other}) ? !(self.{field} == {value} && self.{other} == {otherValue}) : true`,
		}},
		{name: "value-allows-only", check: onObject(valueAllowsOnly), shapes: []string{
			`has(self.{other}) ? self.{field} != {value} || self.{other} == {otherValue} : true`,
		}},
		{name: "value-needs", check: onObject(valueNeeds), shapes: []string{`self.{field} == {value} ? has(self.{other}) : true`}},
		{name: "above", check: onObject(above), shapes: []string{
			`has(self.{field}) && has(self.{other}) ? self.{field} > self.{other} : true`,
		}},
		{name: "not-above", check: onObject(notAbove), shapes: []string{
			`has(self.{field}) && has(self.{other}) ? self.{field} <= self.{other} : true`,
		}},
		{name: "keys-also-in", check: onObject(keysAlsoIn), shapes: []string{
			`has(self.{field}) ? self.{field}.all({x}, ({x} in self.{other})) : true`,
		}},
	}
}

func anyOf(c constraint, object fields) []Violation {
	if len(object.present(c.Fields)) > 0 {
		return nil
	}
	return []Violation{{
		Code: MissingField, Value: c.Fields[0], Choices: c.Fields,
		Problem: text.Or(c.Fields) + " is required",
		Fix:     "Add one of them.",
	}}
}

func notBoth(c constraint, object fields) []Violation {
	return excludes(constraint{Field: c.Field, Fields: []string{c.Other}}, object)
}

func excludes(c constraint, object fields) []Violation {
	others := object.present(c.Fields)
	if !object.has(c.Field) || len(others) == 0 {
		return nil
	}
	return []Violation{{
		Code: Invalid, Field: "." + c.Field, Value: object.texts(slices.Concat([]string{c.Field}, others)...),
		Problem: fmt.Sprintf("%s cannot be set together with %s", c.Field, text.And(others)),
		Fix:     fmt.Sprintf("Remove either %s or %s.", c.Field, text.And(others)),
	}}
}

func oneOf(c constraint, object fields) []Violation {
	neither := anyOf(constraint{Fields: []string{c.Field, c.Other}}, object)
	return append(neither, notBoth(c, object)...)
}

func needs(c constraint, object fields) []Violation {
	if !object.has(c.Field) || (object.has(c.Other) && object[c.Other] != "") {
		return nil
	}
	return []Violation{{
		Code: MissingField, Field: "." + c.Field, Value: c.Other,
		Problem: fmt.Sprintf("%s needs %s", c.Field, c.Other),
		Fix:     fmt.Sprintf("Set %s, or remove %s.", c.Other, c.Field),
	}}
}

func valueNeedsList(c constraint, object fields) []Violation {
	list, isList := object[c.Other].([]any)
	empty := !object.has(c.Other) || (isList && len(list) == 0)
	if object.text(c.Field) != c.Value || !empty {
		return nil
	}
	return []Violation{{
		Code: MissingField, Field: "." + c.Other, Value: c.Other,
		Problem: fmt.Sprintf("%s is required when %s is %s", c.Other, c.Field, c.Value),
		Fix:     "Add at least one entry.",
	}}
}

func valuesClash(c constraint, object fields) []Violation {
	if object.text(c.Field) != c.Value || object.text(c.Other) != c.OtherValue {
		return nil
	}
	return clash(object, c.Field, c.Other)
}

func valueAllowsOnly(c constraint, object fields) []Violation {
	if object.text(c.Field) != c.Value || !object.has(c.Other) || object.text(c.Other) == c.OtherValue {
		return nil
	}
	found := clash(object, c.Field, c.Other)
	found[0].Fix = fmt.Sprintf("Remove %s, or choose another %s.", c.Other, c.Field)
	return found
}

func valueNeeds(c constraint, object fields) []Violation {
	if object.text(c.Field) != c.Value || object.has(c.Other) {
		return nil
	}
	return []Violation{{
		Code: MissingField, Field: "." + c.Other, Value: c.Other,
		Problem: fmt.Sprintf("%s is required when %s is %s", c.Other, c.Field, c.Value), Fix: "Add it.",
	}}
}

func clash(object fields, field, other string) []Violation {
	return []Violation{{
		Code: Invalid, Field: "." + other, Value: object.texts(other, field),
		Problem: fmt.Sprintf("%s cannot be %s when %s is %s", other, text.Quote(object.text(other)), field, text.Quote(object.text(field))),
		Fix:     "Change one of the two.",
	}}
}

func above(c constraint, object fields) []Violation {
	high, hasHigh := object[c.Field].(float64)
	low, hasLow := object[c.Other].(float64)
	if !hasHigh || !hasLow || high > low {
		return nil
	}
	return []Violation{{
		Code: Invalid, Field: "." + c.Field, Value: plain(high),
		Problem: fmt.Sprintf("%s is not above %s, which is %s", plain(high), c.Other, plain(low)),
		Fix:     fmt.Sprintf("Raise it, or lower %s.", c.Other),
	}}
}

func notAbove(c constraint, object fields) []Violation {
	low, hasLow := object[c.Field].(float64)
	high, hasHigh := object[c.Other].(float64)
	if !hasLow || !hasHigh || low <= high {
		return nil
	}
	return []Violation{{
		Code: Invalid, Field: "." + c.Field, Value: plain(low),
		Problem: fmt.Sprintf("%s is above %s, which is %s", plain(low), c.Other, plain(high)),
		Fix:     fmt.Sprintf("Lower it, or raise %s.", c.Other),
	}}
}

// plain writes a number without an exponent.
func plain(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func keysAlsoIn(c constraint, object fields) []Violation {
	entries, _ := object[c.Field].(map[string]any)
	others, isMap := object[c.Other].(map[string]any)
	if object.has(c.Other) && !isMap {
		return nil
	}
	otherKeys := strings.Join(slices.Sorted(maps.Keys(others)), " ")
	var found []Violation
	for key, value := range entries {
		if value != nil && others[key] == nil {
			found = append(found, Violation{
				Code: MissingField, Field: "." + c.Field + "[" + key + "]", Value: strings.TrimSpace(key + " " + otherKeys),
				Problem: fmt.Sprintf("%s has no entry for %s", c.Other, text.Quote(key)),
				Fix:     fmt.Sprintf("List it in both %s and %s, or in neither.", c.Field, c.Other),
			})
		}
	}
	return found
}
