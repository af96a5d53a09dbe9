package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

var lookalikeKey = Rule{
	Name: "lookalike-key", Severity: finding.Warning, Kinds: allKinds,
	Summary:   "A key looks like a well-known label and is not one: a misspelling, the wrong domain, or another system's label.",
	Karpenter: "Karpenter takes it for a custom label. It narrows nothing, and nodes of any kind get one of its values as a false label.",
	Example:   example("node.kubernetes.io/instance-family", awsInstance+"family", examplePool(entry("node.kubernetes.io/instance-family", "In", "c6i, c7i"))),
	run: func(p *pass) {
		for i := range p.Object.Requirements {
			c := &p.Object.Requirements[i]
			if _, wellKnown := p.provider.Label(c.Key); wellKnown || p.isSomePoolsLabel(c.Key) {
				continue
			}
			// A template label is often meant only to describe the nodes, so it takes more to suspect one.
			meant := p.keyMeantBy(c.Key, c.Label() == nil)
			if meant == "" {
				continue
			}
			consequence := "Karpenter takes it for a custom label, and it does not narrow the choice of instance at all"
			if p.Object.Overlay != nil {
				consequence = "Karpenter looks for it among the pools' template labels, and not on instance types"
			}
			p.report(fault{
				severity: finding.Warning, field: c.Entries[0].Field, subject: c.Key,
				message: fmt.Sprintf("%s is not a label that %s defines, so %s.", c.Key, p.provider.Title(), consequence),
				remedy:  "Use " + meant + ".",
			})
		}
	},
}

func (p *pass) isSomePoolsLabel(key string) bool {
	if p.Object.Overlay != nil {
		for _, pool := range p.World.Pools() {
			if pool.Requirements.Get(key).Label() != nil {
				return true
			}
		}
	}
	return false
}

// foreignKeys maps the labels of other node managers, by key or by name, to the name of Karpenter's.
var foreignKeys = map[string]string{
	"eks.amazonaws.com/capacityType": "capacity-type", "node.kubernetes.io/lifecycle": "capacity-type", "node-lifecycle": "capacity-type",
	"cloud.google.com/gke-spot": "capacity-type", "cloud.google.com/gke-preemptible": "capacity-type",
	"cloud.google.com/gke-provisioning": "capacity-type", "kubernetes.azure.com/scalesetpriority": "capacity-type",
	"eks.amazonaws.com/nodegroup": "nodepool", "alpha.eksctl.io/nodegroup-name": "nodepool", "cloud.google.com/gke-nodepool": "nodepool",
	"kubernetes.azure.com/agentpool": "nodepool", "kops.k8s.io/instancegroup": "nodepool",
	"cloud.google.com/machine-family": "instance-family", "k8s.amazonaws.com/accelerator": "instance-gpu-name",
	"topology.gke.io/zone": "zone", "failure-domain.kubernetes.io/zone": "zone", "kubernetes.io/architecture": "arch",
}

// crossNames pairs the names that AWS and Azure give to the same fact.
var crossNames = strings.NewReplacer("sku-name", "instance-type", "sku-version", "instance-generation", "sku-", "instance-",
	"instance-generation", "sku-version", "instance-category", "sku-family", "instance-", "sku-")

func (p *pass) keyMeantBy(key string, isRequirement bool) string {
	domain, name := provider.Domain(key), provider.Name(key)
	if domain == "" && !isRequirement {
		return ""
	}
	keys := p.provider.Keys()
	named := func(name string) string {
		plain := strings.ReplaceAll(name, "-", "")
		at := slices.IndexFunc(keys, func(k string) bool { return strings.EqualFold(strings.ReplaceAll(provider.Name(k), "-", ""), plain) })
		if at < 0 {
			return ""
		}
		return keys[at]
	}
	if misspelt := text.Nearest(key, keys, 2); misspelt != "" && (len(name) > 4 || text.Nearest(name, []string{provider.Name(misspelt)}, 1) != "") {
		return misspelt
	}
	owner := provider.ForKey(key)
	if label, theirs := owner.Label(key); theirs && label.Source == provider.Hardware && owner != p.provider && p.provider != provider.Core {
		if ours := named(name); ours != "" {
			return ours
		}
		return named(crossNames.Replace(name))
	}
	if !isRequirement || !p.provider.IsCustom(key) && foreignKeys[key] == "" {
		return ""
	}
	switch ours := named(name); {
	case foreignKeys[key] == "nodepool" && p.Object.Pool != nil:
		return "a key of your own, or select the pool from pods with " + provider.NodePool
	case foreignKeys[key] != "":
		return named(foreignKeys[key])
	case ours == provider.NodePool && p.Object.Overlay == nil:
		return ""
	case strings.Contains(provider.Name(ours), "-") || domain == "" && ours != "" && provider.ForKey(ours) == provider.Core || looksOfficial(domain):
		return ours // a short name such as zone is anyone's to use in their own domain
	}
	return ""
}

func looksOfficial(domain string) bool {
	return slices.ContainsFunc([]string{"kubernetes", "k8s", "karpenter", "amazonaws", "azure"}, func(word string) bool { return strings.Contains(domain, word) })
}
