// Package model holds tolerant, read-only views of Karpenter's objects, and the world that they form.
package model

import (
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Group is the API group of the three kinds.
const Group = "karpenter.sh"

// The kinds that are checked.
const (
	NodePool    = "NodePool"
	NodeClaim   = "NodeClaim"
	NodeOverlay = "NodeOverlay"
)

// Plumbline's annotations.
const (
	// IgnoreAnnotation lists an object's Excuses, with commas between them.
	IgnoreAnnotation = "plumbline/ignore"
	// StripAnnotation overrides the stripping mode for an object.
	StripAnnotation = "plumbline/strip"
	// StrippedAnnotation records what was stripped.
	StrippedAnnotation = "plumbline/stripped"
)

// Object is a NodePool, NodeClaim, NodeOverlay or NodeClass. It must not be changed once decoded.
type Object struct {
	APIVersion, Kind string
	// Name is the generateName of an object that has no name yet.
	Name, UID           string
	Generation          int64
	Labels, Annotations map[string]string
	Deleting            bool
	// PoolOwned is true of the claims that Karpenter makes.
	PoolOwned bool
	// Unresolved is true where placeholders or values of the wrong type hide part of the object.
	Unresolved bool
	// Provider is Core for an overlay whose keys name no provider.
	Provider provider.ID
	// Entries are the requirements as written, then a pool's template labels.
	Entries []requirement.Entry
	// Requirements are the Entries merged by key.
	Requirements requirement.List
	// Weight is zero when it is not set.
	Weight int64
	// Node is set on pools and claims; Pool, Overlay and Class on their kinds.
	Node    *Node
	Pool    *Pool
	Overlay *Overlay
	Class   *Class
	// JSON is what the object was decoded from.
	JSON []byte

	// Source may be set once, before the object is used.
	Source *Source

	fromManifest bool
	gaps         []gap
}

// IsPlaceholder reports whether one of the object's values holds a ${VARIABLE} that is filled in later. In a cluster,
// nothing will fill it in, so there it is plain text.
func (o *Object) IsPlaceholder(value string) bool {
	return o.fromManifest && text.HasPlaceholder(value)
}

// Node is what a pool's template and a claim have in common.
type Node struct {
	ClassRef                            ClassRef
	Taints, StartupTaints               []Taint
	ExpireAfter, TerminationGracePeriod string
}

// ClassRef names a NodeClass.
type ClassRef struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

// GroupKind names the class's kind.
func (r ClassRef) GroupKind() GroupKind { return GroupKind{r.Group, r.Kind} }

// LabelKey is the label under which Karpenter repeats the class's name.
func (r ClassRef) LabelKey() string { return r.Group + "/" + strings.ToLower(r.Kind) }

// Taint is a node taint.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect string `json:"effect"`
}

// Pool is what only a NodePool has.
type Pool struct {
	TemplateLabels, TemplateAnnotations   map[string]string
	Limits                                map[string]Quantity
	ConsolidationPolicy, ConsolidateAfter string
	// Replicas is set on a static pool.
	Replicas *int64
	// Budgets is nil where the default applies.
	Budgets []Budget
	// Used is status.resources: what the pool's nodes add up to. It is nil where there is no status.
	Used map[string]Quantity
}

// KeepsNoNodes reports whether the pool is a static one with no replicas.
func (p *Pool) KeepsNoNodes() bool { return p.Replicas != nil && *p.Replicas == 0 }

// Budget is a disruption budget. Nil Reasons mean every reason, and empty ones none.
type Budget struct {
	Nodes    string   `json:"nodes"`
	Schedule string   `json:"schedule"`
	Duration string   `json:"duration"`
	Reasons  []string `json:"reasons"`
}

// Overlay is what only a NodeOverlay has.
type Overlay struct {
	Price, PriceAdjustment string
	Capacity               map[string]Quantity
}

// SetsPrice reports whether the overlay sets or adjusts the price.
func (o *Overlay) SetsPrice() bool { return o.Price != "" || o.PriceAdjustment != "" }

// IsClassKind reports whether a kind is some provider's NodeClass.
func IsClassKind(kind string) bool { return strings.HasSuffix(kind, "NodeClass") }

// Group returns the object's API group.
func (o *Object) Group() string { return provider.Domain(o.APIVersion) }

// At locates a field of the object.
func (o *Object) At(path string) finding.Location {
	return finding.Location{Kind: o.Kind, Name: o.Name, Field: path, Text: o.Source.text()}
}

// NodeField returns the path of a field that a pool has in its template and the other kinds in their spec.
func (o *Object) NodeField(name string) string {
	if o.Kind == NodePool {
		return "spec.template.spec." + name
	}
	return "spec." + name
}

// IsBeta reports whether a pool or a claim is written in the API before v1.
func (o *Object) IsBeta() bool { return o.APIVersion == Group+"/v1beta1" }
