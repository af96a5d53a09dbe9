package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// Values is a values file.
type Values struct {
	file *file
	data map[string]any
	used bool
}

// WasUsed reports whether some chart has been rendered with the values.
func (v *Values) WasUsed() bool { return v.used }

// ParseValues reads the text of a values file, which findings show at path.
func ParseValues(path string, text []byte) (*Values, error) {
	if err := manifest.CheckAliases(text); err != nil {
		return nil, fmt.Errorf("values file %s: %w", path, err)
	}
	data, err := loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("values file %s: %s", path, redact.Cause(err))
	}
	return &Values{file: &file{Path: path, Text: string(text), Content: sniff.Text(text)}, data: data}, nil
}

// furtherValues returns the files such as values-prod.yaml in the chart's folder that bear on Karpenter's objects.
func (s *chartSource) furtherValues() []*file {
	var further []*file
	for _, other := range s.chart.Files {
		if !strings.Contains(other.Name, "values") || !manifest.HasManifestName(other.Name) {
			continue
		}
		source := s.fileOf(other.Data)
		values, err := ParseValues(source.Path, other.Data)
		if err == nil && !source.Content.HoldsObject() && s.objectsReadAnyOf(values.data) {
			further = append(further, source)
		}
	}
	return further
}

func (s *chartSource) objectsReadAnyOf(values map[string]any) bool {
	for key := range values {
		if slices.ContainsFunc(s.holders, func(holder *file) bool { return strings.Contains(holder.Text, "Values."+key) }) {
			return true
		}
	}
	return false
}

// unknownLine matches a line on which a missing chart's template was to write some keys of a map.
var unknownLine = regexp.MustCompile(`(?m)^( +)(\$\{[\w.]+\})[ \t\r]*$`)

// markUnknownKeys makes such lines valid YAML beside other keys, and reports whether there were any.
func markUnknownKeys(document string) (string, bool) {
	marked := unknownLine.ReplaceAllString(document, "$1$2: $2")
	return marked, marked != document
}

// blanksAsUnknown replaces nulls, empty strings and the empty lists that the template does not spell out. A default is
// left blank where each install has to fill it in.
func blanksAsUnknown(object []byte, template string) []byte {
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return object
	}
	filled, err := json.Marshal(fillBlanks(value, template))
	if err != nil {
		return object
	}
	return filled
}

func fillBlanks(value any, template string) any {
	switch typed := value.(type) {
	case map[string]any:
		for key, inner := range typed {
			list, isList := inner.([]any)
			if isList && len(list) == 0 && !strings.Contains(template, key+": []") {
				inner = nil
			}
			typed[key] = fillBlanks(inner, template)
		}
	case []any:
		for i, inner := range typed {
			typed[i] = fillBlanks(inner, template)
		}
	default:
		if value == nil || value == "" {
			return manifest.Unknown("value")
		}
	}
	return value
}

// CheckAssignments returns an error for text that --set does not take.
func CheckAssignments(assignments string) error {
	_, err := strvals.Parse(assignments)
	return err
}

// SetValues holds assignments as --set takes them.
func SetValues(assignments string, areStrings bool) *Values {
	return &Values{file: &file{Set: assignments, IsString: areStrings}}
}
