package validate

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var excludedInstanceType = Rule{
	Name: "excluded-instance-type", Severity: finding.Warning, Kinds: poolsAndOverlays,
	Summary:   "A family or an instance type is listed, and another entry excludes it.",
	Karpenter: "Karpenter uses the rest of the list and says nothing.",
	Example:   example("c4, c5", "c5", examplePool(entry(awsInstance+"family", "In", "c4, c5"), entry(awsInstance+"hypervisor", "In", "nitro"))),
	run: func(p *pass) {
		if !p.needsCatalog() || p.types.Len() == 0 {
			return
		}
		for i := range p.Object.Requirements {
			c := &p.Object.Requirements[i]
			if c.Key != provider.InstanceType && !strings.HasSuffix(c.Key, "-family") && !strings.HasSuffix(c.Key, "/sku-name") {
				continue
			}
			var excluded []string
			values, _ := c.Set.Values()
			for _, value := range values {
				if p.catalog.Has(c.Key, value) && !p.types.Includes(c.Key, value) {
					excluded = append(excluded, value)
				}
			}
			if excluded == nil {
				continue
			}
			f := fault{severity: finding.Warning, field: c.Entries[0].Field, subject: "listed " + c.Key, remedy: "Take " + text.Plural(len(excluded), "it", "them") + " off the list, or widen the other entry."}
			var causes []string
			for _, cause := range p.emptying(p.catalog.Select(c.Key, requirement.OneOf(excluded...)), p.judgedByCatalog()) {
				causes = append(causes, fmt.Sprintf("%s %s at %s", cause.Key, conditions(&cause), short(last(&cause).Field)))
				f.related, f.follows = append(f.related, p.Object.At(last(&cause).Field)), append(f.follows, cause.Key)
			}
			f.message = fmt.Sprintf("%s %s listed but never used, because of %s.", text.And(excluded), text.Plural(len(excluded), "is", "are"), text.And(causes))
			p.report(f)
		}
	},
}
