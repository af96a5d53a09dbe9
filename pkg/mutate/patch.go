package mutate

import (
	"encoding/json"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/field"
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
	requirementsPointer = "/spec/template/spec/requirements"
	labelsPointer       = "/spec/template/metadata/labels"
	annotationPointer   = "/metadata/annotations/plumbline~1stripped"
)

func patch(o, stored *model.Object, changes []Change) []Operation {
	if len(changes) == 0 && o.Annotations[model.StrippedAnnotation] == "" {
		return nil
	}
	return append(entryOperations(o, stored, changes), annotationOperations(o, recordOf(o, changes))...)
}

func entryOperations(o, stored *model.Object, changes []Change) []Operation {
	var operations []Operation
	labelsGone := emptiesLabels(o, stored, changes)
	if labelsGone {
		operations = append(operations, remove(labelsPointer))
	}
	// From the end, so that no removal moves an entry that is still to be changed.
	for _, change := range slices.Backward(changes) {
		path := pointer(change.Entry)
		switch {
		case change.Entry.IsLabel && labelsGone:
		case change.writesStandIn() && !change.Entry.IsLabel:
			operations = append(operations, set("replace", path, written(change.StandIn)))
		case change.Operator == "":
			operations = append(operations, remove(path))
		case change.Values == nil:
			operations = append(operations, set("replace", path+"/operator", change.Operator), remove(path+"/values"))
		default:
			operations = append(operations, set("replace", path+"/operator", change.Operator), set("replace", path+"/values/0", change.Values[0]))
		}
	}
	return append(operations, labelStandIns(o, changes)...)
}

func (c Change) writesStandIn() bool { return c.StandIn != nil && !c.sharesStandIn }

// labelStandIns adds the stand-ins of template labels to the requirements.
func labelStandIns(o *model.Object, changes []Change) []Operation {
	var operations []Operation
	for _, change := range changes {
		if change.Entry.IsLabel && change.writesStandIn() {
			operations = append(operations, set("add", requirementsPointer+"/-", written(change.StandIn)))
		}
	}
	if operations != nil && requirementCount(o) == 0 { // the list may be missing
		return append([]Operation{set("add", requirementsPointer, []writtenRequirement{})}, operations...)
	}
	return operations
}

type writtenRequirement struct {
	Key      string               `json:"key"`
	Operator requirement.Operator `json:"operator"`
	Values   []string             `json:"values"`
}

func written(e *requirement.Entry) writtenRequirement {
	return writtenRequirement{Key: e.Key, Operator: e.Operator, Values: e.Values}
}

// annotationOperations sets the annotation to the record, and adds the maps above it that the object lacks.
func annotationOperations(o *model.Object, record string) []Operation {
	addMap := set("add", "/metadata/annotations", map[string]string{model.StrippedAnnotation: record})
	switch {
	case record == o.Annotations[model.StrippedAnnotation]:
		return nil
	case record == "":
		return []Operation{remove(annotationPointer)}
	case !hasMetadata(o):
		return []Operation{set("add", "/metadata", map[string]string{}), addMap}
	case o.Annotations == nil:
		return []Operation{addMap}
	default:
		return []Operation{set("add", annotationPointer, record)}
	}
}

func hasMetadata(o *model.Object) bool {
	if o.Name != "" {
		return true
	}
	var object struct {
		Metadata *struct{} `json:"metadata"`
	}
	err := json.Unmarshal(o.JSON, &object)
	return err == nil && object.Metadata != nil
}

// emptiesLabels reports whether the whole map should go: Karpenter hashes an empty one differently from none, and would
// replace the nodes.
func emptiesLabels(o, stored *model.Object, changes []Change) bool {
	if o.Pool == nil || hasEmptyLabelMap(stored) {
		return false
	}
	removed := 0
	for _, change := range changes {
		if change.Entry.IsLabel {
			removed++
		}
	}
	return removed > 0 && removed == len(o.Pool.TemplateLabels)
}

func hasEmptyLabelMap(o *model.Object) bool {
	return o != nil && o.Pool != nil && o.Pool.TemplateLabels != nil && len(o.Pool.TemplateLabels) == 0
}

func remove(path string) Operation { return Operation{Op: "remove", Path: path} }

func set[T string | map[string]string | requirement.Operator | writtenRequirement | []writtenRequirement](op, path string, value T) Operation {
	data, _ := json.Marshal(value) // strings only
	return Operation{Op: op, Path: path, Value: data}
}

func pointer(entry requirement.Entry) string {
	if entry.IsLabel {
		return labelsPointer + field.Path{entry.Key}.Pointer()
	}
	return field.Parse(entry.Field).Pointer()
}
