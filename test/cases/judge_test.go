package cases

import (
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

// judge holds a report against the case's expect, mention and never.
func (c testCase) judge(t *testing.T, report program.Report) {
	t.Helper()
	hasError := slices.ContainsFunc(report.Findings, func(f program.Finding) bool { return f.Severity == "error" })
	if hasError != (report.Status == 1) {
		t.Errorf("the status does not go with the findings: %s", report)
	}
	errs, warnings := c.told(report)
	verdict, said := "clean", ""
	switch {
	case errs != "":
		verdict, said = "deny", errs
	case warnings != "":
		verdict, said = "warn", warnings
	}
	if !slices.Contains(strings.Split(c.header["expect"], " or "), verdict) {
		t.Fatalf("got %s, want %s. %s\n%s", verdict, c.header["expect"], c.header["why"], report)
	}
	if mention := c.header["mention"]; !containsFold(said, mention) {
		t.Errorf("no mention of %q in:\n%s", mention, said)
	}
	if never, isSet := c.header["never"]; isSet && containsFold(errs+warnings, never) {
		t.Errorf("a mention of %q in:\n%s", never, errs+warnings)
	}
}

// told returns the words of the errors and of the warnings. no-objects is no fault, so it counts as a warning.
func (c testCase) told(report program.Report) (errs, warnings string) {
	for _, f := range report.Findings {
		line := f.Words() + "\n"
		if c.isFolder {
			line = f.File + " " + line
		}
		switch {
		case f.Severity == "error" && f.Rule != "no-objects":
			errs += line
		case f.Severity != "note":
			warnings += line
		}
	}
	return errs, warnings
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
