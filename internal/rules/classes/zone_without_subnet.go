package classes

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

var zoneWithoutSubnet = &rule.Rule{
	Name: "zone-without-subnet", Severity: finding.Warning, Kinds: rule.Pools,
	Summary:   "One of the listed zones has no subnet in the NodeClass's status.",
	Karpenter: "It launches in the other zones, and still counts this one as empty in each pod's zone spread, which then stalls.",
	Example: example.Replacing("eu-west-1a, eu-west-1b", "eu-west-1a",
		example.Class()+"status:\n  subnets: [{id: subnet-1, zone: eu-west-1a}]\n",
		example.Pool(example.Entry(provider.Zone, "In", "eu-west-1a, eu-west-1b"))),
	Run: func(p *rule.Pass) {
		class := p.World.ClassOf(p.Object)
		// Only where zones have ids does a subnet lie in one of them.
		if class != nil && p.Provider.Traits().Places.ZoneID != nil {
			checkListedZones(p, class, provider.Zone, class.Class.Zones)
			checkListedZones(p, class, provider.ZoneID, class.Class.ZoneIDs)
		}
	},
}

func checkListedZones(p *rule.Pass, class *model.Object, key string, offered []string) {
	c := p.Object.Requirements.Get(key)
	if c == nil || rule.IsUnresolved(c) {
		return
	}
	listed, _ := c.Set.Values()
	if len(listed) == 0 {
		return
	}
	if len(offered) == 0 || slices.Contains(offered, "") {
		p.CannotTell("the NodeClass has no status that lists its subnets")
		return
	}
	lacking := slices.DeleteFunc(slices.Clone(listed), func(zone string) bool { return slices.Contains(offered, zone) })
	// Where every zone is lacking, the pool does not match its class at all.
	if len(lacking) == 0 || len(lacking) == len(listed) {
		return
	}
	f := rule.Fault{
		Severity: finding.Warning, Field: rule.Last(c).Field, Subject: rule.Subject{Topic: rule.ListedValues, Name: key},
		Follows:     []rule.Subject{rule.OnLabel(key)},
		Cause:       fmt.Sprintf("%s has no subnet in %s", p.Name(class), text.Or(lacking)),
		Consequence: rule.Effect("no node launches there, and pods that must spread over these zones can stay Pending"),
		Remedy:      "Select a subnet there in the class, or take " + text.Plural(len(lacking), "the zone", "those zones") + " off the list.",
	}
	f.Involve(class, "status.subnets")
	p.Report(f)
}
