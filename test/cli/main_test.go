// Package cli tests the built program from outside: by its exit status, its output and the files that it leaves.
package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

func TestMain(m *testing.M) { program.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// parallel runs a subtest beside the others.
func parallel(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

func wantStatus(t *testing.T, result program.Result, status int) {
	t.Helper()
	if result.Status != status {
		t.Errorf("want status %d from %s", status, result)
	}
}

func wantShown(t *testing.T, result program.Result, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(result.Output(), word) {
			t.Errorf("want %q from %s", word, result)
		}
	}
}

func wantNotShown(t *testing.T, result program.Result, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(result.Output(), word) {
			t.Errorf("want no %q from %s", word, result)
		}
	}
}

// like describes findings. An empty field matches any, but for severity: there it matches errors and warnings.
type like struct {
	rule, severity, name string
	// mention is a part of the finding's file or of its words.
	mention string
}

func (l like) matches(f program.Finding) bool {
	return (l.rule == "" || l.rule == f.Rule) &&
		(l.name == "" || l.name == f.Name) &&
		(l.severity == f.Severity || l.severity == "" && f.Severity != "note") &&
		strings.Contains(f.File+" "+f.Words(), l.mention)
}

func wantFinding(t *testing.T, report program.Report, want like) {
	t.Helper()
	if !slices.ContainsFunc(report.Findings, want.matches) {
		t.Errorf("want a finding like %+v from %s", want, report)
	}
}

func wantNoFinding(t *testing.T, report program.Report, unwanted like) {
	t.Helper()
	if slices.ContainsFunc(report.Findings, unwanted.matches) {
		t.Errorf("want no finding like %+v from %s", unwanted, report)
	}
}

// wantClean allows notes.
func wantClean(t *testing.T, report program.Report) {
	t.Helper()
	wantStatus(t, report.Result, 0)
	wantNoFinding(t, report, like{})
}
