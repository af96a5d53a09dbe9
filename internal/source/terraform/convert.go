package terraform

import (
	"encoding/json"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// asYAML is text as it is handed to the manifest reader.
func asYAML(text string) []byte { return []byte(withPlaceholders(fitUnknownLines(text))) }

// plain turns a value into what encoding/json would decode.
func plain(value cty.Value) any {
	switch {
	case value.IsNull():
		return nil
	case isMap(value):
		object := map[string]any{}
		for key, element := range value.Elements() {
			object[withPlaceholders(key.AsString())] = plain(element)
		}
		return object
	case isCollection(value):
		list := []any{}
		for _, element := range value.Elements() {
			list = append(list, plain(element))
		}
		return list
	case value.Type() == cty.Bool:
		return value.True()
	case value.Type() == cty.Number:
		number, _ := value.AsBigFloat().Float64()
		return number
	default:
		return withPlaceholders(value.AsString())
	}
}

// asSent returns the JSON that kubernetes_manifest sends. The provider leaves out nulls, and converts each scalar to
// the type that the CRD asks for, so that values = [4] is right there though it is wrong in YAML.
func asSent(content map[string]any) ([]byte, error) {
	dropNulls(content)
	data, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	apiVersion, _ := content["apiVersion"].(string)
	newest, err := release.ID{}.For(provider.ForGroup(provider.Domain(apiVersion)))
	if err != nil {
		return nil, err
	}
	mistyped := map[string]bool{}
	for _, violation := range newest.Schema.Validate(data) {
		if violation.Code == release.WrongType {
			mistyped[field.Parse(violation.Field).Pointer()] = true
		}
	}
	if len(mistyped) == 0 {
		return data, nil
	}
	return json.Marshal(convertScalars(content, nil, mistyped))
}

func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, element := range value {
			if element == nil {
				delete(value, key)
			}
			dropNulls(element)
		}
	case []any:
		for _, element := range value {
			dropNulls(element)
		}
	}
}

func convertScalars(value any, at field.Path, mistyped map[string]bool) any {
	switch value := value.(type) {
	case map[string]any:
		for key, element := range value {
			value[key] = convertScalars(element, at.Child(key), mistyped)
		}
	case []any:
		for i, element := range value {
			value[i] = convertScalars(element, at.Index(i), mistyped)
		}
	default:
		if mistyped[at.Pointer()] {
			return otherType(value)
		}
	}
	return value
}

// otherType quotes a number or a boolean, and unquotes a string that spells one.
func otherType(scalar any) any {
	switch scalar := scalar.(type) {
	case float64:
		return strconv.FormatFloat(scalar, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(scalar)
	case string:
		number, err := strconv.ParseInt(scalar, 10, 64)
		if err == nil {
			return number
		}
		if scalar == "true" || scalar == "false" {
			return scalar == "true"
		}
	}
	return scalar
}
