package requirements

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var excludedInstanceType = &rule.Rule{
	Name: "excluded-instance-type", Severity: finding.Warning, Kinds: rule.PoolsAndOverlays,
	Summary:   "A family or an instance type is listed, and another entry excludes it. A list that pools share, and split by architecture, is left alone.",
	Karpenter: "Karpenter uses the rest of the list and says nothing.",
	Example:   example.Replacing("c4, c5", "c5", example.Pool(example.Entry(example.AWSInstance+"family", "In", "c4, c5"), example.Entry(example.AWSInstance+"hypervisor", "In", "nitro"))),
	Run: func(p *rule.Pass) {
		if !p.NeedsCatalog() || p.Types.Len() == 0 {
			return
		}
		narrowing := p.Narrowing()
		for i := range narrowing {
			c := &narrowing[i]
			if c.Key == provider.InstanceType || c.Key == p.Provider.Traits().Hardware.Name || strings.HasSuffix(c.Key, "-family") {
				checkListedTypes(p, c)
			}
		}
	},
}

func checkListedTypes(p *rule.Pass, c *requirement.Constraint) {
	var excluded []string
	values, _ := c.Set.Values()
	for _, value := range values {
		if p.Catalog.All().Includes(c.Key, value) && !p.Types.Includes(c.Key, value) && !isForSibling(p, c, value) {
			excluded = append(excluded, value)
		}
	}
	if excluded == nil {
		return
	}
	f := rule.Fault{
		Severity: finding.Warning, Field: c.Entries[0].Field, Subject: rule.Subject{Topic: rule.ListedValues, Name: c.Key},
		Remedy: "Take " + text.Plural(len(excluded), "it", "them") + " off the list, or widen the other entry.",
	}
	culprits := emptying(p.Catalog, p.Catalog.Select(c.Key, requirement.OneOf(excluded...)), p.Narrowing())
	causes := blame(p, &f, culprits)
	f.Cause = fmt.Sprintf("%s %s listed but never used, because of %s", text.And(excluded), text.Plural(len(excluded), "is", "are"), causes)
	p.Report(f)
}

// isForSibling reports whether another pool has the same list, and uses the value on an architecture that this one excludes.
func isForSibling(p *rule.Pass, list *requirement.Constraint, value string) bool {
	listed := p.Catalog.Select(list.Key, requirement.OneOf(value))
	if p.Object.Pool == nil || !listed.Intersect(p.Catalog.Select(provider.Arch, p.Object.Requirements.Set(provider.Arch))).Empty() {
		return false
	}
	return slices.ContainsFunc(p.World.Pools(), func(other *model.Object) bool {
		theirs := other.Requirements.Set(list.Key)
		isShared := other.Name != p.Object.Name && other.Provider == p.Provider && theirs.Within(list.Set) && list.Set.Within(theirs)
		return isShared && p.Supply(other).Allowed().Includes(list.Key, value)
	})
}
