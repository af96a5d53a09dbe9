package classes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var nodeClassKind = &rule.Rule{
	Name: "nodeclass-kind", Severity: finding.Error, Kinds: rule.PoolsAndClaims,
	Summary:   "The group or the kind in nodeClassRef is a known provider's and the other is not its partner, or the kind is no NodeClass.",
	Karpenter: "No controller takes the object for its own: there is no status, no event and no log line. Both fields are immutable.",
	Example:   example.Replacing("group: karpenter.sh", "group: karpenter.k8s.aws", strings.Replace(example.Pool(), "karpenter.k8s.aws", "karpenter.sh", 1)),
	Run: func(p *rule.Pass) {
		ref := p.Object.Node.ClassRef
		hasCRD := p.Facts.Served[ref.GroupKind()] && ref.Group != model.Group
		if hasCRD || p.Object.IsPlaceholder(ref.Group+ref.Kind) || isLeftToSchema(p) {
			return
		}
		meant := providerMeantBy(ref)
		switch {
		case meant.IsKnown():
			checkPartners(p, meant)
		case ref.Group == model.Group || !model.IsClassKind(ref.Kind):
			reportNoClassKind(p)
		}
	},
}

// isLeftToSchema reports whether the reference lacks a part that the CRD either demands or, in v1beta1, does not have.
func isLeftToSchema(p *rule.Pass) bool {
	ref := p.Object.Node.ClassRef
	if ref.Group != "" && ref.Kind != "" {
		return false
	}
	isRefused := slices.ContainsFunc(p.Faults, func(f rule.Fault) bool {
		return f.Severity == finding.Error && field.Within(f.Field, p.Object.NodeField("nodeClassRef"))
	})
	return isRefused || p.Release.Has(release.WritesClassKey) || p.Object.IsBeta()
}

// providerMeantBy goes by the group, and else by the kind.
func providerMeantBy(ref model.ClassRef) provider.ID {
	byGroup := provider.ForGroup(ref.Group)
	if byGroup.IsKnown() {
		return byGroup
	}
	for _, id := range provider.Known() {
		group, kind := id.NodeClass()
		// Any provider may call its kind plain NodeClass, so that alone says nothing.
		isDecisive := kind != rule.AnyClass || strings.HasPrefix(ref.Group, group) || text.Nearest(ref.Group, []string{group}, 2) != ""
		if kind == ref.Kind && isDecisive {
			return id
		}
	}
	return byGroup
}

func checkPartners(p *rule.Pass, meant provider.ID) {
	ref := p.Object.Node.ClassRef
	group, kind := meant.NodeClass()
	if ref.Group == group && ref.Kind == kind {
		return
	}
	f := ignoredReference(p)
	f.Cause = fmt.Sprintf("there is no kind %s in the group %s", text.Quote(ref.Kind), text.Quote(ref.Group))
	f.Remedy = fmt.Sprintf("Write group: %s and kind: %s.", group, kind)
	if ref.Group != group {
		f.Field = p.Object.NodeField("nodeClassRef.group")
	}
	p.Report(f)
}

func reportNoClassKind(p *rule.Pass) {
	ref := p.Object.Node.ClassRef
	f := ignoredReference(p)
	f.Cause = fmt.Sprintf("the kind %s in the group %s is no known provider's NodeClass", text.Quote(ref.Kind), text.Quote(ref.Group))
	f.Remedy = "In nodeClassRef, name your provider's class, such as group: karpenter.k8s.aws and kind: EC2NodeClass."
	// Only Karpenter's own group is known to have none.
	if ref.Group != model.Group {
		f.Severity = finding.Warning
		f.Consequence = rule.Effect("as far as is known Karpenter ignores this " + p.Object.Kind)
	}
	p.Report(f)
}

// ignoredReference is the fault of a reference that no controller takes for its own, but for its cause and remedy.
func ignoredReference(p *rule.Pass) rule.Fault {
	field := p.Object.NodeField("nodeClassRef")
	f := rule.Fault{
		Severity: finding.Error, Field: field + ".kind", Subject: rule.OnField(field),
		Consequence: rule.NoLaunch("Karpenter ignores this " + p.Object.Kind + " without a word, and the field cannot be changed later"),
	}
	if !p.Release.Has(release.WritesClassKey) {
		f.Severity = finding.Warning
		f.Consequence = rule.Effect("Karpenter will ignore this " + p.Object.Kind + " from 1.1 on, when the field can no longer be changed")
	}
	return f
}
