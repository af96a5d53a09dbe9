// Package testrepo writes small repositories for tests, and describes what was read from them.
package testrepo

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// Files maps slash-separated names to contents.
type Files map[string]string

// Enter writes the files to a new folder, and makes it the working folder.
func Enter(t testing.TB, files Files) {
	t.Helper()
	t.Chdir(t.TempDir())
	Write(t, files)
}

// Write writes the files below the working folder.
func Write(t testing.TB, files Files) {
	t.Helper()
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// Open is Enter, and opens the folder as a repository.
func Open(t testing.TB, files Files) *manifest.Repository {
	t.Helper()
	Enter(t, files)
	repo, err := manifest.OpenRepository(".")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = repo.Close() })
	return repo
}

// Pool returns a valid NodePool. Its one requirement is on line 10, and a field of spec can be appended.
func Pool(name string) string {
	return `apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: ` + name + `
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements:
      - {key: kubernetes.io/arch, operator: In, values: [amd64]}
`
}

// Describe gives one line for a document, or for the error that came in its place.
func Describe(doc *manifest.Document, err error) string {
	var notice *manifest.Notice
	switch {
	case errors.As(err, &notice) && notice.Kind == manifest.Unread:
		return "unread " + notice.Error()
	case errors.As(err, &notice) && notice.Kind == manifest.Unbuilt:
		return "unbuilt " + notice.Error()
	case errors.As(err, &notice):
		return "note " + notice.Error()
	case err != nil:
		return "error " + err.Error()
	}
	var object struct{ Metadata struct{ Name string } }
	_ = json.Unmarshal(doc.JSON, &object) // a name of another type is left empty
	line := fmt.Sprintf("%s %s in %s", doc.Kind, object.Metadata.Name, doc.File)
	if doc.Rendering != nil {
		line += " from " + doc.Rendering.String()
	}
	if doc.Guessed {
		line += ", guessed"
	}
	if doc.Partial {
		line += ", partial"
	}
	return line
}

// DescribeOutput gives one line for each document and then each problem.
func DescribeOutput(out manifest.Output) []string {
	var lines []string
	for _, doc := range out.Documents {
		lines = append(lines, Describe(doc, nil))
	}
	for _, problem := range out.Problems {
		lines = append(lines, Describe(nil, problem))
	}
	return lines
}

// Expect compares lines with patterns, in which "..." stands for any text.
func Expect(t testing.TB, got []string, want ...string) {
	t.Helper()
	matches := func(line, pattern string) bool {
		return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\.\.\.`, ".*") + "$").MatchString(line)
	}
	if !slices.EqualFunc(got, want, matches) {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}
