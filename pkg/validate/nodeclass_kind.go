package validate

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

var nodeClassKind = Rule{
	Name: "nodeclass-kind", Severity: finding.Error, Kinds: poolsAndClaims,
	Summary:   "The group or the kind in nodeClassRef is a known provider's, and the other is not its partner.",
	Karpenter: "No controller takes the object for its own: there is no status, no event and no log line. Both fields are immutable.",
	Example:   example("group: karpenter.sh", "group: karpenter.k8s.aws", strings.Replace(examplePool(), "karpenter.k8s.aws", "karpenter.sh", 1)),
	run: func(p *pass) {
		ref := p.Object.Node.ClassRef
		if p.World.Facts().Served[ref.GroupKind()] || p.Object.IsPlaceholder(ref.Group+ref.Kind) {
			return
		}
		meant := p.provider
		for _, id := range provider.Known() {
			if _, kind := id.NodeClass(); meant == provider.Core && kind == ref.Kind {
				meant = id
			}
		}
		group, kind := meant.NodeClass()
		if meant == provider.Core || ref.Group == group && ref.Kind == kind {
			return
		}
		field := p.Object.NodeField("nodeClassRef")
		f := fault{
			severity: finding.Error, field: field + ".group", subject: field, stopsLaunch: p.Release.Behaviour.WritesClassKey,
			message: fmt.Sprintf("there is no kind %s in the group %s, so Karpenter ignores this %s without a word, and the field cannot be changed later.", text.Quote(ref.Kind), text.Quote(ref.Group), p.Object.Kind),
			remedy:  fmt.Sprintf("Write group: %s and kind: %s.", group, kind),
		}
		if ref.Group == group {
			f.field = field + ".kind"
		}
		if !p.Release.Behaviour.WritesClassKey {
			f.severity = finding.Warning
			f.message = fmt.Sprintf("there is no kind %s in the group %s, so Karpenter will ignore this %s from 1.1 on, when the field can no longer be changed.", text.Quote(ref.Kind), text.Quote(ref.Group), p.Object.Kind)
		}
		p.report(f)
	},
}
