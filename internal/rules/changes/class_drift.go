package changes

import (
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func checkClassDrift(p *rule.Pass) {
	if !cloud.Of(p.Provider).KnowsDrift() {
		p.CannotTell("it is not known what drifts the nodes of this provider's classes")
		return
	}
	changes := cloud.ClassChanges(p.Stored, p.Object, p.Release.ID)
	if len(changes) == 0 || changes[0].Effect == classdrift.Keeps {
		return
	}
	if changes[0].Effect == classdrift.Unknown {
		p.CannotTell("it cannot be told whether the class's " + rule.Short(changes[0].Field) + " drifts its nodes")
		return
	}
	users := rule.UsersOf(p.Object, p.World)
	nodes, areCounted := countNodes(p, users)
	isUnused := len(users) == 0 && p.World.Facts().Listed[kinds.Pool]
	if isUnused || len(users) > 0 && areCounted && nodes == 0 {
		return
	}
	users = slices.DeleteFunc(users, func(pool *model.Object) bool {
		claims, areCounted := p.NodesOf(pool.Name)
		return areCounted && len(claims) == 0
	})
	owners := "the pools that use this class"
	if len(users) > 0 {
		owners = poolNames(users)
	}
	f := rule.Fault{
		Severity: finding.Warning, Field: changes[0].Field, Subject: drifted,
		Remedy: "To replace them more slowly or later, change the pools' spec.disruption.budgets first.",
	}
	f.Cause, f.Consequence = classDriftCause(changes, owners, nodes)
	isHeld := func(pool *model.Object) bool { return p.Change != nil && p.Change.HoldsNodesOf(pool.Name) }
	if slices.ContainsFunc(users, isHeld) || stopsLaunches(p) {
		f.Consequence.Text += ", but for those whose pods fit no pool"
	}
	end := endOfRoll(p, users...)
	if end.holds != nil && changes[0].Effect == classdrift.Replaces {
		f.Consequence = rule.Effect("every node of " + owners + " drifts")
	}
	end.addTo(&f)
	for _, pool := range users {
		replaced := finding.Impact{Kind: finding.Replaces, Pool: pool.Name, IsPartial: changes[0].Effect != classdrift.Replaces}
		if claims, _ := p.NodesOf(pool.Name); !replaced.IsPartial {
			replaced.Nodes, replaced.PoolNodes = len(claims), len(claims)
		}
		f.Impacts = append(f.Impacts, impactsOfRoll(replaced, isHeld(pool) || slices.Contains(end.heldPools, pool.Name))...)
	}
	if len(users) == 0 && namesItsClasses(p.World) {
		f.Severity = finding.Note
		f.Consequence.Text += ". No pool in the input uses it"
	}
	p.Report(f)
}

// namesItsClasses reports whether the world has pools, and it can be told which class each one uses.
func namesItsClasses(world *model.World) bool {
	isUnresolved := func(o *model.Object) bool {
		return o.Class != nil && o.IsPlaceholder(o.Name) || o.Pool != nil && (o.Unresolved || o.IsPlaceholder(o.Node.ClassRef.Name))
	}
	return len(world.Pools()) > 0 && !slices.ContainsFunc(world.Objects(), isUnresolved)
}

// classDriftCause speaks of the gravest changes. The count of nodes is zero where it is not known.
func classDriftCause(changes []classdrift.Change, owners string, nodes int) (string, rule.Consequence) {
	var fields, which []string
	for _, change := range changes {
		if change.Effect == changes[0].Effect {
			fields = append(fields, withKeys(rule.Short(change.Field), change.Keys))
			which = append(which, change.Nodes)
		}
	}
	cause := text.And(fields) + " changed"
	if only := changes[0]; len(fields) == 1 && only.From != "" {
		cause = strings.Replace(fields[0], "amiSelectorTerms", "the image", 1) + " changes from " + text.Quote(only.From) + " to " + text.Quote(only.To)
	}
	if nodes > 0 {
		owners += " (" + text.Count(nodes, "node") + ")"
	}
	if changes[0].Effect == classdrift.Replaces {
		return cause, rule.Effect("Karpenter replaces every node of " + owners)
	}
	return cause, rule.Effect("in " + owners + " Karpenter replaces " + strings.Join(which, "; and "))
}
