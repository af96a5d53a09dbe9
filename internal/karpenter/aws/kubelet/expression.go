package kubelet

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// ExpressionGate is the provider's feature gate without which the controller refuses an Expression.
const ExpressionGate = "NodeClassCEL"

// Expression is a value that the controller reads as CEL.
type Expression struct{ Field, Value string }

var plainAmount = regexp.MustCompile(`^[\d.]+ ?[A-Za-z%]*$`)

// IsAccident reports whether the value was meant as a number or a quantity, such as "110" for maxPods or 1GB for memory.
func (e Expression) IsAccident() bool { return plainAmount.MatchString(e.Value) }

// Variables are what an Expression can read.
var Variables = []string{"vcpus", "memory_mib", "default_enis", "ips_per_eni", "max_pods", "instance_type"}

var (
	stringLiteral = regexp.MustCompile(`[rb]?("[^"]*"|'[^']*')`)
	// bareName matches a name that is neither a member nor a function.
	bareName = regexp.MustCompile(`(?:^|[^\w.])([A-Za-z_]\w*)\s*(?:$|[^\w\s(])`)
	// macro matches the calls that declare a variable of their own.
	macro    = regexp.MustCompile(`\.(all|exists|exists_one|map|filter)\(`)
	keywords = []string{"true", "false", "null", "in"}
)

// UnknownVariable returns a name that the expression reads and that is not among the Variables, or "".
func (e Expression) UnknownVariable() string {
	code := stringLiteral.ReplaceAllString(e.Value, "0")
	if macro.MatchString(code) {
		return ""
	}
	for _, match := range bareName.FindAllStringSubmatch(code, -1) {
		if !slices.Contains(Variables, match[1]) && !slices.Contains(keywords, match[1]) {
			return match[1]
		}
	}
	return ""
}

// Expressions lists the values that are read as CEL: a maxPods in quotes, and a reservation that is not a quantity.
func Expressions(class *model.Object) []Expression {
	c := newChecker(class)
	var found []Expression
	if c.isText("maxPods") {
		value, _ := read[string](c, "maxPods", "a string")
		found = append(found, Expression{Field: path("maxPods"), Value: value})
	}
	for _, name := range []string{"kubeReserved", "systemReserved"} {
		reserved := c.stringMap(name)
		for _, key := range slices.Sorted(maps.Keys(reserved)) {
			_, err := resource.ParseQuantity(reserved[key])
			if err != nil {
				found = append(found, Expression{Field: entryPath(name, key), Value: reserved[key]})
			}
		}
	}
	return slices.DeleteFunc(found, func(e Expression) bool { return class.IsPlaceholder(e.Value) })
}
