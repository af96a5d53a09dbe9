package release

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	fastjson "github.com/goccy/go-json"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

const (
	typeObject      = "object"
	typeArray       = "array"
	typeString      = "string"
	typeInteger     = "integer"
	typeIntOrString = "int-or-string"
)

// Code says what kind of fault a Violation is.
type Code string

// The kinds of Violation. All but UnknownField make the API server refuse the object; that one is pruned.
const (
	NotServed      Code = "not-served"
	UnknownField   Code = "unknown-field"
	DuplicateField Code = "duplicate-field"
	MissingField   Code = "missing-field"
	WrongType      Code = "wrong-type"
	NotInEnum      Code = "not-in-enum"
	WrongFormat    Code = "wrong-format"
	RestrictedKey  Code = "restricted-key"
	Invalid        Code = "invalid"
)

// Violation is one way in which an object does not fit a schema.
type Violation struct {
	Code  Code
	Field string
	// Value is the offending value, key or field name.
	Value string
	// Problem says what is wrong, as a clause that can start a sentence. Fix is a sentence, or empty.
	Problem, Fix string
	// Choices are the valid values or field names, where there is a list of them.
	Choices []string
}

// Validate judges an object's JSON as the API server judges a create. A NodeClass is only checked for unknown fields.
func (s *Schema) Validate(data []byte) []Violation {
	var object map[string]any
	if err := fastjson.Unmarshal(data, &object); err != nil {
		return []Violation{{Code: Invalid, Problem: "it is not a JSON object"}}
	}
	apiVersion, _ := object["apiVersion"].(string)
	name, _ := object["kind"].(string)
	kind := s.Kind(provider.Domain(apiVersion), name)
	switch {
	case kind == nil:
		return []Violation{{Code: NotServed, Field: "kind", Value: name, Problem: fmt.Sprintf("there is no kind %s in %s", text.Quote(name), text.Quote(apiVersion))}}
	case !kind.Serves(apiVersion):
		return []Violation{{Code: NotServed, Field: "apiVersion", Value: apiVersion, Problem: text.Quote(apiVersion) + " is not served", Choices: kind.Versions()}}
	}
	var w walker
	if kind.Group == karpenterGroup {
		w.metadata(object["metadata"])
	}
	w.value(kind.root(apiVersion), object)
	slices.SortStableFunc(w.found, func(a, b Violation) int { return compareFields(a.Field, b.Field) })
	return w.found
}

// compareFields puts [2] before [10].
func compareFields(a, b string) int {
	pad := func(field string) string {
		return listIndex.ReplaceAllStringFunc(field, func(index string) string { return fmt.Sprintf("%9s", index) })
	}
	return cmp.Compare(pad(a), pad(b))
}

// walker keeps its path as parts, since most objects have no violation to name it in.
type walker struct {
	path  []step
	found []Violation
}

type step struct {
	name    string
	index   int
	bracket bool
}

func (w *walker) report(v Violation) {
	field := ""
	for _, s := range w.path {
		switch {
		case !s.bracket:
			field = childField(field, s.name)
		case s.index < 0:
			field += "[" + s.name + "]"
		default:
			field += "[" + strconv.Itoa(s.index) + "]"
		}
	}
	v.Field = strings.TrimPrefix(field+v.Field, ".")
	w.found = append(w.found, v)
}

func (w *walker) descend(s step, n *node, value any) {
	w.path = append(w.path, s)
	w.value(n, value)
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) value(n *node, value any) {
	if !hasType(value, n.Type) {
		w.report(wrongType(value, n.Type))
		return
	}
	switch value := value.(type) {
	case map[string]any:
		w.object(n, value)
	case []any:
		w.list(n, value)
	case string:
		w.text(n, value)
	case float64:
		written := strconv.FormatFloat(value, 'f', -1, 64)
		if n.Minimum != nil && value < *n.Minimum {
			w.report(Violation{Code: Invalid, Value: written, Problem: fmt.Sprintf("%s is below the minimum of %g", written, *n.Minimum), Fix: "Raise it, or leave the field out."})
		}
		if n.Maximum != nil && value > *n.Maximum {
			w.report(Violation{Code: Invalid, Value: written, Problem: fmt.Sprintf("%s is above the maximum of %g", written, *n.Maximum), Fix: "Lower it."})
		}
	}
}

func hasType(value any, want string) bool {
	switch value := value.(type) {
	case map[string]any:
		return want == "" || want == typeObject
	case []any:
		return want == "" || want == typeArray
	case string:
		return want == "" || want == typeString || want == typeIntOrString
	case bool:
		return want == "" || want == "boolean"
	case float64:
		whole := value == math.Trunc(value) && math.Abs(value) <= math.MaxInt64
		return want == "" || want == "number" || whole && (want == typeInteger || want == typeIntOrString)
	}
	return want == ""
}

func wrongType(value any, want string) Violation {
	wanted := map[string]string{
		typeObject: "a map", typeArray: "a list", typeString: "a string", typeInteger: "a whole number",
		typeIntOrString: "a whole number or a string", "boolean": "true or false", "number": "a number",
	}[want]
	v := Violation{Code: WrongType, Fix: "Write " + wanted + "."}
	got := "an empty value"
	switch value := value.(type) {
	case map[string]any:
		got = "a map"
	case []any:
		got = "a list"
	case string:
		v.Value, got = value, "the string "+text.Quote(value)
		if _, err := strconv.Atoi(value); err == nil && want == typeInteger {
			v.Fix = "Remove the quotes."
		}
	case bool:
		v.Value, got = strconv.FormatBool(value), "the boolean "+strconv.FormatBool(value)
	case float64:
		v.Value = strconv.FormatFloat(value, 'f', -1, 64)
		got = "the number " + text.Cut(v.Value, 30)
	}
	if v.Value != "" && (want == typeString || want == typeIntOrString) {
		v.Fix = "Quote it."
	}
	v.Problem = "this is read as " + got + " where " + wanted + " is needed"
	return v
}

func (w *walker) object(n *node, object map[string]any) {
	size := 0
	for name, value := range object {
		field, isElement := n.fields[name], false
		if field == nil {
			field, isElement = n.element, true
		}
		switch {
		case field == nil && !n.KeepsUnknown:
			w.report(Violation{Code: UnknownField, Field: "." + name, Value: name, Problem: "there is no field " + text.Quote(name) + " here", Choices: slices.Sorted(maps.Keys(n.fields))})
		case field == nil || value == nil: // the API server drops a null
		case isElement:
			size++
			if !n.allowsKey(name) {
				w.report(restricted("["+name+"]", name))
			}
			w.descend(step{name: name, index: -1, bracket: true}, field, value)
		default:
			w.descend(step{name: name}, field, value)
		}
	}
	for _, name := range n.Required {
		if object[name] == nil {
			w.report(Violation{Code: MissingField, Field: "." + name, Value: name, Problem: name + " is required", Fix: "Add it."})
		}
	}
	w.size(n, size, "key")
	for _, check := range n.Checks {
		w.checkObject(check, object)
	}
}

func restricted(field, key string) Violation {
	return Violation{Code: RestrictedKey, Field: field, Value: key, Problem: text.Quote(key) + " is not allowed here"}
}

func (w *walker) list(n *node, list []any) {
	w.size(n, len(list), "item")
	seen := map[string]bool{}
	for i, item := range list {
		if n.element != nil {
			w.descend(step{index: i, bracket: true}, n.element, item)
		}
		if value, isText := item.(string); isText && n.Unique {
			if seen[value] {
				w.report(Violation{Code: Invalid, Field: fmt.Sprintf("[%d]", i), Value: value, Problem: text.Quote(value) + " is listed twice", Fix: "Remove one."})
			}
			seen[value] = true
		}
		if entry, isObject := item.(map[string]any); isObject {
			w.path = append(w.path, step{index: i, bracket: true})
			for _, check := range n.Checks {
				w.checkItem(check, entry)
			}
			w.path = w.path[:len(w.path)-1]
		}
	}
}

func (w *walker) size(n *node, size int, unit string) {
	switch {
	case n.MaxSize != nil && int64(size) > *n.MaxSize:
		w.report(Violation{Code: Invalid, Problem: fmt.Sprintf("it has %s and at most %d are allowed", text.Count(size, unit), *n.MaxSize), Fix: "Shorten it."})
	case int64(size) < n.MinSize && size == 0:
		w.report(Violation{Code: Invalid, Problem: "it may not be empty", Fix: "Fill it in."})
	case int64(size) < n.MinSize:
		w.report(Violation{Code: Invalid, Problem: fmt.Sprintf("it has %s and needs %d", text.Count(size, unit), n.MinSize), Fix: "Add more."})
	}
}

func (w *walker) text(n *node, value string) {
	wrongDate := false
	if n.Format == "date-time" {
		_, err := time.Parse(time.RFC3339, strings.ToUpper(value))
		wrongDate = err != nil
	}
	switch {
	case len(n.Enum) > 0 && !slices.Contains(n.Enum, value):
		w.report(Violation{Code: NotInEnum, Value: value, Problem: text.Quote(value) + " is not one of " + strings.Join(n.Enum, ", "), Choices: n.Enum})
	case wrongDate || n.Pattern != "" && !n.matches(value):
		w.report(Violation{Code: WrongFormat, Value: value, Problem: text.Quote(value) + " does not have the required form"})
	case !n.allowsKey(value):
		w.report(restricted("", value))
	default:
		w.size(n, utf8.RuneCountInString(value), "character")
	}
}
