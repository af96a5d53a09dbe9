package release

import (
	"encoding/json"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Distill reduces a CRD to facts. A CEL rule that it does not recognise is left out, so it refuses nothing.
// Of a NodeClass it keeps only which fields exist.
func Distill(crd *apiextensionsv1.CustomResourceDefinition) *Kind {
	kind := &Kind{Group: crd.Spec.Group, Name: crd.Spec.Names.Kind, Plural: crd.Spec.Names.Plural, served: map[string]*node{}}
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			kind.StorageVersion = version.Name
		}
		if !version.Served {
			continue
		}
		root := &node{KeepsUnknown: true}
		if version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			root = distill(version.Schema.OpenAPIV3Schema, crd.Spec.Group == karpenterGroup)
			// The API server owns metadata, and drops the status of what is applied.
			for _, name := range []string{"apiVersion", "kind", "metadata", "status"} {
				root.fields[name] = (&node{KeepsUnknown: true}).seal()
			}
		}
		kind.served[version.Name] = root.seal()
	}
	return kind
}

func distill(props *apiextensionsv1.JSONSchemaProps, withConstraints bool) *node {
	n := &node{fields: map[string]*node{}, KeepsUnknown: props.XPreserveUnknownFields != nil && *props.XPreserveUnknownFields}
	for name, child := range props.Properties {
		n.fields[name] = distill(&child, withConstraints).seal()
	}
	switch {
	case props.Items != nil && props.Items.Schema != nil:
		n.element = distill(props.Items.Schema, withConstraints).seal()
	case props.AdditionalProperties != nil && props.AdditionalProperties.Schema != nil:
		n.element = distill(props.AdditionalProperties.Schema, withConstraints).seal()
	case props.AdditionalProperties != nil:
		n.KeepsUnknown = true
	}
	if withConstraints {
		n.constrain(props)
	}
	return n
}

func (n *node) constrain(props *apiextensionsv1.JSONSchemaProps) {
	n.Type, n.Minimum, n.Maximum = props.Type, props.Minimum, props.Maximum
	if props.XIntOrString {
		n.Type = typeIntOrString
	}
	switch n.Type {
	case typeString, typeIntOrString:
		n.Pattern, n.MaxSize, n.Format = props.Pattern, props.MaxLength, props.Format
		if props.MinLength != nil {
			n.MinSize = *props.MinLength
		}
	case typeArray:
		n.MaxSize, n.Unique = props.MaxItems, props.XListType != nil && *props.XListType == "set"
		if props.MinItems != nil {
			n.MinSize = *props.MinItems
		}
	case typeObject:
		n.MaxSize = props.MaxProperties
	}
	for _, choice := range props.Enum {
		var value string
		if json.Unmarshal(choice.Raw, &value) == nil {
			n.Enum = append(n.Enum, value)
		}
	}
	slices.Sort(n.Enum)
	for _, name := range props.Required {
		if props.Properties[name].Default == nil {
			n.Required = append(n.Required, name)
		}
	}
	for _, validation := range props.XValidations {
		n.recognise(validation.Rule)
	}
}
