package changes_test

import (
	"slices"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestALostZoneStallsASpread(t *testing.T) {
	const stalls, three, two = "warning spread-stalls", "@zone In eu-west-1a,eu-west-1b,eu-west-1c", "@zone In eu-west-1a,eu-west-1b"
	engine := ruletest.Engine(t, validate.Options{Policy: validate.Policy{Rules: map[string]finding.Severity{"nodes-replaced": validate.Off, "offerings-changed": validate.Off}}})
	spreading := func(rest string) string {
		return Deployment("cart", "topologySpreadConstraints: [{topologyKey: @zone, maxSkew: 1, labelSelector: {matchLabels: {app: cart}}, whenUnsatisfiable: "+rest+"}]")
	}
	batch := Pool("batch", three, "taints: [{key: batch, effect: NoSchedule}]")
	for _, c := range []struct {
		name, want, before string
		same               []string
	}{
		{"another pool keeps the zone counted", stalls, Web(three), list(batch, spreading("DoNotSchedule"))},
		{"too few zones are left", stalls, Web(three), list(spreading("DoNotSchedule, minDomains: 3"))},
		{"no pool has the zone any more", "", Web(three), list(spreading("DoNotSchedule"))},
		{"another pool serves the zone", "", Web(three), list(Pool("batch", three), spreading("DoNotSchedule"))},
		{"the spread is soft", "", Web(three), list(batch, spreading("ScheduleAnyway"))},
		{"it stalled before", "", Web(two, "weight: 5"), list(batch, spreading("DoNotSchedule"))},
	} {
		t.Run(c.name, func(t *testing.T) {
			change := changeOfFiles(t, slices.Concat(c.same, list(c.before)), slices.Concat(c.same, list(Web(two))))
			result := engine.Compare(change, validate.Circumstances{Occasion: validate.InChange})
			if got := ruletest.Verdicts(result.Findings); got != c.want || len(result.Panics) > 0 {
				t.Errorf("got %q, want %q:\n%v %v", got, c.want, result.Findings, result.Panics)
			}
		})
	}
}
