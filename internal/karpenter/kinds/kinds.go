// Package kinds is the one table of Karpenter's kinds, with the names that they go by.
package kinds

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Kind is one of Karpenter's own kinds. NodeClasses are not among them, since each provider has its own.
type Kind struct {
	model.GroupKind
	// Noun is what messages call it.
	Noun string
	// Version is the API version in which the newest release serves it.
	Version string
}

// The three kinds.
var (
	Pool    = model.GroupKind{Group: model.Group, Kind: model.NodePool}
	Claim   = model.GroupKind{Group: model.Group, Kind: model.NodeClaim}
	Overlay = model.GroupKind{Group: model.Group, Kind: model.NodeOverlay}
)

var table = []Kind{
	{GroupKind: Pool, Noun: "pool", Version: "v1"},
	{GroupKind: Claim, Noun: "claim", Version: "v1"},
	{GroupKind: Overlay, Noun: "overlay", Version: "v1alpha1"},
}

// successors says what replaced the kinds of the alpha API.
var successors = map[string]string{"Provisioner": "a NodePool", "Machine": "a NodeClaim", "AWSNodeTemplate": "an EC2NodeClass"}

// Names lists the three kinds.
func Names() []string {
	names := make([]string, len(table))
	for i, kind := range table {
		names[i] = kind.Kind
	}
	return names
}

// Get returns the kind of that name.
func Get(name string) (Kind, bool) {
	return find(func(kind Kind) bool { return kind.Kind == name })
}

// Typed returns the kind that a word on the command line means: NodePool, nodepools or pool.
func Typed(word string) (Kind, bool) {
	singular := strings.TrimSuffix(strings.ToLower(word), "s")
	return find(func(kind Kind) bool { return singular == kind.Noun || strings.EqualFold(singular, kind.Kind) })
}

func find(wanted func(Kind) bool) (Kind, bool) {
	at := slices.IndexFunc(table, wanted)
	if at < 0 {
		return Kind{}, false
	}
	return table[at], true
}

// Of returns an object's kind.
func Of(o *model.Object) model.GroupKind { return model.GroupKind{Group: o.Group(), Kind: o.Kind} }

// Noun is what messages call the object: pool, claim, overlay or class.
func Noun(o *model.Object) string {
	if o.Class != nil {
		return "class"
	}
	kind, _ := Get(o.Kind)
	return cmp.Or(kind.Noun, "object")
}

// Successor names what replaced a kind of the alpha API, with its article, or returns "".
func Successor(name string) string { return successors[name] }

// CRDName returns the name of the CRD of one of the three kinds or of a NodeClass.
func CRDName(kind model.GroupKind) string {
	ending := "s."
	if model.IsClassKind(kind.Kind) {
		ending = "es."
	}
	return strings.ToLower(kind.Kind) + ending + kind.Group
}

// IsCRD tells by its name whether a CRD is that of one of the three kinds, or of some provider's NodeClass.
func IsCRD(name string) bool {
	plural, _, _ := strings.Cut(name, ".")
	_, isOwn := find(func(kind Kind) bool { return CRDName(kind.GroupKind) == name })
	return isOwn || strings.HasSuffix(plural, "nodeclasses")
}

// IsKarpenters reports whether a manifest is, or is meant to be, one of Karpenter's objects.
func IsKarpenters(apiVersion, name string) bool {
	group := provider.Domain(apiVersion)
	if _, isOwn := Get(name); isOwn {
		// Other projects have a kind NodePool too.
		return group == "" || strings.Contains(group, "karpenter") || provider.ForGroup(group).IsKnown()
	}
	if group == model.Group {
		return !strings.HasSuffix(name, "List")
	}
	return model.IsClassKind(name) || provider.ForGroup(group).IsKnown() && Successor(name) != ""
}

// IsKnownName reports whether a kind has the name of one of Karpenter's.
func IsKnownName(kind string) bool {
	_, isOwn := Get(kind)
	return isOwn || model.IsClassKind(kind)
}
