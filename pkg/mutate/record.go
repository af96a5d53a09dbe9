package mutate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

const (
	recordVersion = 1
	// maxRecord leaves room within the 256 KiB that all of an object's annotations may take.
	maxRecord = 64 << 10

	fromRequirements = "requirements"
	fromLabels       = "labels"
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
	// StandIn is the key of the requirement that took the place of a removed entry.
	StandIn string `json:"standIn,omitempty"`
}

// readRecord reports false if the object has no record, or one that this version cannot read.
func readRecord(o *model.Object) ([]recordedItem, bool) {
	value, annotated := o.Annotations[model.StrippedAnnotation]
	if !annotated {
		return nil, false
	}
	var r record
	err := json.Unmarshal([]byte(value), &r)
	if err != nil || r.Version != recordVersion {
		return nil, false
	}
	return r.Changes, true
}

func itemOf(change Change) recordedItem {
	e := change.Entry
	item := recordedItem{From: fromRequirements, Key: e.Key, Operator: e.Operator, Values: e.Values, MinValues: e.MinValues}
	if e.IsLabel {
		item.From = fromLabels
	}
	if change.Operator != "" {
		item.Became = change.condition()
	}
	if change.StandIn != nil {
		item.StandIn = change.StandIn.Key
	}
	return item
}

func (item recordedItem) entry() requirement.Entry {
	return requirement.Entry{
		Key:       item.Key,
		Operator:  item.Operator,
		Values:    item.Values,
		MinValues: item.MinValues,
		IsLabel:   item.From == fromLabels,
	}
}

// isAbout reports whether the entry is the one that was changed, or takes its place.
func (item recordedItem) isAbout(e requirement.Entry) bool {
	return e.Key == item.Key && e.Operator == item.Operator && e.IsLabel == (item.From == fromLabels)
}

// isBackIn reports whether the object has what the item says is gone. Of two bounds on a key, one may have been left as it was.
func (item recordedItem) isBackIn(o *model.Object) bool {
	return slices.ContainsFunc(o.Entries, func(e requirement.Entry) bool {
		return item.isAbout(e) && (item.Became == "" || slices.Equal(e.Values, item.Values))
	})
}

// Removed returns the entries that the annotation plumbline/stripped records as removed, and that the object still lacks.
// They have no Field. Bounds that were only rewritten are left out, since their return changes nothing.
func Removed(o *model.Object) []requirement.Entry {
	var entries []requirement.Entry
	for _, item := range removals(o) {
		entries = append(entries, item.entry())
	}
	return entries
}

func removals(o *model.Object) []recordedItem {
	items, _ := readRecord(o)
	return slices.DeleteFunc(items, func(item recordedItem) bool { return item.Became != "" || item.isBackIn(o) })
}

// CheckRecord returns a finding if the annotation plumbline/stripped of a stored object is no longer true. That happens
// when the source is applied again while the webhook is down.
func CheckRecord(o *model.Object) []finding.Finding {
	items, _ := readRecord(o)
	var back []string
	for _, item := range items {
		if item.isBackIn(o) {
			back = append(back, item.entry().String())
		}
	}
	if len(back) == 0 {
		return nil
	}
	message := fmt.Sprintf("this annotation says that %s was stripped, but the %s has it again: a write did not pass through the webhook.", back[0], o.Kind)
	if len(back) > 1 {
		message += fmt.Sprintf(" The same goes for %s.", text.Count(len(back)-1, "other change"))
	}
	remedy := "If it must stay out, take it out of the source. Otherwise remove the annotation."
	return []finding.Finding{input.AnnotationInvalid.Finding(o.At("metadata.annotations["+model.StrippedAnnotation+"]"), message, remedy)}
}

// recordOf keeps the earlier record of the entries that this write does not have. It holds no time or position, so the
// same manifest always gives the same annotation. It is empty if nothing is left to record.
func recordOf(o *model.Object, changes []Change) string {
	items, readable := readRecord(o)
	if !readable && len(changes) == 0 {
		return o.Annotations[model.StrippedAnnotation]
	}
	items = slices.DeleteFunc(items, func(old recordedItem) bool { return slices.ContainsFunc(o.Entries, old.isAbout) })
	for _, change := range changes {
		items = append(items, itemOf(change))
	}
	if len(items) == 0 {
		return ""
	}
	slices.SortStableFunc(items, func(a, b recordedItem) int { return strings.Compare(a.Key, b.Key) })
	data, _ := json.Marshal(record{Version: recordVersion, Changes: items}) // strings and numbers only
	return string(data)
}
