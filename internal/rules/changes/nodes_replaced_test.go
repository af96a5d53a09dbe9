package changes_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func node(t *testing.T, arch string, more ...string) *model.Object {
	return Decode(t, Claim("c", append(more, "labels: {@pool: web, @type: x, @arch: "+arch+"}", "annotations: {karpenter.sh/nodepool-hash: '1'}")...))
}

func TestCostOfAnEdit(t *testing.T) {
	engine := ruletest.Engine(t, validate.Options{Policy: validate.Policy{Rules: map[string]finding.Severity{"nodes-replaced": finding.Error, "offerings-changed": validate.Off}}})
	claims := []*model.Object{node(t, "amd64"), node(t, "amd64"), node(t, "arm64"), node(t, "amd64", "deletionTimestamp: '2026-01-01T00:00:00Z'")}
	const freeze = "disruption: {consolidateAfter: 1m, budgets: [{nodes: 50%}, {nodes: '0', schedule: '0 8 * * *', duration: 10h}]}"
	monday := time.Date(2026, time.March, 2, 9, 30, 10, 0, time.UTC)
	for name, c := range map[string]struct{ edited, want string }{
		"narrowed": {
			Web("@arch In arm64"),
			"replaces 2 of the pool's 3 nodes, because their labels no longer fit kubernetes.io/arch In [arm64]; the budgets allow 1 at a time, in 2 waves.",
		},
		"hashed, during a freeze": {
			Web("expireAfter: 9h", freeze),
			"replaces all 3 nodes of the pool, because the template's expireAfter changed; the budgets allow none until Mon 18:00 UTC, and then 2 to 3 at a time, in 1 to 2 waves, with a pause from Tue 08:00 UTC.",
		},
		"the default in other units": {edited: Web("expireAfter: 43200m")},
		"narrowed to what runs":      {edited: Web("@arch In arm64,amd64")},
	} {
		t.Run(name, func(t *testing.T) {
			world := model.NewWorld(nil, model.Facts{Claims: func(string) []*model.Object { return claims }, Now: monday})
			findings := engine.Review(validate.Input{Object: Decode(t, c.edited), Stored: Decode(t, Web()), World: world}, "").Findings
			if c.want == "" && findings != nil {
				t.Error(findings)
			}
			if c.want != "" && (ruletest.Verdicts(findings) != "warning nodes-replaced" || !strings.HasSuffix(findings[0].Message, c.want)) {
				t.Errorf("got %v, want %q", findings, c.want)
			}
		})
	}
}
