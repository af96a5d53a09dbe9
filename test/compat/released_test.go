//go:build compat

package compat

import (
	"regexp"
	"testing"
)

func git(t *testing.T, args ...string) string {
	t.Helper()
	out := run(t, "git", args...)
	if out.status != 0 {
		t.Fatal(out)
	}
	return out.stdout
}

// released returns a file as the last release had it.
func released(t *testing.T, name string) string {
	t.Helper()
	return git(t, "show", fromMake(t, "RELEASED")+":"+name)
}

// releasedFiles lists the files of the last release that match, of which there must be some.
func releasedFiles(t *testing.T, pattern string) []string {
	t.Helper()
	names := regexp.MustCompile("(?m)"+pattern).FindAllString(git(t, "ls-tree", "-r", "--full-tree", "--name-only", fromMake(t, "RELEASED")), -1)
	if len(names) == 0 {
		t.Fatalf("the release has no file that matches %s", pattern)
	}
	return names
}

// mentions reports whether the text has the name as a whole word.
func mentions(text, name string) bool {
	return regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(name) + `($|[^\w-])`).MatchString(text)
}
