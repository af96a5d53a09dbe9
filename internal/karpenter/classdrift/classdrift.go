// Package classdrift compares two versions of a NodeClass as a provider hashes them. Each provider says which edits replace nodes.
package classdrift

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Effect is what a change does to the class's nodes. A greater one is graver.
type Effect int

// The effects.
const (
	// Keeps means that no node is replaced.
	Keeps Effect = iota
	// Unknown means that the field may not have changed at all, as with a placeholder, or is one that we do not know.
	Unknown
	// MayReplace means that the cloud's answer to a selector decides.
	MayReplace
	// Replaces means that every node is replaced.
	Replaces
)

// Change is an edited field.
type Change struct {
	// Field is a child of the spec, such as spec.tags.
	Field string
	// Keys are those that differ, where the field is an object.
	Keys []string
	// From and To are set where one word says each side. They never are for userData, which may hold secrets.
	From, To string
	Effect   Effect
	// Nodes names those that are replaced where the Effect is MayReplace: "nodes in a subnet that is no longer selected".
	Nodes string
}

// Object is a JSON object whose fields differ by release.
type Object = map[string]any

// Edit is a class's spec before and after, each in the form in which the provider hashes it.
type Edit struct {
	Stored, Edited *model.Object
	Before, After  Object
	Release        release.ID
}

// NewEdit returns the edit between two versions of a class, under a release.
func NewEdit(stored, edited *model.Object, id release.ID) *Edit {
	id.Provider = edited.Provider
	return &Edit{Stored: stored, Edited: edited, Before: SpecOf(stored), After: SpecOf(edited), Release: id}
}

// Judged lists the fields that differ, gravest first, as a provider's function judges them.
func (e *Edit) Judged(judge func(*Edit) []Change) []Change {
	if e.Before == nil || e.After == nil {
		return []Change{{Field: "spec", Effect: Unknown}}
	}
	changes := judge(e)
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Effect, a.Effect) })
	return changes
}

// SpecOf decodes a class's spec.
func SpecOf(o *model.Object) Object {
	var wire struct {
		Spec Object `json:"spec"`
	}
	if json.Unmarshal(o.JSON, &wire) != nil {
		return nil
	}
	dropNulls(wire.Spec)
	return wire.Spec
}

// Changes judges each field that differs.
func (e *Edit) Changes(judge func(field string) Change) []Change {
	var changes []Change
	for _, field := range e.DifferingKeys(e.Before, e.After) {
		change := judge(field)
		if e.compare(e.Before[field], e.After[field]) == undecided && change.Effect != Keeps {
			change = Change{Effect: Unknown}
		}
		change.Field = "spec." + field
		before, _ := e.Before[field].(Object)
		after, _ := e.After[field].(Object)
		change.Keys = e.DifferingKeys(before, after)
		if from, to := word(e.Before[field]), word(e.After[field]); field != "userData" && from != "" && to != "" && from != to {
			change.From, change.To = from, to
		}
		changes = append(changes, change)
	}
	return changes
}

// word returns a plain value, or that of a list's only term if it has one key, such as an image's alias. Otherwise it returns "".
func word(value any) string {
	switch typed := value.(type) {
	case string:
		return typed
	case []any:
		if len(typed) != 1 {
			return ""
		}
		if term, _ := typed[0].(Object); len(term) == 1 {
			only, _ := slices.Collect(maps.Values(term))[0].(string)
			return only
		}
	}
	return ""
}

// DifferingKeys lists the keys whose values differ.
func (e *Edit) DifferingKeys(before, after Object) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return e.compare(before[key], after[key]) == same })
}

// Hashed judges a field by the list of those that the provider hashes.
func Hashed(field string, known []string) Change {
	if slices.Contains(known, field) {
		return Change{Effect: Replaces}
	}
	return Change{Effect: Unknown}
}
