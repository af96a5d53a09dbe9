package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

const pool = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec:\n  weight: 0\n"

// sample has a finding of each shape: rendered, about a workload, in a cluster, and about no object.
func sample(t *testing.T) *report.Report {
	t.Helper()
	var rendered manifest.Output
	chart := &manifest.Rendering{Tool: manifest.Helm, Folder: "charts/pools", Variant: "with prod.yaml"}
	rendered.Add(manifest.Origin{Rendering: chart, File: "charts/pools/templates/pool.yaml", Template: pool}, []byte(pool))

	r := &report.Report{Skipped: []finding.Skip{{Rule: "nodeclass-missing", Reason: "the input has no NodeClass"}}}
	weight := finding.Location{Kind: "NodePool", Name: "web", Field: "spec.weight"}
	rendered.Documents[0].Place(&weight)
	shop := finding.Location{Kind: "Deployment", Namespace: "shop", Name: "cart", File: "cart.yaml", Line: 3}
	demo := finding.Location{Kind: "Deployment", Namespace: "demo", Name: "cart", File: "cart.yaml", Line: 9}
	r.Checked = []finding.Location{weight, shop, demo}
	claim := func(name string) finding.Finding {
		at := finding.Location{Kind: "NodeClaim", Name: name}
		related := []finding.Location{{Kind: "NodePool", Name: "web"}}
		return finding.Finding{Rule: "schema-violation", Severity: finding.Note, Location: at, Message: "it is odd.", Related: related}
	}
	r.Findings = []finding.Finding{
		claim("a"),
		claim("b"),
		{Rule: "schema-violation", Severity: finding.Warning, Location: shop, Message: "no pool fits.", Related: []finding.Location{weight}},
		{Rule: "schema-violation", Severity: finding.Warning, Message: "1.0.8 is too old.", Remedy: "Choose a later one."},
		{Rule: "schema-violation", Severity: finding.Error, Location: weight, Message: "0 is below the minimum of 1.", Remedy: "Raise it."},
	}
	return r
}

func write(t *testing.T, r *report.Report, format string) string {
	t.Helper()
	const colour = false
	var out bytes.Buffer
	err := r.Write(&out, format, terminal.Screen{Colour: colour})
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	for _, format := range report.Formats() {
		t.Run(format, func(t *testing.T) {
			got := write(t, sample(t), format)
			for _, want := range []string{"prod.yaml", "shop"} {
				if !strings.Contains(got, want) {
					t.Errorf("%q is not shown", want)
				}
			}
			if format != "sarif" { // which holds the rules' own texts
				golden.Check(t, "sample."+format, got)
			}
		})
	}
}

func TestEverySARIFLocationHasAFile(t *testing.T) {
	type location struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
	var log struct {
		Runs []struct {
			Results []struct{ Locations, RelatedLocations []location }
		}
	}
	r := sample(t)
	err := json.Unmarshal([]byte(write(t, r, "sarif")), &log)
	if err != nil || len(log.Runs[0].Results) != len(r.Findings) {
		t.Fatalf("got %+v, %v", log, err)
	}
	for i, result := range log.Runs[0].Results {
		if len(result.Locations) != 1 {
			t.Errorf("result %d has %d locations", i, len(result.Locations))
		}
		for _, at := range append(result.Locations, result.RelatedLocations...) {
			if at.PhysicalLocation.ArtifactLocation.URI == "" || at.PhysicalLocation.Region.StartLine < 1 {
				t.Errorf("result %d is at %+v", i, at)
			}
		}
	}
}

func TestStrictMakesWarningsFail(t *testing.T) {
	r := &report.Report{Findings: []finding.Finding{{Severity: finding.Warning}}}
	if r.Failed() {
		t.Error("a warning fails")
	}
	r.Strict = true
	if !r.Failed() {
		t.Error("a warning does not fail a strict report")
	}
}

// everywhere is a report with the text in each place that a user's text can reach.
func everywhere(text string, findings int) *report.Report {
	r := &report.Report{Title: text, Verdict: text}
	for i := range findings {
		at := finding.Location{Kind: text, Namespace: text, Name: text, Field: text, File: text, Line: 1, Rendering: text}
		r.Findings = append(r.Findings, finding.Finding{Rule: "rule", Severity: finding.Note, Location: at, Message: text, Remedy: text})
		r.Steps = append(r.Steps, text)
		r.Skipped = append(r.Skipped, finding.Skip{Rule: "rule", Reason: fmt.Sprint(i, " ", text)})
	}
	return r
}

var backticks = regexp.MustCompile("`+")

// outsideCode removes a line's code spans, which CommonMark ends at the next run of as many backticks.
func outsideCode(line string) string {
	runs := backticks.FindAllStringIndex(line, -1)
	for _, closing := range runs[min(1, len(runs)):] {
		opening := runs[0]
		if closing[1]-closing[0] == opening[1]-opening[0] {
			return line[:opening[0]] + outsideCode(line[closing[1]:])
		}
	}
	return line
}

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	for _, text := range []string{
		"[USER](https://example.com)", "www.USER.example", "see @USER now", "USER#1", "GH-1USER", "<img src=USER>", "&lt;USER", ":USER:",
		"a|USER", "`USER", "USER`` `", "```USER", "\\`USER\\", "a\n# USER\n", "a\r\n\r\n*USER*", "$USER$", "abcdef0USER",
	} {
		t.Run(text, func(t *testing.T) {
			got := write(t, everywhere(text, 1), "markdown")
			if !strings.Contains(got, "USER") {
				t.Fatalf("the text is lost:\n%s", got)
			}
			for line := range strings.Lines(got) {
				visible := strings.NewReplacer("<details><summary>1 finding</summary>", "", "</details>", "").Replace(outsideCode(line))
				if regexp.MustCompile(`\SUSER|USER[^\s.,;:]|[@<&|$\\\[` + "`]").MatchString(visible) {
					t.Errorf("outside code spans: %q of %q", visible, line)
				}
			}
		})
	}
}

func TestMarkdownIsBoundedAndKeepsTheGravest(t *testing.T) {
	for name, text := range map[string]string{"short": "a", "wide": strings.Repeat("😀, ", 500), "backticks": strings.Repeat("`", 1000)} {
		t.Run(name, func(t *testing.T) {
			r := everywhere(text, 100)
			r.Findings = append(r.Findings, finding.Finding{Rule: "rule", Severity: finding.Error, Message: "the gravest"})
			got := write(t, r, "markdown")
			if len(got) > 60_000 || !strings.Contains(got, "the gravest") || !strings.Contains(got, " more. ") {
				t.Errorf("%d bytes:\n%.2000s", len(got), got)
			}
		})
	}
}
