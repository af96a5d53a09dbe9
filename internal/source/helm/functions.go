package helm

import (
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// functions returns what takes the place of Helm's own template functions.
func (r *renderer) functions() map[string]any {
	functions := map[string]any{
		"lookup": func(_, _, _, _ string) map[string]any {
			r.ReadsCluster = true
			return map[string]any{}
		},
		// The rest of the object is still worth checking.
		"required": func(complaint string, value any) any {
			if value != nil && value != "" {
				return value
			}
			if r.Lacking == nil {
				r.Lacking = r.complaintOf(complaint)
			}
			return manifest.Unknown("required")
		},
	}
	// What these give differs from one install to the next.
	for _, name := range []string{"getHostByName", "uuidv4", "randAlpha", "randAlphaNum", "randAscii", "randBytes", "randNumeric"} {
		functions[name] = func(...any) string { return manifest.Unknown(name) }
	}
	return functions
}

// complaintOf places the text of a required or a fail. It is repeated only where a template spells it out, since printf
// may have put a value into it.
func (r *renderer) complaintOf(complaint string) *failure {
	for _, t := range r.Templates {
		if before, _, isLiteral := strings.Cut(t.File.Text, strconv.Quote(complaint)); isLiteral && complaint != "" {
			return &failure{File: t.File.Path, Line: 1 + strings.Count(before, "\n"), Cause: "it says " + text.Quote(complaint)}
		}
	}
	return &failure{Cause: "it finds fault with the values"}
}
