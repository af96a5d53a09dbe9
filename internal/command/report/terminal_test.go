package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// manyAlike has one fault in each of nine files.
func manyAlike() *report.Report {
	r := &report.Report{Context: "prod-eu", Skipped: []finding.Skip{
		{Rule: "gpu-image", Reason: "the NodeClass is not in the input"},
		{Rule: "workload-stranded", Reason: "no workload is in the input"},
		{Rule: "kubernetes-version", Reason: "the supported versions are not known", IsUnavoidable: true},
	}}
	for i := range 9 {
		at := finding.Location{Kind: "NodePool", Name: fmt.Sprint("pool-", i), Field: "spec.weight", File: fmt.Sprint(i, ".yaml"), Line: 4, Column: 3}
		r.Findings = append(r.Findings, finding.Finding{Rule: "limit", Severity: finding.Error, Location: at, Message: "it is odd.", Remedy: "Make it even."})
	}
	return r
}

func TestOneCauseIsSaidOnceAndAPipeKeepsEachLine(t *testing.T) {
	var shown strings.Builder
	if err := manyAlike().Write(&shown, "text", terminal.Screen{Width: 80}); err != nil {
		t.Fatal(err)
	}
	piped := write(t, manyAlike(), "text")
	if strings.Count(shown.String(), "it is odd") != 1 || strings.Count(piped, ".yaml:4:3: error:") != 9 || strings.Count(piped, "Make it even") != 1 {
		t.Errorf("on a terminal:\n%s\npiped:\n%s", &shown, piped)
	}
	if strings.Contains(piped, "kubernetes-version") || !strings.Contains(write(t, manyAlike(), "json"), "kubernetes-version") {
		t.Error("a skip that the user cannot help belongs in the JSON alone")
	}
	golden.Check(t, "alike.txt", shown.String()+"\n"+piped+"\n"+write(t, manyAlike(), "markdown"))
}

func TestAFingerprintOutlastsAMoveAndTellsFaultsApart(t *testing.T) {
	fingerprints := func(r *report.Report) (all []string) {
		var log struct {
			Runs []struct {
				Results []struct{ PartialFingerprints map[string]string }
			}
		}
		if err := json.Unmarshal([]byte(write(t, r, "sarif")), &log); err != nil {
			t.Fatal(err)
		}
		for _, result := range log.Runs[0].Results {
			all = append(all, result.PartialFingerprints["plumbline/v1"])
		}
		return all
	}
	moved := manyAlike()
	moved.Findings[0].Line, moved.Findings[0].Message = 40, "it is still odd."
	moved.Findings[1] = moved.Findings[0]
	before, after := fingerprints(manyAlike()), fingerprints(moved)
	if before[0] != after[0] || before[0] == before[1] || after[0] == after[1] {
		t.Errorf("before: %q\nafter: %q", before, after)
	}
}
