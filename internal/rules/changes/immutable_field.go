package changes

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var immutableField = &rule.Rule{
	Name: "immutable-field", Severity: finding.Error, Harm: finding.NoLaunch, Kinds: rule.PoolsAndClasses,
	Summary:   "An edit adds or removes a pool's replicas, or changes a field that a class's CRD fixes, as role is before 1.7. A change to the group or kind of its nodeClassRef gets a warning.",
	Karpenter: "Its CRD refuses the edit, although the object would be valid as a new one. The CRDs of 1.0 let the nodeClassRef change.",
	Example:   example.Changing("limits: {nodes: 4}", "replicas: 4", "limits: {nodes: 8}", example.Pool("limits: {nodes: 4}")),
	Stage:     rule.Edit,
	Run: func(p *rule.Pass) {
		if p.Stored == nil || p.Stored.Unresolved || p.Object.Unresolved {
			return
		}
		if p.Object.Class != nil {
			checkFixedFields(p)
			return
		}
		checkStaysStaticOrDynamic(p)
		checkKeepsClassKind(p)
	},
}

const replacePool = "Add a pool of another name, and delete this one when its pods have moved."

func checkStaysStaticOrDynamic(p *rule.Pass) {
	const field = "spec.replicas"
	wasStatic := p.Stored.Pool.Replicas != nil
	isStatic := p.Object.Pool.Replicas != nil
	if wasStatic == isStatic || !p.Schema.Kind(model.Group, model.NodePool).FixesPresence(p.Object.APIVersion, field) {
		return
	}
	// kubectl apply keeps a field that it did not set, so a file may leave the cluster's replicas out.
	if wasStatic && !p.Stored.FromManifest() {
		return
	}
	p.Report(rule.Fault{
		Severity: finding.Error, Field: field,
		Cause:       "replicas can be neither added to a pool that exists nor removed from it",
		Consequence: rule.Refusal("the API server refuses this edit"),
		Remedy:      replacePool,
	})
}

// checkKeepsClassKind only warns, since the CRD may be older than the release.
func checkKeepsClassKind(p *rule.Pass) {
	before := p.Stored.Node.ClassRef
	after := p.Object.Node.ClassRef
	isUnresolved := p.Stored.IsPlaceholder(before.Group+before.Kind) || p.Object.IsPlaceholder(after.Group+after.Kind)
	mayChange := !p.Release.Has(release.FixesClassKind)
	if before.GroupKind() == after.GroupKind() || p.Stored.APIVersion != p.Object.APIVersion || isUnresolved || mayChange {
		return
	}
	p.Report(rule.Fault{
		Severity: finding.Warning, Field: p.Object.NodeField("nodeClassRef"),
		Cause:       "the group and kind of a pool's NodeClass cannot change",
		Consequence: rule.Refusal("the API server refuses this edit"),
		Remedy:      replacePool,
	})
}

func checkFixedFields(p *rule.Pass) {
	kind := p.Schema.Kind(p.Object.Group(), p.Object.Kind)
	edit := classdrift.NewEdit(p.Stored, p.Object, p.Release.ID)
	for _, change := range edit.Changes(func(string) classdrift.Change { return classdrift.Change{Effect: classdrift.Replaces} }) {
		name := rule.Short(change.Field)
		isEdited := edit.Before[name] != nil && edit.After[name] != nil
		isAdded := edit.Before[name] == nil
		f := rule.Fault{
			Field: change.Field, Consequence: rule.Refusal("the API server refuses this edit"),
			Remedy: "Add a class of another name, and point the pools at it.",
		}
		switch {
		case change.Effect == classdrift.Unknown:
			continue
		case isEdited && kind.FixesValue(p.Object.APIVersion, change.Field):
			f.Cause = name + " cannot change in " + p.SchemaName
		case isAdded && kind.FixesPresence(p.Object.APIVersion, change.Field):
			f.Cause = name + " cannot be added to a class that exists in " + p.SchemaName
		default:
			continue
		}
		p.Report(f)
	}
}
