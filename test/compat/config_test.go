//go:build compat

package compat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestDocumentedConfigKeys relies on the refusal of an unknown key, and so shows that too.
func TestDocumentedConfigKeys(t *testing.T) {
	with := func(config string) output {
		path := filepath.Join(t.TempDir(), "plumbline.yaml")
		must(t, os.WriteFile(path, []byte(config), 0o600))
		return plumbline(t, "check", "--config", path, "random.yaml")
	}
	page := released(t, "docs/configuration.md")
	keys := captured("", "(?m)^\\| `(\\w+)` \\|", page)
	if len(keys) == 0 {
		t.Fatal("docs/configuration.md shows no keys")
	}
	for _, key := range keys {
		if out := with(key + ": null\n"); out.status != 0 {
			t.Errorf("%s: %s", key, out)
		}
	}
	if out := with("removedKey: null\n"); out.status != 2 || !strings.Contains(out.stderr, "removedKey") {
		t.Errorf("want an unknown key refused, got %s", out)
	}
}
