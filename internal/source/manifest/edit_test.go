package manifest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

func TestRewrite(t *testing.T) {
	const head = "apiVersion: v1\nkind: Sample\n"
	for name, c := range map[string]struct {
		before string
		// edits are fields to remove, or field=value.
		edits []string
		after string
	}{
		"the last label, and the comments around it": {
			before: "metadata: # ours\n  # above\n  labels: # beside\n    # why\n    a: b # how\n    # below\nspec: {}\n",
			edits:  []string{"[metadata][labels][a]"},
			after:  "# ours\n  # above\n  # beside\n    # why\n    # how\n    # below\nspec: {}\n",
		},
		"all of several labels": {
			before: "metadata:\n  name: é\n  labels:\n    a: b\n\n    c: d\n",
			edits:  []string{"[metadata][labels][c]", "[metadata][labels][a]"},
			after:  "metadata:\n  name: é\n\n",
		},
		"an item with comments in it": {
			before: "list:\n  - a: 1 # first\n    # second\n    b: [x]\n  - c\n",
			edits:  []string{"[list][0]"},
			after:  "list:\n  # first\n  # second\n  - c\n",
		},
		"the last item": {
			before: "list: # all\n- a\nnext: 1",
			edits:  []string{"[list][0]"},
			after:  "list: [] # all\nnext: 1",
		},
		"the key behind a dash": {
			before: "list:\n- a: 1 # why\n  b: 2\n- a: 1\n  b: 2\n",
			edits:  []string{"[list][0][a]", "[list][1][a]", "[list][1][b]=3"},
			after:  "list:\n- # why\n  b: 2\n- b: 3\n",
		},
		"the ends of a flow list": {
			before: "list: [a, 'é', {b: c}, d]\n",
			edits:  []string{"[list][3]", "[list][2]", "[list][0]", "[list][1]=e"},
			after:  "list: ['e']\n",
		},
		"all of a flow map with a closing comma": {
			before: "map: {a: b, c: d,}\n",
			edits:  []string{"[map][a]", "[map][c]"},
			after:  "map: {}\n",
		},
		"comments in a flow list": {
			before: "list: [\n  a, # first\n  b, # second ]\n  c\n]\n",
			edits:  []string{"[list][0]", "[list][2]"},
			after:  "list: [\n  # first\n  b # second ]\n  \n]\n",
		},
	} {
		for ends, lineEnd := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(name+"/"+ends, func(t *testing.T) {
				before := strings.ReplaceAll(head+c.before, "\n", lineEnd)
				cuts, err := manifest.Rewrite(before, editsOf(t, before, c.edits...))
				got := before
				for _, cut := range slices.Backward(cuts) {
					got = got[:cut.Start] + cut.With + got[cut.End:]
				}
				want := strings.ReplaceAll(head+c.after, "\n", lineEnd)
				if err != nil || got != want {
					t.Errorf("got %q, %v\nwant %q", got, err, want)
				}
			})
		}
	}
}

func TestRewriteRefusesAFieldThatIsNotThere(t *testing.T) {
	const text = "apiVersion: v1\nkind: Sample\n"
	_, err := manifest.Rewrite(text, editsOf(t, text, "[spec]"))
	if err == nil {
		t.Error("there is no error")
	}
}

func editsOf(t *testing.T, text string, written ...string) []manifest.Edit {
	t.Helper()
	var edits []manifest.Edit
	for doc, err := range manifest.Parse("", strings.NewReader(text)) {
		if err != nil {
			t.Fatal(err)
		}
		for _, edit := range written {
			path, value, _ := strings.Cut(edit, "=")
			edits = append(edits, manifest.Edit{Document: doc, Field: field.Parse(path), Value: value})
		}
	}
	return edits
}
