package program

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// Report is the output of -o json. It is written out here, so that a change to the product's own types fails a test.
type Report struct {
	Result       `json:"-"`
	Findings     []Finding
	Environments []struct{ Name, Release, ReleaseFrom string }
	Pools        []struct {
		Name, Verdict string
		Reasons       []string
	}
}

// Finding is one entry of a report.
type Finding struct {
	Rule, Severity, Kind, Name, Field, Message, Remedy, File string
}

// Words is what the finding tells the user, without its place.
func (f Finding) Words() string {
	return strings.Join([]string{f.Kind, f.Name, f.Field, f.Message, f.Remedy}, " ")
}

// RunJSON runs plumbline with -o json, and ends the test unless that gives a report.
func RunJSON(t testing.TB, dir string, args ...string) Report {
	t.Helper()
	return Parse(t, Run(t, dir, slices.Concat(args, []string{"-o", "json"})...))
}

// Parse ends the test unless the run gave a report.
func Parse(t testing.TB, result Result) Report {
	t.Helper()
	if result.Status != 0 && result.Status != 1 {
		t.Fatalf("could not run: %s", result)
	}
	report := Report{Result: result}
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v: %s", err, result)
	}
	return report
}
