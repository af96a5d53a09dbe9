package classes

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

var morePodsThanAddresses = &rule.Rule{
	Name: "more-pods-than-addresses", Severity: finding.Note, Kinds: rule.PoolsAndClasses,
	Summary:   "maxPods is above the number of addresses that a pool's instance types have. That is right with prefix delegation, IPv6 or another CNI, which cannot be seen.",
	Karpenter: "It packs nodes up to maxPods. Without those, the pods past the last address stay in ContainerCreating.",
	Example: example.Replacing("maxPods: 110", "maxPods: 29",
		example.Class("kubelet: {maxPods: 110}"), example.Pool(example.Entry(provider.InstanceType, "In", "m5.large"))),
	Run: func(p *rule.Pass) {
		if !isEC2Class(p.Object) || p.Catalog == nil {
			return
		}
		// One note on the class stands for all its pools.
		if p.Object.Class != nil {
			for _, u := range poolsUsing(p) {
				if reportFewAddresses(u) {
					break
				}
			}
			return
		}
		class := p.World.ClassOf(p.Object)
		if class != nil && !p.AlsoChecked(class) {
			reportFewAddresses(use{Pass: p, user: p.Object, class: class})
		}
	},
}

func reportFewAddresses(u use) bool {
	class := u.class.Class
	family, isKnown := aws.FamilyOf(class)
	if !isKnown || family.Windows || class.Kubelet.MaxPods == "" || class.Network.UsesPrefixes || !u.typesAreKnown() {
		return false
	}
	room := roomUnder(u.Pass, class)
	types := u.types()
	for _, exclusion := range room.Exclusions() {
		types = types.Without(exclusion.Types)
	}
	for index := range types.Indexes() {
		addresses := aws.AddressedPods(u.Catalog.Hardware(index), class).Most
		pods := room.Pods(index).Least
		if addresses >= pods {
			continue
		}
		u.report(rule.Fault{
			Severity: finding.Note, Field: u.user.NodeField("nodeClassRef.name"), Subject: rule.OnField("spec.kubelet.maxPods"),
			Cause: fmt.Sprintf("%s allows %d pods on a node, and %s can launch %s, which has addresses for %d",
				u.Name(u.class), pods/allocatable.One, u.Name(u.user), u.Catalog.Name(index), addresses/allocatable.One),
			Remedy: "That is right with prefix delegation, IPv6 or another CNI. Otherwise the further pods never start: leave maxPods out.",
		}, "spec.kubelet.maxPods")
		return true
	}
	return false
}
