// Package crdcheck validates objects against real CRDs with the API server's own libraries.
package crdcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	fieldpath "github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// CRD is a CustomResourceDefinition.
type CRD = apiextensionsv1.CustomResourceDefinition

// Set is some CRDs, ready to judge objects.
type Set struct {
	// Schema is what we can distill from the CRDs.
	Schema   *release.Schema
	versions map[string]*version
}

type version struct {
	structural *schema.Structural
	openAPI    validation.SchemaValidator
	cel        func() *cel.Validator // compiling takes tens of milliseconds, so it waits for an object
}

// isResourceRoot tells the libraries that a schema is that of a whole object, with its apiVersion, kind and metadata.
const isResourceRoot = true

// New prepares the CRDs.
func New(crds []*CRD) (*Set, error) {
	set := &Set{versions: map[string]*version{}}
	var kinds []*release.Kind
	for _, crd := range crds {
		kinds = append(kinds, release.Distill(crd))
		for _, served := range crd.Spec.Versions {
			if !served.Served || served.Schema == nil || served.Schema.OpenAPIV3Schema == nil {
				continue
			}
			prepared, err := newVersion(served.Schema.OpenAPIV3Schema)
			if err != nil {
				return nil, fmt.Errorf("CRD %s, version %s: %w", crd.Name, served.Name, err)
			}
			set.versions[crd.Spec.Group+"/"+served.Name+"/"+crd.Spec.Names.Kind] = prepared
		}
	}
	set.Schema = release.NewSchema(kinds...)
	return set, nil
}

func newVersion(external *apiextensionsv1.JSONSchemaProps) (*version, error) {
	var props apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(external, &props, nil)
	if err != nil {
		return nil, err
	}
	structural, err := schema.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	openAPI, _, err := validation.NewSchemaValidator(&props)
	compile := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structural, isResourceRoot, celconfig.PerCallLimit) })
	return &version{structural: structural, openAPI: openAPI, cel: compile}, err
}

// Verdict is what the API server would do with a create. Metadata is not judged.
type Verdict struct {
	Served  bool
	Pruned  []string
	Refused field.ErrorList
}

// Judge prunes, defaults and validates the object in the API server's order.
func (s *Set) Judge(data []byte) Verdict {
	var object map[string]any
	_ = json.Unmarshal(data, &object) // what is not an object has no kind, and so is not served
	v := s.versions[fmt.Sprintf("%v/%v", object["apiVersion"], object["kind"])]
	if v == nil {
		return Verdict{}
	}
	delete(object, "status")
	verdict := Verdict{Served: true}
	verdict.Pruned = pruning.PruneWithOptions(object, v.structural, isResourceRoot, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(object, v.structural)
	defaulting.Default(object, v.structural)
	verdict.Refused = validation.ValidateCustomResource(nil, object, v.openAPI)
	verdict.Refused = append(verdict.Refused, listtype.ValidateListSetsAndMaps(nil, v.structural, object)...)
	if !slices.ContainsFunc(verdict.Refused, blocksCEL) {
		refused, _ := v.cel().Validate(context.Background(), nil, v.structural, object, nil, celconfig.RuntimeCELCostBudget)
		verdict.Refused = append(verdict.Refused, refused...)
	}
	return verdict
}

// blocksCEL names the errors after which the API server does not run CEL.
func blocksCEL(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid}, err.Type)
}

// Validate gives the API server's verdict: in our words where the distilled schema saw the same fault, else in its own.
func (s *Set) Validate(data []byte) []release.Violation {
	verdict := s.Judge(data)
	violations := s.Schema.Validate(data)
	if !verdict.Served {
		return violations
	}
	if len(verdict.Refused) == 0 {
		return slices.DeleteFunc(violations, func(v release.Violation) bool {
			return v.Code != release.UnknownField && !strings.HasPrefix(v.Field, "metadata")
		})
	}
	ours := slices.Clone(violations)
	for _, err := range verdict.Refused {
		if !slices.ContainsFunc(ours, func(v release.Violation) bool { return explains(v, err) }) {
			violations = append(violations, violationOf(err))
		}
	}
	return violations
}

// wholeObject is how the libraries write the path of an error that has none.
const wholeObject = "<nil>"

func explains(v release.Violation, err *field.Error) bool {
	if v.Code == release.UnknownField {
		return false
	}
	return err.Field == wholeObject || fieldpath.Within(dotted(v.Field), dotted(err.Field))
}

// dotted evens out paths, since the libraries write a map's key after a dot or in brackets.
func dotted(path string) string { return strings.NewReplacer("[", ".", "]", "").Replace(path) }

func violationOf(err *field.Error) release.Violation {
	v := release.Violation{Code: release.Invalid, Field: strings.TrimPrefix(err.Field, wholeObject), Problem: err.Detail, Fix: "Change it to what the CRD asks for."}
	// User data often holds secrets, so no message shows any of it.
	if fieldpath.Within(v.Field, "spec.userData") {
		v.Problem = "the CRD refuses this value"
		return v
	}
	v.Value, _ = err.BadValue.(string)
	if v.Problem == "" {
		v.Problem = strings.ToLower(err.Type.String())
	}
	return v
}

// Named returns the set as a world holds it.
func (s *Set) Named(name string) *model.CRDs {
	return &model.CRDs{Schema: s.Schema, Name: name, Validate: s.Validate}
}
