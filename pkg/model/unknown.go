package model

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var wholePlaceholder = regexp.MustCompile(`^\$(\{[^{}]*\}|\([^()]*\))$`)

// gap is a field of a manifest that is unknown as a whole. Even its type is: it may stand for a map or a list.
type gap struct {
	path field.Path
	// value is its placeholder.
	value string
	// opensParent is true where its key is unknown too, so that the map may have any further keys.
	opensParent bool
}

func gapsIn(data []byte) []gap {
	var root any
	if !bytes.Contains(data, []byte(`"$`)) || json.Unmarshal(data, &root) != nil {
		return nil
	}
	var gaps []gap
	field.Walk(root, nil, func(at field.Path, value any) {
		if written, isText := value.(string); isText && len(at) > 0 && wholePlaceholder.MatchString(written) {
			gaps = append(gaps, gap{path: at, value: written, opensParent: wholePlaceholder.MatchString(at[len(at)-1])})
		}
	})
	return gaps
}

// Knows reports whether the field's value can be seen: no placeholder stands for it, or for something that holds it.
func (o *Object) Knows(at field.Path) bool {
	return !slices.ContainsFunc(o.gaps, func(g gap) bool { return at.Within(g.path) })
}

// MayHave reports whether a field that the object lacks may yet be there, once its placeholders are filled in.
func (o *Object) MayHave(at field.Path) bool { return o.standsFor(at) != "" }

// standsFor returns the placeholder that may hold a field, or "".
func (o *Object) standsFor(at field.Path) string {
	for _, g := range o.gaps {
		if at.Within(g.path) || g.opensParent && len(at) >= len(g.path) && at.Within(g.path.Parent()) && !o.writes(at[:len(g.path)]) {
			return g.value
		}
	}
	return ""
}

func (o *Object) writes(at field.Path) (isWritten bool) {
	var root any
	_ = json.Unmarshal(o.JSON, &root) // it has been decoded before
	field.Walk(root, nil, func(path field.Path, _ any) { isWritten = isWritten || path.Is(at) })
	return isWritten
}

// markGaps has the views say "not known" where a map or a list is, since an empty one would be taken at its word.
func (o *Object) markGaps() {
	if len(o.gaps) == 0 {
		return
	}
	fill := func(value *string, at field.Path) {
		if *value == "" {
			*value = o.standsFor(at)
		}
	}
	fill(&o.Name, field.Path{"metadata", "name"})
	o.Unresolved = o.Unresolved || slices.ContainsFunc(o.gaps, func(g gap) bool { return g.opensParent })
	if o.Class != nil {
		o.markGapsInVolumes(fill)
		return
	}
	o.markGapsInEntries(fill)
	if o.Node == nil {
		return
	}
	ref := field.Parse(o.NodeField("nodeClassRef"))
	fill(&o.Node.ClassRef.Group, ref.Child("group"))
	fill(&o.Node.ClassRef.Kind, ref.Child("kind"))
	fill(&o.Node.ClassRef.Name, ref.Child("name"))
	for name, taints := range map[string]*[]Taint{"taints": &o.Node.Taints, "startupTaints": &o.Node.StartupTaints} {
		list := field.Parse(o.NodeField(name))
		if len(*taints) == 0 && !o.Knows(list) {
			*taints = make([]Taint, 1)
		}
		for i := range *taints {
			fill(&(*taints)[i].Key, list.Index(i).Child("key"))
			fill(&(*taints)[i].Value, list.Index(i).Child("value"))
			fill(&(*taints)[i].Effect, list.Index(i).Child("effect"))
		}
	}
	if o.Pool != nil {
		o.markGapsInBudgets(fill)
	}
}

func (o *Object) markGapsInEntries(fill func(*string, field.Path)) {
	for i := range o.Entries {
		entry := &o.Entries[i]
		if at := field.Parse(entry.Field); !entry.IsLabel {
			fill(&entry.Key, at.Child("key"))
			fill((*string)(&entry.Operator), at.Child("operator"))
			takesValues := entry.Operator != requirement.Exists && entry.Operator != requirement.DoesNotExist
			if unknown := o.standsFor(at.Child("values")); entry.Values == nil && takesValues && unknown != "" {
				entry.Values = []string{unknown}
			}
			if o.IsPlaceholder(entry.Key) {
				entry.MinValues = 0 // the values of an unknown key cannot be counted
			}
			entry.Unresolved = o.IsPlaceholder(string(entry.Operator))
		}
	}
	requirements := o.NodeField("requirements")
	if unknown := o.standsFor(field.Parse(requirements)); unknown != "" {
		o.Entries = append(o.Entries, requirement.Entry{Key: unknown, Operator: requirement.Operator(unknown), Field: requirements})
	}
	const labels = "spec.template.metadata.labels"
	if unknown := o.standsFor(field.Parse(labels)); o.Pool != nil && unknown != "" {
		o.Pool.TemplateLabels = map[string]string{unknown: unknown}
		o.Entries = append(o.Entries, LabelEntries(labels, o.Pool.TemplateLabels)...)
	}
}

func (o *Object) markGapsInVolumes(fill func(*string, field.Path)) {
	storage := &o.Class.Storage
	for i := range storage.Volumes {
		volume, at := &storage.Volumes[i], field.Path{"spec", "blockDeviceMappings"}.Index(i)
		fill(&volume.Device, at.Child("deviceName"))
		fill((*string)(&volume.EBS.Size), at.Child("ebs", "volumeSize"))
		storage.Hidden = storage.Hidden || o.IsPlaceholder(volume.Device)
	}
}

func (o *Object) markGapsInBudgets(fill func(*string, field.Path)) {
	list := field.Parse("spec.disruption.budgets")
	if o.Pool.Budgets == nil && !o.Knows(list) {
		o.Pool.Budgets = make([]Budget, 1)
	}
	for i := range o.Pool.Budgets {
		budget := &o.Pool.Budgets[i]
		fill(&budget.Nodes, list.Index(i).Child("nodes"))
		fill(&budget.Schedule, list.Index(i).Child("schedule"))
		fill(&budget.Duration, list.Index(i).Child("duration"))
		if reasons := list.Index(i).Child("reasons"); !o.Knows(reasons) {
			budget.Reasons = []string{o.standsFor(reasons)}
		}
	}
}

// known drops the violations that rest on what a manifest leaves open: a value that cannot be worked out, or a field that
// a patch need not have.
func (o *Object) known(found []release.Violation) []release.Violation {
	return slices.DeleteFunc(found, func(v release.Violation) bool {
		awaitsValue := o.IsPlaceholder(v.Value) || v.Code == release.NotServed && o.IsPlaceholder(o.APIVersion)
		countsValues := o.Unresolved && v.Code == release.Invalid && strings.HasSuffix(v.Field, "minValues")
		return awaitsValue || countsValues || o.suitsPatch(v) || slices.ContainsFunc(o.gaps, func(g gap) bool { return o.explains(g, v) })
	})
}

func (o *Object) suitsPatch(v release.Violation) bool {
	if o.Source == nil || !o.Source.IsPartial {
		return false
	}
	isDirective := v.Code == release.UnknownField && strings.HasPrefix(v.Value, "$")
	// Kustomize reads no apiVersion from a patch that has a target.
	return v.Code == release.MissingField || isDirective || v.Code == release.NotServed && o.Source.IsPatch
}

func (o *Object) explains(g gap, v release.Violation) bool {
	at := field.Parse(v.Field)
	switch {
	case at.Within(g.path):
		return true
	case o.Source == nil || !o.Source.IsRendered:
		return false
	case v.Code == release.MissingField:
		// Where one of several fields is required, the violation is on their map. An alias among the terms implies amiFamily.
		terms := field.Path{"spec", "amiSelectorTerms"}
		mayHideAlias := g.path.Within(terms) && (g.opensParent || len(g.path) <= len(terms)+1)
		isInOpenMap := g.opensParent && (at.Is(g.path.Parent().Child(v.Value)) || at.Is(g.path.Parent()))
		return isInOpenMap || o.MayHave(at) || mayHideAlias && v.Field == "spec.amiFamily"
	}
	// A rule on several fields is reported on the map or the list that holds them.
	return v.Code == release.Invalid && v.Value == "" && g.path.Within(at)
}
