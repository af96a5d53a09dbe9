package mutate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Operation is one step of a JSON patch.
type Operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

const (
	labelsPointer     = "/spec/template/metadata/labels"
	annotationPointer = "/metadata/annotations/plumbline~1stripped"
	recordVersion     = 1
	// maxRecord leaves room within the 256 KiB that all of an object's annotations may take.
	maxRecord = 64 << 10
)

// record is the value of the annotation plumbline/stripped.
type record struct {
	Version int            `json:"version"`
	Changes []recordedItem `json:"changes"`
}

type recordedItem struct {
	From      string               `json:"from"`
	Key       string               `json:"key"`
	Operator  requirement.Operator `json:"operator"`
	Values    []string             `json:"values,omitempty"`
	MinValues int                  `json:"minValues,omitempty"`
	// Became is the rewritten condition; a removed entry has none.
	Became string `json:"became,omitempty"`
}

func patch(o, stored *model.Object, changes []Change) []Operation {
	if len(changes) == 0 && o.Annotations[model.StrippedAnnotation] == "" {
		return nil
	}
	var operations []Operation
	if emptiesLabels(o, stored, changes) {
		operations = append(operations, Operation{Op: "remove", Path: labelsPointer})
	}
	labelsGone := operations != nil
	// From the end, so that no removal moves an entry that is still to be changed.
	for _, change := range slices.Backward(changes) {
		path := pointer(change.Entry)
		switch {
		case change.Entry.IsLabel && labelsGone:
		case change.Operator == "":
			operations = append(operations, Operation{Op: "remove", Path: path})
		case change.Values == nil:
			operations = append(operations, set("replace", path+"/operator", change.Operator), Operation{Op: "remove", Path: path + "/values"})
		default:
			operations = append(operations, set("replace", path+"/operator", change.Operator), set("replace", path+"/values/0", change.Values[0]))
		}
	}
	switch value := recordOf(o, changes); {
	case value == o.Annotations[model.StrippedAnnotation]:
	case value == "":
		operations = append(operations, Operation{Op: "remove", Path: annotationPointer})
	case !hasMetadata(o):
		operations = append(operations, Operation{Op: "add", Path: "/metadata", Value: json.RawMessage("{}")})
		fallthrough
	case o.Annotations == nil:
		operations = append(operations, set("add", "/metadata/annotations", map[string]string{model.StrippedAnnotation: value}))
	default:
		operations = append(operations, set("add", annotationPointer, value))
	}
	return operations
}

func hasMetadata(o *model.Object) bool {
	var object struct {
		Metadata *struct{} `json:"metadata"`
	}
	return o.Name != "" || json.Unmarshal(o.JSON, &object) == nil && object.Metadata != nil
}

// emptiesLabels reports whether the whole map should go: Karpenter hashes an empty one differently from none, and would
// replace the nodes.
func emptiesLabels(o, stored *model.Object, changes []Change) bool {
	if o.Pool == nil || stored != nil && stored.Pool != nil && stored.Pool.TemplateLabels != nil && len(stored.Pool.TemplateLabels) == 0 {
		return false
	}
	removed := len(slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !c.Entry.IsLabel }))
	return removed > 0 && removed == len(o.Pool.TemplateLabels)
}

func set[T string | map[string]string | requirement.Operator](op, path string, value T) Operation {
	data, _ := json.Marshal(value) // strings only
	return Operation{Op: op, Path: path, Value: data}
}

func pointer(entry requirement.Entry) string {
	if entry.IsLabel {
		return labelsPointer + "/" + escape(entry.Key)
	}
	return "/" + strings.NewReplacer(".", "/", "[", "/", "]", "").Replace(entry.Field)
}

func escape(key string) string { return strings.NewReplacer("~", "~0", "/", "~1").Replace(key) }

// recordOf keeps the earlier record of the entries that this write does not have. It holds no time or position, so the
// same manifest always gives the same annotation. It is empty if nothing is left to record.
func recordOf(o *model.Object, changes []Change) string {
	var r record
	earlier := o.Annotations[model.StrippedAnnotation]
	if err := json.Unmarshal([]byte(earlier), &r); len(changes) == 0 && (err != nil || r.Version != recordVersion) {
		return earlier
	}
	r.Changes = slices.DeleteFunc(r.Changes, func(old recordedItem) bool {
		return slices.ContainsFunc(o.Entries, func(e requirement.Entry) bool {
			return e.Key == old.Key && e.Operator == old.Operator && e.IsLabel == (old.From == "labels")
		})
	})
	for _, change := range changes {
		e := change.Entry
		item := recordedItem{From: "requirements", Key: e.Key, Operator: e.Operator, Values: e.Values, MinValues: e.MinValues}
		if e.IsLabel {
			item.From = "labels"
		}
		if change.Operator != "" {
			item.Became = requirement.Entry{Operator: change.Operator, Values: change.Values}.Condition()
		}
		r.Changes = append(r.Changes, item)
	}
	if r.Version = recordVersion; len(r.Changes) == 0 {
		return ""
	}
	slices.SortStableFunc(r.Changes, func(a, b recordedItem) int { return strings.Compare(a.Key, b.Key) })
	data, _ := json.Marshal(r) // strings and numbers only
	return string(data)
}
