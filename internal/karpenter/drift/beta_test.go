package drift_test

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/drift"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

func TestAPoolRewrittenAsV1(t *testing.T) {
	const byName = "nodeClassRef: {name: main}"
	beta := func(parts ...string) string { return strings.Replace(Web(parts...), "/v1,", "/v1beta1,", 1) }
	for name, c := range map[string]struct{ before, after, want string }{
		"a reference by name":     {beta(byName), Web(), ""},
		"a reference by version":  {beta("nodeClassRef: {apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass, name: main}"), Web(), ""},
		"another class":           {beta("nodeClassRef: {name: old}"), Web(), "spec.template.spec.nodeClassRef"},
		"an expiry that moves":    {beta(byName, "disruption: {expireAfter: 24h}"), Web("expireAfter: 24h"), ""},
		"an expiry that is lost":  {beta(byName, "disruption: {expireAfter: 24h}"), Web(), "spec.template.spec.expireAfter"},
		"a label that comes with": {beta(byName), Web("labels: {team: a}"), "spec.template.metadata.labels"},
	} {
		t.Run(name, func(t *testing.T) {
			got := ""
			if edit := drift.Compare(Decode(t, c.before), Decode(t, c.after)); edit != nil {
				got = strings.Join(edit.Hashed, " ")
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
