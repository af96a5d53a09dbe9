package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	fastjson "github.com/goccy/go-json"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

type wireObject struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		wireMaps
		Name              string `json:"name"`
		GenerateName      string `json:"generateName"`
		UID               string `json:"uid"`
		Generation        int64  `json:"generation"`
		DeletionTimestamp string `json:"deletionTimestamp"`
		OwnerReferences   []struct {
			APIVersion string `json:"apiVersion"`
			Kind       string `json:"kind"`
		} `json:"ownerReferences"`
	} `json:"metadata"`
	Spec   wireSpec   `json:"spec"`
	Status wireStatus `json:"status"`
}

type wireStatus struct {
	wireClassStatus
	Resources map[string]Quantity `json:"resources"`
}

type wireMaps struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// wireSpec is the union of the kinds' specs, so that one pass decodes any of them.
type wireSpec struct {
	wireNode
	wireClass
	Template struct {
		Metadata wireMaps `json:"metadata"`
		Spec     wireNode `json:"spec"`
	} `json:"template"`
	Disruption struct {
		ConsolidationPolicy string   `json:"consolidationPolicy"`
		ConsolidateAfter    string   `json:"consolidateAfter"`
		Budgets             []Budget `json:"budgets"`
	} `json:"disruption"`
	Limits          map[string]Quantity `json:"limits"`
	Weight          int64               `json:"weight"`
	Replicas        *int64              `json:"replicas"`
	Price           string              `json:"price"`
	PriceAdjustment string              `json:"priceAdjustment"`
	Capacity        map[string]Quantity `json:"capacity"`
}

type wireNode struct {
	Requirements []struct {
		Key       string               `json:"key"`
		Operator  requirement.Operator `json:"operator"`
		Values    []string             `json:"values"`
		MinValues int                  `json:"minValues"`
	} `json:"requirements"`
	NodeClassRef struct {
		ClassRef
		APIVersion string `json:"apiVersion"`
	} `json:"nodeClassRef"`
	Taints                 []Taint `json:"taints"`
	StartupTaints          []Taint `json:"startupTaints"`
	ExpireAfter            string  `json:"expireAfter"`
	TerminationGracePeriod string  `json:"terminationGracePeriod"`
}

// Decode reads an object as the API server sends it. Values of the wrong type are left empty.
func Decode(data []byte) (*Object, error) { return decode(data, false) }

// DecodeManifest is Decode for a file, where a ${PLACEHOLDER} stands for a value that is not known yet.
func DecodeManifest(data []byte) (*Object, error) { return decode(data, true) }

func decode(data []byte, fromManifest bool) (*Object, error) {
	wire := new(wireObject)
	mistyped := fastjson.Unmarshal(data, wire) != nil
	if mistyped {
		// Only the standard decoder carries on past a value of the wrong type.
		wire = new(wireObject)
		if err := json.Unmarshal(data, wire); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
			return nil, fmt.Errorf("decoding an object: %w", err)
		}
	}
	meta := &wire.Metadata
	spec := &wire.Spec
	o := &Object{
		APIVersion: wire.APIVersion, Kind: wire.Kind, Name: cmp.Or(meta.Name, meta.GenerateName), UID: meta.UID,
		Generation: meta.Generation, Labels: meta.Labels, Annotations: meta.Annotations, Deleting: meta.DeletionTimestamp != "",
		Unresolved: mistyped, Provider: provider.Core, Weight: spec.Weight, JSON: data, fromManifest: fromManifest,
	}
	for _, owner := range meta.OwnerReferences {
		if o.Kind == NodeClaim && owner.Kind == NodePool && provider.Domain(owner.APIVersion) == Group {
			o.PoolOwned = true
		}
	}
	switch {
	case o.Kind == NodePool:
		o.readPool(spec)
		o.Pool.Used = wire.Status.Resources
	case o.Kind == NodeClaim:
		o.readNode(&spec.wireNode)
	case o.Kind == NodeOverlay:
		o.readOverlay(spec)
	case IsClassKind(o.Kind):
		o.readClass(&spec.wireClass, &wire.Status.wireClassStatus)
	}
	if fromManifest {
		o.gaps = gapsIn(data)
		o.markGaps()
	}
	if o.Pool != nil {
		for i := range o.Pool.Budgets {
			o.Pool.Budgets[i].Nodes = cmp.Or(o.Pool.Budgets[i].Nodes, "10%")
		}
	}
	if fromManifest || mistyped {
		o.markUnresolved()
	}
	o.Requirements = requirement.Merge(o.Entries, o.Provider.Canonical)
	return o, nil
}

func (o *Object) markUnresolved() {
	isMistyped := o.Unresolved
	o.Unresolved = isMistyped || o.IsPlaceholder(o.Name)
	for i := range o.Entries {
		entry := &o.Entries[i]
		// The decoder leaves a value of the wrong type empty.
		hasLostValue := isMistyped && slices.Contains(entry.Values, "")
		if hasLostValue || entry.Unresolved || o.IsPlaceholder(entry.Key) || slices.ContainsFunc(entry.Values, o.IsPlaceholder) {
			entry.Unresolved = true
			o.Unresolved = true
		}
	}
}

func (o *Object) readRequirements(node *wireNode) {
	prefix := o.NodeField("requirements[")
	o.Entries = make([]requirement.Entry, len(node.Requirements), len(node.Requirements)+2)
	for i, r := range node.Requirements {
		o.Entries[i] = requirement.Entry{Key: r.Key, Operator: r.Operator, Values: r.Values, MinValues: r.MinValues, Field: prefix + strconv.Itoa(i) + "]"}
	}
}

func (o *Object) readNode(node *wireNode) {
	o.readRequirements(node)
	ref := node.NodeClassRef.ClassRef
	if o.IsBeta() {
		ref.Group = cmp.Or(ref.Group, provider.Domain(node.NodeClassRef.APIVersion))
	}
	o.Provider = provider.ForGroup(ref.Group)
	if o.IsBeta() && ref.Group == "" {
		o.readProviderFromKeys()
	}
	o.Node = &Node{
		ClassRef: ref, Taints: node.Taints, StartupTaints: node.StartupTaints,
		ExpireAfter: node.ExpireAfter, TerminationGracePeriod: node.TerminationGracePeriod,
	}
}

func (o *Object) readPool(spec *wireSpec) {
	o.readNode(&spec.Template.Spec)
	labels := spec.Template.Metadata.Labels
	o.Entries = append(o.Entries, LabelEntries("spec.template.metadata.labels", labels)...)
	o.Pool = &Pool{
		TemplateLabels: labels, TemplateAnnotations: spec.Template.Metadata.Annotations, Limits: spec.Limits, Replicas: spec.Replicas,
		ConsolidationPolicy: spec.Disruption.ConsolidationPolicy, ConsolidateAfter: spec.Disruption.ConsolidateAfter, Budgets: spec.Disruption.Budgets,
	}
}

// LabelEntries reads the labels at a field as Karpenter does, each as In, in the order of their keys.
func LabelEntries(field string, labels map[string]string) []requirement.Entry {
	entries := make([]requirement.Entry, 0, len(labels))
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		entries = append(entries, requirement.Entry{Key: key, Operator: requirement.In, Values: []string{labels[key]}, Field: field + "[" + key + "]", IsLabel: true})
	}
	return entries
}

func (o *Object) readOverlay(spec *wireSpec) {
	o.readRequirements(&spec.wireNode)
	o.Overlay = &Overlay{Price: spec.Price, PriceAdjustment: spec.PriceAdjustment, Capacity: spec.Capacity}
	o.readProviderFromKeys()
}

func (o *Object) readProviderFromKeys() {
	for _, entry := range o.Entries {
		// A managed controller has neither overlays nor v1beta1, so its domain says nothing here.
		owner := provider.ForKey(entry.Key)
		if !o.Provider.IsKnown() && !owner.Traits().Managed {
			o.Provider = owner
		}
	}
}
