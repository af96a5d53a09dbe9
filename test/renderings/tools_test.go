//go:build renderings

package renderings

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// A sample has a chart in chart/. It is rendered with its defaults, with each file in values/, and with all of those.
// The charts in packed/ become archives in chart/charts/ first.
func TestHelm(t *testing.T) {
	eachSample(t, "helm", func(t *testing.T, s sample) {
		for _, subchart := range s.glob(t, "packed/*") {
			s.run(t, "HELM", "package", subchart, "--destination", "chart/charts")
		}
		must(t, os.RemoveAll(s.path("packed")))

		files := s.glob(t, "values/*")
		installs := append([][]string{nil}, slices.Collect(slices.Chunk(files, 1))...)
		if len(files) > 1 {
			installs = append(installs, files)
		}
		for _, values := range installs {
			name, args := "defaults", []string{"template", "chart"}
			for _, file := range values {
				name += "+" + path.Base(file)
				args = append(args, "--values", file)
			}
			t.Run(name, func(t *testing.T) {
				compare(t, s.read(t, "chart", values...), objectsIn(t, s.run(t, "HELM", args...)))
			})
		}
	})
}

// A sample's kustomizations in overlays/ are applied. Each is read alone, and then the whole sample, where a base, a
// component or a patch must add no object of its own.
func TestKustomize(t *testing.T) {
	eachSample(t, "kustomize", func(t *testing.T, s sample) {
		var all objects
		for _, overlay := range s.find(t, "overlays/*") {
			built := objectsIn(t, s.run(t, "KUSTOMIZE", "build", "--enable-helm", "--helm-command", program(t, "HELM"), overlay))
			all = append(all, built...)
			t.Run(path.Base(overlay), func(t *testing.T) { compare(t, s.read(t, overlay), built) })
		}
		t.Run("whole", func(t *testing.T) { compare(t, s.read(t, "."), all) })
	})
}

// A sample's helmfile has the environments staging and production.
func TestHelmfile(t *testing.T) {
	eachSample(t, "helmfile", func(t *testing.T, s sample) {
		left := s.read(t, ".")
		for _, environment := range []string{"staging", "production"} {
			isThere := func(doc *manifest.Document) bool {
				return doc.Deployer != nil && doc.Deployer.Destination == environment
			}
			ours := slices.DeleteFunc(slices.Clone(left), func(doc *manifest.Document) bool { return !isThere(doc) })
			left = slices.DeleteFunc(left, isThere)
			t.Run(environment, func(t *testing.T) {
				rendered := s.run(t, "HELMFILE", "--helm-binary", program(t, "HELM"), "--environment", environment, "template", "--skip-deps")
				compare(t, ours, objectsIn(t, rendered))
			})
		}
		for _, object := range objectsOf(t, left) {
			t.Errorf("only Plumbline makes, in no environment:\n%s", object)
		}
	})
}

// A sample is a root module, which gets a plain plan.
func TestOpenTofu(t *testing.T) {
	eachSample(t, "opentofu", func(t *testing.T, s sample) {
		ours := s.read(t, ".")

		s.dropProviders(t)
		s.run(t, "TOFU", "init", "-no-color", "-input=false", "-plugin-dir", t.TempDir()) // so no registry is asked
		s.run(t, "TOFU", "plan", "-no-color", "-input=false", "-out", "plan")
		var plan struct {
			Changes []struct {
				Change struct {
					After struct{ Input json.RawMessage }
				}
			} `json:"resource_changes"`
		}
		must(t, json.Unmarshal(s.run(t, "TOFU", "show", "-json", "plan"), &plan))
		var theirs objects
		for _, resource := range plan.Changes {
			body := resource.Change.After.Input
			var text string
			if json.Unmarshal(body, &text) == nil {
				body = []byte(text)
			}
			theirs.add(t, body)
		}
		compare(t, ours, theirs)
	})
}

var (
	resourceType = regexp.MustCompile(`\b(kubernetes|kubectl)_manifest\b`)
	bodyArgument = regexp.MustCompile(`(?m)^  (manifest|yaml_body) +=`)
)

// dropProviders turns each resource that applies an object into the built-in terraform_data, with the same expression.
func (s sample) dropProviders(t *testing.T) {
	t.Helper()
	must(t, filepath.WalkDir(string(s), func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, ".tf") && !strings.HasSuffix(file, ".tofu") {
			return err
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		text = resourceType.ReplaceAll(text, []byte("terraform_data"))
		return os.WriteFile(file, bodyArgument.ReplaceAll(text, []byte("  input =")), 0o600)
	}))
}
