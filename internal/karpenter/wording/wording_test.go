package wording_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/wording"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

func TestRemedies(t *testing.T) {
	const balanced = "disruption: {consolidateAfter: 1m, consolidationPolicy: Balanced}"
	// beforeMove is empty where the remedy is the same.
	for _, c := range []struct{ name, release, pool, want, beforeMove string }{
		{"a field of an older API", "aws/1.14.1", fixture.Web("disruption: {consolidateAfter: 1m, expireAfter: 1h}"), "expiry is now at spec.template.spec.expireAfter", ""},
		{"a field of a later release", "aws/1.7.4", fixture.Web("replicas: 2"), "It exists in aws/1.8.0 and later", ""},
		{"a misspelt field", "aws/1.14.1", fixture.Web("expiresAfter: 1h"), "Did you mean expireAfter?", ""},
		{"a missing field", "aws/1.14.1", fixture.Web("disruption: {consolidationPolicy: WhenEmpty}"), "Add consolidateAfter: 0s", ""},
		{"a duration in days", "aws/1.14.1", fixture.Web("expireAfter: 30d"), "there is no unit for days", ""},
		{"a quantity under a key with dots", "aws/1.14.1", fixture.Web("limits: {example.com/price: 1GB}"), "Write a Kubernetes quantity", ""},
		{"a misspelt key", "aws/1.14.1", fixture.Web("aws:famly In m5"), "Did you mean karpenter.k8s.aws/instance-family?", ""},
		{"a key of a later release", "aws/1.0.8", fixture.Web("aws:tenancy In default"), "use those CRDs, or remove it", "Remove it before the move."},
		{"a choice of a later release", "aws/1.13.0", fixture.Web(balanced), "It needs aws/1.14.0 and later", "Choose another value before the move."},
		{"an inclusive bound", "aws/1.8.6", fixture.Web("rack Gte 2"), "It needs aws/1.9.0 and later; before that", "Write Gte N as Gt N-1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			pool, schema := fixture.Decode(t, c.pool), fixture.Release(t, c.release).Schema
			violations := schema.Validate(pool.JSON)
			if len(violations) != 1 {
				t.Fatalf("got %+v, want one violation", violations)
			}
			_, remedy := wording.Violation(pool, provider.AWS, schema, violations[0])
			if !strings.Contains(remedy, c.want) {
				t.Errorf("got %q, want %q", remedy, c.want)
			}
			_, beforeMove := wording.BeforeMove(pool, provider.AWS, schema, violations[0])
			if !strings.HasPrefix(beforeMove, cmp.Or(c.beforeMove, remedy)) {
				t.Errorf("before a move: got %q, want %q", beforeMove, cmp.Or(c.beforeMove, remedy))
			}
		})
	}
}

func TestNumberRemedy(t *testing.T) {
	for _, c := range []struct{ value, unit, want string }{
		{"four", "", "Write a plain whole number."},
		{"16Gi", "MiB", `Write a plain number of MiB: "16384" for 16Gi.`},
		{"16GB", "MiB", `Write a plain number of MiB: "16384" for 16GB.`},
		{"512MiB", "MiB", `Write a plain number of MiB: "512" for 512MiB.`},
		{"1.5", "MiB", "Write a plain whole number of MiB."},
		{"10G", "Mbps", "Write a plain whole number of Mbps."},
	} {
		if got := wording.NumberRemedy(c.value, provider.Label{Unit: c.unit}); got != c.want {
			t.Errorf("%s in %q: got %q, want %q", c.value, c.unit, got, c.want)
		}
	}
}
