package classes

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var nodeClassMissing = &rule.Rule{
	Name: "nodeclass-missing", Severity: finding.Warning, Kinds: rule.PoolsAndClaims,
	Summary:   "The NodeClass, or its CRD, does not exist or is not ready. It may arrive later, so this never refuses.",
	Karpenter: "A pool gets NodeClassReady=False and launches nothing, with no event on the pod. A claim is deleted at once.",
	Example:   example.Replacing("name: mian", "name: main", strings.Replace(example.Class(), "main", "mian", 1), example.Pool()),
	Run: func(p *rule.Pass) {
		ref := p.Object.Node.ClassRef
		if p.Object.PoolOwned || ref.Group == "" || p.Object.IsPlaceholder(ref.Group+ref.Kind+ref.Name) {
			return
		}
		kind := ref.GroupKind()
		field := p.Object.NodeField("nodeClassRef")
		f := rule.Fault{Severity: finding.Warning, Field: field + ".name", Subject: rule.OnField(field), RestsOn: kind, Consequence: rule.NoLaunch("this pool launches nothing")}
		if p.Object.Kind == model.NodeClaim {
			f.Consequence = rule.NoLaunch("Karpenter deletes this claim")
		}
		class := p.World.ClassOf(p.Object)
		switch {
		case class != nil && class.Class.NotReady != "":
			f.Cause = fmt.Sprintf("%s is not ready (%s)", p.Name(class), text.Cut(class.Class.NotReady, 150))
			f.Remedy = "For its other conditions, run: kubectl describe " + text.Argument(strings.ToLower(class.Kind)+"/"+class.Name)
			f.Involve(class, "status")
		case class != nil:
			return
		case p.Facts.Served != nil && !p.Facts.Served[kind] && model.IsClassKind(ref.Kind):
			f.Field = field
			f.Cause = fmt.Sprintf("the cluster has no CRD for %s in the group %s", text.Quote(ref.Kind), text.Quote(ref.Group))
			f.Consequence = rule.NoLaunch("Karpenter ignores this " + p.Object.Kind)
			f.Remedy = "Install the provider's CRDs, or correct the group and kind."
		case isSuppliedByCloud(p):
			return
		case p.World.Knows(kind) && model.IsClassKind(ref.Kind):
			f.Cause = "there is no " + ref.Kind + " " + text.Quote(ref.Name)
			f.Remedy = "Create it, or correct the name." + text.DidYouMean(ref.Name, p.World.Names(kind))
		default:
			p.Skip(classNotInInput)
			return
		}
		p.Report(f)
	},
}

// isSuppliedByCloud reports whether the class is one that a managed service makes, and that files therefore lack.
func isSuppliedByCloud(p *rule.Pass) bool {
	ref := p.Object.Node.ClassRef
	builtIn := p.Provider.Traits().BuiltInClass
	return builtIn != "" && ref.Name == builtIn && !p.Facts.Listed[ref.GroupKind()]
}

const classNotInInput = "the NodeClass is not in the input"
