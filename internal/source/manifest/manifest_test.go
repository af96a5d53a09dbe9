package manifest_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

const pool = "apiVersion: karpenter.sh/v1\nkind: NodePool\nspec:\n  weight: 5\n"

// summary lists each object with where its weight is, and each error with its line.
func summary(t *testing.T, input string) (found []string) {
	for doc, err := range manifest.Parse("f", strings.NewReader(input)) {
		if syntax := new(manifest.SyntaxError); errors.As(err, &syntax) {
			found = append(found, fmt.Sprint(syntax.Line, ": ", syntax.Problem, " ", syntax.Remedy))
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		at := doc.Locate("spec.weight")
		found = append(found, fmt.Sprintf("%s@%d:%d%s", doc.Kind, at.Line, at.Column, strings.Join(doc.DuplicateFields(), "")))
	}
	return found
}

func TestForms(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(pool, "\n", "\r\n"))
	const asJSON = `{"apiVersion":"karpenter.sh/v1","kind":"NodePool","spec":{"weight":5}}`
	bomb := "a: &a " + strings.Repeat("x", 1<<20) + "\nb: &b [*a, *a, *a, *a, *a]\nc: [*b, *b, *b, *b]\n"
	for name, c := range map[string]struct{ input, want string }{
		"mark":             {"\ufeff" + pool, "NodePool@4:3"},
		"PowerShell":       {utf16, "NodePool@4:3"},
		"many":             {"---\n# empty\n--- # note\n" + pool + "---\n- a list\n---\nkind: Pod\n...\n", "NodePool@7:3|Pod@11:1"},
		"no last newline":  {strings.TrimSpace(pool), "NodePool@4:3"},
		"typed list":       {"apiVersion: karpenter.sh/v1\nkind: NodePoolList\nitems:\n- spec: {weight: 1}\n", "NodePool@4:10"},
		"merge key":        {"kind: List\nitems:\n- &p {kind: A, spec: {weight: 1}}\n- <<: *p\n  kind: B\n", "A@3:23|B@3:23"},
		"duplicate":        {pool + "  weight: 6\n", "NodePool@5:3spec.weight"},
		"JSON stream":      {asJSON + "\n" + asJSON, "NodePool@1:59|NodePool@2:59"},
		"JSON with tabs":   {"{\n\t\"kind\": \"A\",\n\t\"spec\": {\"weight\": 1}\n}", "A@3:11"},
		"JSON escapes":     {`{"kind": "A", "note": "\ud83d\ude00 \/",` + "\n" + `"spec": {"weight": 1, "weight": 2}}`, "A@2:23spec.weight"},
		"placeholder":      {pool + "  zones: [${ZONE}]\n", "NodePool@4:3"},
		"broken, then not": {"a: [\n---\n" + pool, "1: this is not valid YAML|NodePool@6:3"},
		"bare CR":          {"a: 1\r---\r" + pool, "1: its lines end in a carriage return alone"},
		"tab":              {pool + "\tlimits: {}\n", "5: this is not valid YAML: found a tab"},
		"no-break space":   {pool + "  limits:\u00a0{}\n  replicas: 1\n", "5: this is not valid YAML: could not find expected ':' Replace the no-break spaces"},
		"code fence":       {"```yaml\n" + pool + "```\n", "1: this is not valid YAML: this line is a Markdown code fence"},
		"closing fence":    {pool + "```\n", "5: this is not valid YAML: this line is a Markdown code fence"},
		"template":         {pool + "{{- if .Values.a }}\n", "5: this is a template"},
		"quoted template":  {pool + "  replicas: '{{ .Values.a }}'\n", "5: this is a template"},
		"annotation":       {pool + "metadata: {annotations: {a: '{{ b }}'}}\n", "NodePool@4:3"},
		"aliases":          {bomb, "1: its aliases expand"},
		"nesting":          {"a: " + strings.Repeat("[", 20_000), "1: this is not valid YAML: exceeded max depth"},
		"size":             {pool + "---\na: " + strings.Repeat("x", 17<<20), "NodePool@4:3|6: this document is larger than 16 MiB"},
		"size of JSON":     {`{"a": "` + strings.Repeat("x", 40<<20), "1: this document is larger than 16 MiB"},
	} {
		got, want := summary(t, c.input), strings.Split(c.want, "|")
		if !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestLongListsKeepTheirLines(t *testing.T) {
	const items = 9000
	for name, c := range map[string]struct{ input, last string }{
		"YAML": {"apiVersion: v1\nitems:\n" + strings.Repeat("- kind: NodePool\n  spec:\n    weight: 5\n", items) + "kind: List\n", fmt.Sprintf("NodePool@%d:5", 2+3*items)},
		"JSON": {`{"items": [` + strings.Repeat("\n{\"kind\": \"NodePool\",\n  \"spec\": {\"weight\": 5}},", items-1) + "\n{\"kind\": \"NodePool\",\n  \"spec\": {\"weight\": 5}}], \"kind\": \"List\"}", fmt.Sprintf("NodePool@%d:12", 1+2*items)},
	} {
		if got := summary(t, c.input); len(got) != items || got[items-1] != c.last {
			t.Errorf("%s: %d objects, the last %q, want %s", name, len(got), got[len(got)-1], c.last)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{pool, "kind: List\nitems:\n- &p {kind: A, spec: {weight: [1, '2']}}\n- <<: [*p]\n", `{"kind":"A"} {"kind":"B","items":[{"a":1}]}`, pool + "  weight: ${A}\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for doc, err := range manifest.Parse("f", strings.NewReader(input)) {
			if err != nil {
				continue
			}
			if !json.Valid(doc.JSON) || doc.Locate("spec.weight[0]").Line < 1 {
				t.Errorf("%q gave %s", input, doc.JSON)
			}
			doc.DuplicateFields()
			_, _ = manifest.Rewrite(input, []manifest.Edit{{Document: doc, Field: field.Path{"spec", "weight"}}})
		}
	})
}

func TestLongSchemaWhoseItemsIsAnObject(t *testing.T) {
	schema := `{"items": {"type": "string", "enum": ["a"]}, "description": "` + strings.Repeat("x", 20_000) + `"}`
	if got := summary(t, schema); got != nil {
		t.Errorf("got %q", got)
	}
}
