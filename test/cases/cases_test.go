// Package cases runs the cases in testdata against the built program.
package cases

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

// labelledFor is the release of a case that names none.
const labelledFor = "1.14.1"

func TestMain(m *testing.M) { program.Main(m) }

func TestAdmission(t *testing.T) { forEach(t, "admission", runCheck) }
func TestPreflight(t *testing.T) { forEach(t, "preflight", runPreflight) }
func TestWorkloads(t *testing.T) { forEach(t, "workloads", runExplain) }
func TestChanges(t *testing.T)   { forEach(t, "changes", runCommand) }
func TestClasses(t *testing.T)   { forEach(t, "classes", runCommand) }
func TestDefaults(t *testing.T)  { forEach(t, "defaults", runCommand) }
func TestApplied(t *testing.T)   { forEach(t, "applied", runCommand) }
func TestNodes(t *testing.T)     { forEach(t, "nodes", runExplainNode) }
func TestProviders(t *testing.T) { forEach(t, "providers", runCommand) }
func TestRolls(t *testing.T)     { forEach(t, "rolls", runCommand) }

func TestOneAnswer(t *testing.T) {
	forEach(t, "one-answer", func(t *testing.T, c testCase) {
		if c.header["workload"] != "" {
			runExplain(t, c)
		} else {
			runCommand(t, c)
		}
	})
}
func TestRepositories(t *testing.T)     { forEach(t, "repositories", runCommand) }
func TestVerdicts(t *testing.T)         { forEach(t, "verdicts", runCommand) }
func TestWorkloadFindings(t *testing.T) { forEach(t, "workload-findings", runCommand) }

func runCheck(t *testing.T, c testCase) {
	dir, args := c.alone(t, "check", "--release", labelledFor)
	c.judge(t, program.RunJSON(t, dir, args...))
}

func runPreflight(t *testing.T, c testCase) {
	dir, args := c.alone(t, "preflight", "--from", c.header["from"], "--to", c.header["to"])
	report := program.RunJSON(t, dir, args...)
	if c.header["expect"] == "clean" {
		// A warning about the release itself may still stand.
		report.Findings = slices.DeleteFunc(report.Findings, func(f program.Finding) bool { return f.Severity == "warning" && f.Kind == "" })
	}
	c.judge(t, report)
}

func runCommand(t *testing.T, c testCase) {
	dir, args := c.alone(t, strings.Fields(c.header["command"])...)
	c.judge(t, program.RunJSON(t, dir, args...))
	secret, hasSecret := c.header["secret"]
	if !hasSecret {
		return
	}
	for _, format := range program.Formats() {
		if result := program.Run(t, dir, append(args, "-o", format)...); strings.Contains(result.Output(), secret) {
			t.Errorf("the secret is shown by %s", result)
		}
	}
}

func runExplain(t *testing.T, c testCase) {
	kind, name, _ := strings.Cut(c.header["workload"], "/")
	dir, args := c.alone(t, "explain", strings.ToLower(kind)+"/"+name, "--release", cmp.Or(c.header["release"], labelledFor))
	report := program.RunJSON(t, dir, args...)
	got, want := map[string]string{}, map[string]string{}
	var reasons []string
	for _, pool := range report.Pools {
		reasons = append(reasons, pool.Reasons...)
		if pool.Verdict != "no" {
			got[pool.Name] = pool.Verdict
		}
	}
	for pool := range strings.SplitSeq(c.header["pools"], ",") {
		if pool != "none" {
			want[pool] = "fits"
		}
	}
	said := strings.Join(reasons, "\n")
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v. %s\n%s", got, want, c.header["why"], said)
	}
	if mention := c.header["mention"]; !strings.Contains(said, mention) {
		t.Errorf("no mention of %q in:\n%s", mention, said)
	}
}

func runExplainNode(t *testing.T, c testCase) {
	dir, args := c.alone(t, "explain", "node/"+c.header["node"], "--now", c.header["now"], "--release", "core/"+labelledFor)
	report := program.RunJSON(t, dir, args...)
	var answer struct {
		Disruption []struct {
			Reason, Verdict string
			Blockers        []string
		}
	}
	must(t, json.Unmarshal([]byte(report.Stdout), &answer))
	var verdict, said string
	for _, way := range answer.Disruption {
		if way.Reason == c.header["reason"] {
			verdict, said = way.Verdict, strings.Join(way.Blockers, "\n")
		}
	}
	if !slices.Contains(strings.Split(c.header["expect"], " or "), verdict) {
		t.Fatalf("%s: got %q, want %s. %s\n%s", c.header["reason"], verdict, c.header["expect"], c.header["why"], report)
	}
	if mention := c.header["mention"]; !containsFold(said, mention) {
		t.Errorf("no mention of %q in:\n%s", mention, said)
	}
}
