package validate

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var randomLabel = Rule{
	Name: "random-label", Severity: finding.Warning, Kinds: pools,
	Summary: "Exists, NotIn or a bound on a custom key leaves the label's value to chance. It is a note, unless NotIn excludes part of a range.",
	Karpenter: "For a pod that names no value, the node gets a random number, such as team=7028746419859842943. The draw ignores NotIn. " +
		"A label keeps no pod off a node: only a taint does.",
	Example: example("Exists", "In, values: [search, ads]", examplePool(entry("example.com/team", "Exists", ""))),
	run: func(p *pass) {
		for i := range p.Object.Requirements {
			c := &p.Object.Requirements[i]
			if _, listed := c.Set.Values(); listed || last(c).Unresolved || c.Entries[0].Unresolved || !p.provider.IsCustom(c.Key) {
				continue
			}
			f := fault{
				severity: finding.Note, field: last(c).Field, subject: c.Key,
				message: fmt.Sprintf("with %s %s, a pod that names no value gets a node with a random one, and the label keeps no other pods off.", c.Key, conditions(c)),
				remedy:  "To reserve the nodes, use a taint; to fix the choices, list them with In.",
			}
			if _, _, bounded := c.Set.Bounds(); bounded && len(c.Set.Excluded()) > 0 {
				f.severity, f.remedy = finding.Warning, "List the allowed values with In."
				f.message = fmt.Sprintf("Karpenter draws %s from the range and ignores NotIn, so a node that gets %s is born drifted and is replaced.", c.Key, text.Or(c.Set.Excluded()))
			}
			p.report(f)
		}
	},
}
