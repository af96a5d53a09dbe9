// Package provider holds what differs between Karpenter's cloud providers: their NodeClass and their labels.
package provider

import (
	"maps"
	"slices"
	"strings"
)

// ID names a provider.
type ID string

// The providers. Core stands for every provider that is not known by name.
const (
	Core     ID = "core"
	AWS      ID = "aws"
	Azure    ID = "azure"
	AutoMode ID = "eks-auto-mode"
)

type facts struct {
	title, group, kind string
	// domains are where the provider keeps labels; a key there that we lack is unknown, not custom.
	domains []string
	labels  map[string]Label
	keys    []string
}

func newFacts(title, group, kind string, domains []string, lists ...[]Label) *facts {
	f := &facts{title: title, group: group, kind: kind, domains: domains, labels: map[string]Label{}}
	for _, label := range slices.Concat(lists...) {
		f.labels[label.Key] = label
	}
	f.keys = slices.Sorted(maps.Keys(f.labels))
	return f
}

var (
	core     = newFacts("Karpenter", "", "", nil, coreLabels(), []Label{anyArchitecture()})
	aws      = newFacts("AWS", "karpenter.k8s.aws", "EC2NodeClass", []string{"karpenter.k8s.aws", "topology.k8s.aws"}, coreLabels(), ec2Labels("karpenter.k8s.aws"), awsLabels())
	azure    = newFacts("Azure", "karpenter.azure.com", "AKSNodeClass", []string{"karpenter.azure.com", "kubernetes.azure.com", "topology.disk.csi.azure.com"}, coreLabels(), azureLabels())
	autoMode = newFacts("EKS Auto Mode", "eks.amazonaws.com", "NodeClass", []string{"eks.amazonaws.com", "topology.k8s.aws", "topology.ebs.csi.eks.amazonaws.com"}, coreLabels(), ec2Labels("eks.amazonaws.com"), autoModeLabels())
)

func (id ID) facts() *facts {
	switch id {
	case AWS:
		return aws
	case Azure:
		return azure
	case AutoMode:
		return autoMode
	default:
		return core
	}
}

// Known lists the providers that are known by name.
func Known() []ID { return []ID{AWS, Azure, AutoMode} }

// ForGroup returns the provider whose NodeClass is in the API group.
func ForGroup(group string) ID {
	for _, id := range Known() {
		if id.facts().group == group {
			return id
		}
	}
	return Core
}

// ForKey returns the provider that owns the label key's domain.
func ForKey(key string) ID {
	if key == ebsZone {
		return AWS
	}
	for _, id := range Known() {
		if slices.Contains(id.facts().domains, Domain(key)) {
			return id
		}
	}
	return Core
}

// Title is the provider's name in a sentence.
func (id ID) Title() string { return id.facts().title }

// NodeClass returns the API group and kind of the provider's NodeClass.
func (id ID) NodeClass() (group, kind string) { return id.facts().group, id.facts().kind }

// Label describes a well-known label.
func (id ID) Label(key string) (Label, bool) {
	label, ok := id.facts().labels[key]
	return label, ok
}

// Keys lists the well-known label keys in order.
func (id ID) Keys() []string { return slices.Clone(id.facts().keys) }

// IsCustom reports whether the key is the user's own, so that no instance type or offering defines it.
func (id ID) IsCustom(key string) bool {
	if _, ok := id.Label(key); ok {
		return false
	}
	domain := Domain(key)
	if id.facts() == core && (strings.Contains(domain, "karpenter") || strings.HasPrefix(domain, "topology.") && key != "topology.kubernetes.io/"+Name(key)) {
		return false // where other providers keep their labels
	}
	return domain != "karpenter.sh" && !slices.Contains(id.facts().domains, domain)
}

// Canonical returns the key that Karpenter uses in place of an alias.
func (id ID) Canonical(key string) string {
	switch key {
	case "beta.kubernetes.io/arch":
		return Arch
	case "beta.kubernetes.io/os":
		return OS
	case "beta.kubernetes.io/instance-type":
		return InstanceType
	case "failure-domain.beta.kubernetes.io/zone":
		return Zone
	case "failure-domain.beta.kubernetes.io/region":
		return Region
	case ebsZone:
		if id == AWS {
			return Zone
		}
	}
	return key
}

// Domain returns the part of a key before the slash, or "" if it has none.
func Domain(key string) string {
	if domain, _, found := strings.Cut(key, "/"); found {
		return domain
	}
	return ""
}

// Name returns the part of a key after the slash.
func Name(key string) string { return key[strings.IndexByte(key, '/')+1:] }
