package release

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// checkItem applies a recognised CEL rule to one requirement or budget.
func (w *walker) checkItem(check string, item map[string]any) {
	written, _ := item["operator"].(string)
	operator := requirement.Operator(written)
	values, isList := item["values"].([]any)
	if !isList && item["values"] != nil {
		return // already reported as the wrong type
	}
	switch check {
	case checkInHasValues, checkNotInHasValues:
		if len(values) == 0 && strings.HasPrefix(check, strings.ToLower(written)+"-") {
			w.report(Violation{Code: Invalid, Problem: written + " needs at least one value", Fix: "List the values, or remove the entry."})
		}
	case checkExclusiveBounds, checkInclusiveBounds:
		if operator == requirement.Gt || operator == requirement.Lt || operator.IsBound() && check == checkInclusiveBounds {
			w.checkBound(written, values)
		}
	case checkMinValues:
		if least, set := item["minValues"].(float64); set && operator == requirement.In && len(values) > 0 && float64(len(values)) < least {
			w.report(Violation{Code: Invalid, Field: ".minValues", Problem: fmt.Sprintf("minValues is %g but the entry lists %s", least, text.Count(len(values), "value")), Fix: "List more values, or lower minValues."})
		}
	case checkScheduleDuration:
		if (item["schedule"] == nil) != (item["duration"] == nil) {
			w.report(Violation{Code: Invalid, Problem: "a budget needs both schedule and duration, or neither", Fix: "Add the one that is missing."})
		}
	}
}

func (w *walker) checkBound(operator string, values []any) {
	v := Violation{Code: Invalid, Problem: operator + " needs exactly one value, a whole number of 0 or more", Fix: `Write it without a unit, such as ["4"].`}
	if len(values) == 1 {
		value, isText := values[0].(string)
		if n, err := strconv.ParseInt(value, 10, 64); !isText || err == nil && n >= 0 {
			return
		}
		v.Value, v.Problem = value, v.Problem+", not "+text.Quote(value)
	}
	w.report(v)
}

// checkObject applies a recognised CEL rule to a spec.
func (w *walker) checkObject(check string, spec map[string]any) {
	static := spec["replicas"] != nil
	switch check {
	case checkStaticLimits:
		limits, _ := spec["limits"].(map[string]any)
		for name, limit := range limits {
			if static && name != "nodes" && limit != nil {
				w.report(Violation{Code: Invalid, Field: ".limits[" + name + "]", Problem: "a pool with replicas may only limit nodes", Fix: "Remove this limit."})
			}
		}
	case checkStaticWeight:
		if static && spec["weight"] != nil {
			w.report(Violation{Code: Invalid, Field: ".weight", Problem: "a pool with replicas may not have a weight", Fix: "Remove the weight."})
		}
	case checkOnePrice:
		if spec["price"] != nil && spec["priceAdjustment"] != nil {
			w.report(Violation{Code: Invalid, Field: ".priceAdjustment", Problem: "price and priceAdjustment exclude each other", Fix: "Keep one of them."})
		}
	}
}

var metadataNode = func() *node {
	str, other := &node{Type: typeString}, &node{KeepsUnknown: true}
	stringMap := &node{Type: typeObject, element: str}
	n := &node{Type: typeObject, fields: map[string]*node{"name": str, "generateName": str, "namespace": str, "labels": stringMap, "annotations": stringMap}}
	for name := range strings.FieldsSeq("selfLink uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds ownerReferences finalizers managedFields") {
		n.fields[name] = other
	}
	return n
}()

// metadata applies the checks that the API server makes on every kind.
func (w *walker) metadata(value any) {
	if value != nil {
		w.descend(step{name: "metadata"}, metadataNode, value)
	}
	meta, _ := value.(map[string]any)
	name, isText := meta["name"].(string)
	switch {
	case name == "" && (isText || meta["name"] == nil) && meta["generateName"] == nil:
		w.report(Violation{Code: MissingField, Field: "metadata.name", Value: "name", Problem: "the object has no name", Fix: "Add one."})
	case name != "" && len(validation.IsDNS1123Subdomain(name)) > 0:
		w.report(Violation{Code: WrongFormat, Field: "metadata.name", Value: name, Problem: text.Quote(name) + " is not a valid name", Fix: "Use lower-case letters, digits, '-' and '.', and start and end with a letter or digit."})
	}
	for _, field := range []string{"labels", "annotations"} {
		entries, _ := meta[field].(map[string]any)
		for key, value := range entries {
			written, _ := value.(string)
			problems := validation.IsQualifiedName(strings.ToLower(key))
			if field == "labels" {
				problems = slices.Concat(validation.IsQualifiedName(key), validation.IsValidLabelValue(written))
			}
			if len(problems) > 0 {
				w.report(Violation{
					Code: WrongFormat, Field: "metadata." + field + "[" + key + "]", Value: key + "=" + written,
					Problem: "this is not a valid " + strings.TrimSuffix(field, "s"), Fix: "Use at most 63 letters, digits, '-', '_' and '.', after an optional domain and '/' in the key.",
				})
			}
		}
	}
}
