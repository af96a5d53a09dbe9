//go:build compat

package compat

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/plumbline-k8s/plumbline"

// aroundSnippet makes a file of a block of docs/go-api.md.
const aroundSnippet = `package snippet

import (
	"fmt"

	"` + module + `/pkg/catalog"
	"` + module + `/pkg/model"
	"` + module + `/pkg/validate"
)

func _(data []byte) error {
SNIPPET
	return nil
}
`

// TestDocumentedGoCompiles builds the release's examples, and the code and the names in its docs/go-api.md, as an importer would.
// The examples are not run, since the wording of a message is no promise.
func TestDocumentedGoCompiles(t *testing.T) {
	files := map[string]string{"names/names.go": string(read(t, "names.go"))}
	for _, name := range releasedFiles(t, `^(pkg/.*/example.*_test|examples/.*)\.go$`) {
		files[name] = released(t, name)
	}
	snippets := captured("", "(?s)```go\n(.*?)```", released(t, "docs/go-api.md"))
	if len(snippets) == 0 {
		t.Fatal("docs/go-api.md shows no code")
	}
	for i, snippet := range snippets {
		files["snippet/"+string(rune('a'+i))+".go"] = strings.Replace(aroundSnippet, "SNIPPET", snippet, 1)
	}
	if out, err := compile(t, files); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestEveryDocumentedNameIsHeld(t *testing.T) {
	held := string(read(t, "names.go"))
	for _, name := range captured("", "`((?:\\w+\\.)?[A-Z]\\w*)`", released(t, "docs/go-api.md")) {
		if !mentions(held, name[strings.LastIndex(name, ".")+1:]) {
			t.Errorf("docs/go-api.md shows %s, and testdata/names.go does not use it", name)
		}
	}
}

func TestARemovedGoNameIsNoticed(t *testing.T) {
	names := strings.Replace(string(read(t, "names.go")), "engine.Audit(", "engine.Removed(", 1)
	out, err := compile(t, map[string]string{"names/names.go": names})
	if err == nil || !strings.Contains(out, "engine.Removed undefined") {
		t.Errorf("want a complaint of the missing method, got %v: %s", err, out)
	}
}

// compile builds the files, tests among them, in a module that imports this checkout and has its requirements.
func compile(t *testing.T, files map[string]string) (string, error) {
	checkout, err := filepath.Abs("../..")
	must(t, err)
	requirements := regexp.MustCompile(`(?m)^module .*$`).ReplaceAllString(string(read(t, "../../../go.mod")), "module example.com/importer")
	files["go.mod"] = requirements + "\nrequire " + module + " v0.0.0\nreplace " + module + ` => "` + filepath.ToSlash(checkout) + "\"\n"
	files["go.sum"] = string(read(t, "../../../go.sum"))
	root := t.TempDir()
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	out, err := exec.Command("go", "-C", root, "test", "-vet=off", "-run", "^$", "./...").CombinedOutput()
	return string(out), err
}
