package terraform_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/terraform"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
)

func TestReadPlan(t *testing.T) {
	for _, name := range []string{"plan", "state"} {
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile("testdata/" + name + ".json")
			must(t, err)
			if !terraform.IsPlan(data) {
				t.Error("it is not recognised")
			}
			out := terraform.ReadPlan(name+".json", bytes.NewReader(data))
			golden.Check(t, name+".golden", describe(out))
			for _, doc := range out.Documents {
				if line, _ := doc.Quote(doc.Locate("spec")); line != "" {
					t.Error("a line of the input, which may hold secrets, would be shown")
				}
			}
		})
	}
}

func TestOtherJSONIsNoPlan(t *testing.T) {
	for _, head := range []string{`{"format_version": "1.0", "valid": true}`, `{"apiVersion": "v1"}`, "format_version: 1"} {
		if terraform.IsPlan([]byte(head)) {
			t.Errorf("%s is taken for a plan", head)
		}
	}
}

func TestACutPlanIsAnError(t *testing.T) {
	got := describe(terraform.ReadPlan("plan.json", strings.NewReader(`{"format_version":"1.2","terraform_version":`)))
	if !strings.Contains(got, "SyntaxError plan.json:1: this is not valid JSON") {
		t.Errorf("got %s", got)
	}
}
