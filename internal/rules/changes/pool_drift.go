package changes

import (
	"fmt"
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/drift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

const hiddenTemplate = "a placeholder hides whether the pool's template changes"

func checkPoolDrift(p *rule.Pass) {
	edit := drift.Compare(p.Stored, p.Object)
	if edit == nil {
		return
	}
	if hidesValues(p.Object) && !p.Stored.FromManifest() {
		p.Skip(hiddenTemplate)
		return
	}
	written := len(edit.Hashed)
	edit.Hashed = slices.DeleteFunc(edit.Hashed, func(field string) bool { return versions{p.Stored, p.Object}.mayAgreeOn(rule.Short(field)) })
	if len(edit.Hashed) < written {
		p.Skip(hiddenTemplate)
	}
	nodes, areCounted := p.NodesOf(p.Object.Name)
	if areCounted {
		reportCounted(p, edit, nodes)
	} else {
		reportUncounted(p, edit)
	}
}

func reportCounted(p *rule.Pass, edit *drift.Edit, nodes []*model.Object) {
	var fields []string
	for _, claim := range nodes {
		if field := edit.Cause(claim); field != "" {
			fields = append(fields, field)
		}
	}
	if len(fields) == 0 {
		return
	}
	cause := hashedCause(p, edit)
	if len(edit.Hashed) == 0 || !slices.Contains(fields, edit.Hashed[0]) {
		isIdle := func(c requirement.Constraint) bool { return !slices.Contains(fields, rule.Last(&c).Field) }
		cause = "their labels no longer fit " + constraintNames(slices.DeleteFunc(slices.Clone(edit.Narrowed), isIdle))
	}
	which, because := shareOf(len(fields), len(nodes)), ", because "+cause
	switch speed := pace(p.Budgets, p.Facts.Now, len(fields), len(nodes)); {
	case isHeld(p) || stopsLaunches(p) || disruption.HoldsRoll(p.Object, p.Facts) != nil:
		which += because
	case speed == "":
		which += " in one wave" + because
	default:
		which += because + "; " + speed
	}
	reportDrift(p, slices.Min(fields), which, finding.Impact{Nodes: len(fields), PoolNodes: len(nodes)})
}

func shareOf(drifted, nodes int) string {
	switch {
	case nodes == 1:
		return "the pool's only node"
	case drifted == nodes:
		return fmt.Sprintf("all %d nodes of the pool", nodes)
	default:
		return fmt.Sprintf("%d of the pool's %d nodes", drifted, nodes)
	}
}

func reportUncounted(p *rule.Pass, edit *drift.Edit) {
	if len(edit.Hashed) > 0 {
		reportDrift(p, edit.Hashed[0], "every node of the pool, because "+hashedCause(p, edit), finding.Impact{})
		return
	}
	narrowed := slices.DeleteFunc(slices.Clone(edit.Narrowed), func(c requirement.Constraint) bool { return !mayExcludeNodes(p, &c) })
	if len(narrowed) > 0 {
		reportDrift(p, rule.Last(&narrowed[0]).Field, "the pool's nodes whose labels do not fit "+constraintNames(narrowed), finding.Impact{IsPartial: true})
	}
}

func isHeld(p *rule.Pass) bool { return p.Change != nil && p.Change.HoldsNodesOf(p.Object.Name) }

// stopsLaunches reports whether an earlier rule has found that the object leaves no way to launch a replacement.
func stopsLaunches(p *rule.Pass) bool {
	return slices.ContainsFunc(p.Faults, func(f rule.Fault) bool { return f.Consequence.StopsLaunch })
}

func reportDrift(p *rule.Pass, field, which string, replaced finding.Impact) {
	f := rule.Fault{Severity: finding.Warning, Field: field, Subject: drifted, Cause: "this change replaces " + which}
	f.Remedy = "To replace them more slowly or later, change spec.disruption.budgets first."
	if isHeld(p) || stopsLaunches(p) {
		f.Cause = "this change drifts " + which + "; Karpenter keeps those whose pods fit no pool, and replaces the rest"
	}
	end := endOfRoll(p, p.Object)
	if end.holds != nil && !isHeld(p) && !stopsLaunches(p) {
		f.Cause = "this change drifts " + which
	}
	end.addTo(&f)
	replaced.Kind, replaced.Pool = finding.Replaces, p.Object.Name
	f.Impacts = impactsOfRoll(replaced, isHeld(p) || end.holds != nil)
	p.Report(f)
}

// mayExcludeNodes reports whether the earlier pool could have launched a node that the constraint excludes.
func mayExcludeNodes(p *rule.Pass, c *requirement.Constraint) bool {
	if rule.IsUnresolved(c) {
		return false
	}
	if values, areKnown := p.Supply(p.Stored).Values(c.Key); areKnown {
		return slices.ContainsFunc(values, func(value string) bool { return !c.Set.Has(value) })
	}
	types, hasCatalog := p.Matcher.PoolTypes(p.Stored)
	if !hasCatalog || !p.Matcher.Narrows(c.Key, p.Provider) || types.Stating(c.Key).Len() < types.Len() || reach.NamesUnknown(p.Catalog, p.Provider, p.Stored.Requirements) {
		return true
	}
	return types.Without(p.Matcher.CatalogFor(p.Stored, p.Stored.Provider).Select(c.Key, c.Set)).Len() > 0
}

func hashedCause(p *rule.Pass, edit *drift.Edit) string {
	var names []string
	for _, field := range edit.Hashed {
		name := rule.Short(field)
		names = append(names, withKeys(name, differingKeys(keyed(p.Stored, name), keyed(p.Object, name))))
	}
	return "the template's " + text.And(names) + " changed"
}

// keyed returns the entries of one of the template's maps or lists of taints, or nil for another field.
func keyed(pool *model.Object, name string) map[string]string {
	switch name {
	case "labels":
		return pool.Pool.TemplateLabels
	case "annotations":
		return pool.Pool.TemplateAnnotations
	case "taints":
		return taintsByKey(pool.Node.Taints)
	case "startupTaints":
		return taintsByKey(pool.Node.StartupTaints)
	default:
		return nil
	}
}

func taintsByKey(taints []model.Taint) map[string]string {
	byKey := map[string]string{}
	for _, taint := range taints {
		byKey[taint.Key] += taint.Value + ":" + taint.Effect
	}
	return byKey
}

func differingKeys(before, after map[string]string) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool {
		earlier, wasSet := before[key]
		later, isSet := after[key]
		return wasSet == isSet && earlier == later
	})
}

func constraintNames(constraints requirement.List) string {
	var names []string
	for i := range constraints {
		for _, entry := range constraints[i].Entries {
			names = append(names, entry.String())
		}
	}
	return text.And(names)
}
