package validate

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var nodeClassMissing = Rule{
	Name: "nodeclass-missing", Severity: finding.Warning, Kinds: poolsAndClaims,
	Summary:   "The NodeClass, or its CRD, does not exist or is not ready. It may arrive later, so this never refuses.",
	Karpenter: "A pool gets NodeClassReady=False and launches nothing, with no event on the pod. A claim is deleted at once.",
	Example:   example("name: mian", "name: main", strings.Replace(exampleClass(), "main", "mian", 1), examplePool()),
	run: func(p *pass) {
		kind, ref, field := p.Object.Node.ClassRef.GroupKind(), p.Object.Node.ClassRef, p.Object.NodeField("nodeClassRef")
		if p.Object.PoolOwned || p.Object.IsPlaceholder(ref.Group+ref.Kind+ref.Name) {
			return
		}
		consequence := "this pool launches nothing"
		if p.Object.Kind == model.NodeClaim {
			consequence = "Karpenter deletes this claim"
		}
		f := fault{severity: finding.Warning, field: field + ".name", subject: field, other: &kind, stopsLaunch: true}
		served, class := p.World.Facts().Served, p.World.Get(kind, ref.Name)
		switch {
		case class != nil && class.Class.NotReady != "":
			f.message = fmt.Sprintf("%s is not ready (%s), so %s.", class.At("").Object(), text.Cut(class.Class.NotReady, 150), consequence)
			f.remedy, f.related = "Repair the class.", []finding.Location{class.At("status")}
		case class != nil:
			return
		case served != nil && !served[kind] && model.IsClassKind(ref.Kind):
			f.field, f.remedy = field, "Install the provider's CRDs, or correct the group and kind."
			f.message = fmt.Sprintf("the cluster has no CRD for %s in the group %s, so Karpenter ignores this %s.", text.Quote(ref.Kind), text.Quote(ref.Group), p.Object.Kind)
		case p.World.Knows(kind):
			f.message = fmt.Sprintf("there is no %s %s, so %s.", ref.Kind, text.Quote(ref.Name), consequence)
			f.remedy = "Create it, or correct the name." + text.DidYouMean(ref.Name, p.World.Names(kind))
		default:
			p.skip("the NodeClass is not in the input")
			return
		}
		p.report(f)
	},
}
