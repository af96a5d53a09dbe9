package moves_test

import (
	"slices"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestCRDsOutOfStepWithoutAMove(t *testing.T) {
	cluster, files := fixture.World(t, fixture.Web()), fixture.FileWorld(t, fixture.Web())
	for _, c := range []struct {
		name, controller, crds string
		world                  *model.World
		want                   bool
	}{
		{"older CRDs", "1.8.6", "aws/1.0.8", cluster, true},
		{"newer CRDs", "1.8.6", "aws/1.15.3", cluster, true},
		{"its own", "1.8.6", "aws/1.8.6", cluster, false},
		{"a patch that the table lacks", "1.8.99", "aws/1.0.8", cluster, false},
		{"files", "1.8.6", "aws/1.0.8", files, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			version, err := release.Parse(c.controller)
			if err != nil {
				t.Fatal(err)
			}
			world := c.world.With(func(facts *model.Facts) {
				facts.Version, facts.CRDs = version, new(model.CRDsOf(fixture.Release(t, c.crds)))
			})
			found := ruletest.Engine(t, validate.Options{}).Judge(t.Context(), validate.Change{After: world}, validate.Circumstances{Occasion: validate.InFiles}).Findings
			if got := slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Rule == "crds-out-of-step" }); got != c.want {
				t.Errorf("got %v, want the rule: %t", found, c.want)
			}
		})
	}
}
