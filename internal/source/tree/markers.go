package tree

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// marker matches what a README tells its reader to replace, or a script does with sed.
var marker = regexp.MustCompile(strings.Join([]string{
	alreadyUnknown.String(),
	`<<?[A-Za-z][\w .-]*>>?`, `__[A-Z][A-Z0-9_]*__`, `@@\w+@@`, `%%?[A-Z][A-Z0-9_]+%%?`, `\$[A-Za-z]\w+`, `#?\{[A-Za-z]\w*\}#?`, `%[sd]\b`,
	// Capitals alone are no sign, since ON_DEMAND is a common mistake. These words say what belongs in their place.
	`\b[A-Z][A-Z0-9_]*_(NAME|ID|ARN|ROLE|ZONE|AZ|REGION|TYPE|FAMILY|ARCH|LIMIT|SIZE|VERSION|ALIAS|HERE|PLACEHOLDER)S?\b`,
	`\b(YOUR_|REPLACE|CHANGE_?ME|PLACEHOLDER)[A-Z0-9_]*\b`,
}, "|"))

var alreadyUnknown = regexp.MustCompile(`\$\{[^{}]*\}|\$\([^()]*\)`)

// markersAsUnknown rewrites the markers in Karpenter's objects as unknown values, and adds a note for each file with one.
func markersAsUnknown(out *manifest.Output, textOf func(file string) []byte) {
	noted := map[string]bool{}
	for _, doc := range out.Documents {
		if !doc.IsKarpenters() || !mayHoldMarker(doc.JSON) {
			continue
		}
		var m markers
		m.rewrite(doc)
		if m.first == "" || noted[doc.File] {
			continue
		}
		noted[doc.File] = true
		written := textOf(doc.File)
		// A marker that a patch brought in is not in the file, and is shown at its start.
		before := written[:max(bytes.Index(written, []byte(m.first)), 0)]
		out.Problems = append(out.Problems, &manifest.Notice{
			Kind: manifest.Fallback, File: doc.File, Line: 1 + bytes.Count(before, []byte("\n")),
			Problem: text.Quote(m.first) + " looks like a placeholder, so it and any others in this file were taken as unknown",
			Remedy:  "Fill it in before the file is applied. To check the file as it stands, run: plumbline check - < " + manifest.Argument(doc.File),
		})
	}
}

// mayHoldMarker spares most objects a second decoding. JSON may write < as an escape.
func mayHoldMarker(object []byte) bool {
	holds := func(part string) bool { return bytes.Contains(object, []byte(part)) }
	hasInnerPercent := bytes.Count(object, []byte("%")) > bytes.Count(object, []byte(`%"`))
	return bytes.ContainsAny(object, `<\$_#`) || hasInnerPercent || slices.ContainsFunc([]string{"@@", `}"`, "}-", "PLACE", "CHANGE"}, holds)
}

// markers rewrites one object, and remembers the first marker in it.
type markers struct{ first string }

func (m *markers) rewrite(doc *manifest.Document) {
	decoder := json.NewDecoder(bytes.NewReader(doc.JSON))
	decoder.UseNumber()
	var root any
	if decoder.Decode(&root) != nil {
		return
	}
	rewritten, err := json.Marshal(m.replaceIn(root, false))
	if err == nil && m.first != "" {
		doc.JSON = rewritten
	}
}

// replaceIn is told where any label value is valid. A marker that is one, such as SMALL_SIZE, is meant as it stands there.
func (m *markers) replaceIn(value any, takesAnyWord bool) any {
	switch typed := value.(type) {
	case string:
		if takesAnyWord && len(validation.IsValidLabelValue(typed)) == 0 {
			return typed
		}
		return m.replace(typed)
	case []any:
		for i, item := range typed {
			typed[i] = m.replaceIn(item, takesAnyWord)
		}
	case map[string]any:
		replaced := make(map[string]any, len(typed))
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			if key == "userData" || key == "annotations" {
				replaced[key] = typed[key] // free text
			} else {
				replaced[m.replaceInKey(key)] = m.replaceIn(typed[key], holdsAnyWord(typed, key, takesAnyWord))
			}
		}
		return replaced
	}
	return value
}

// holdsAnyWord reports whether a map's field is, or holds, the values of the user's own labels, taints or tags.
func holdsAnyWord(fields map[string]any, name string, isInLabels bool) bool {
	isCustom := func(key string) bool { return provider.ForKey(key).IsCustom(provider.ForKey(key).Canonical(key)) }
	switch key, _ := fields["key"].(string); {
	case isInLabels:
		return isCustom(name)
	case name == "values" || name == "value":
		return isCustom(key)
	}
	return name == "labels" || name == "tags"
}

// replaceInKey leaves a key such as NODE_TYPE, which is a fair name for a label or a tag.
func (m *markers) replaceInKey(key string) string {
	if !strings.ContainsAny(key, "<@%${") && !strings.Contains(key, "__") {
		return key
	}
	return m.replace(key)
}

func (m *markers) replace(written string) string {
	return marker.ReplaceAllStringFunc(written, func(found string) string {
		if alreadyUnknown.MatchString(found) {
			return found
		}
		m.first = cmp.Or(m.first, found)
		return manifest.Unknown(strings.Trim(found, "<>_@%$#{}"))
	})
}
