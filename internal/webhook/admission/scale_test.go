package admission

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

func TestScale(t *testing.T) {
	const (
		refusing = "rules: {workload-stranded: error}"
		// The API server leaves out replicas of zero.
		zero = "{}"
	)
	static := Web("labels: {team: shop}", "replicas: 2")
	excusing := Web("labels: {team: shop}", "replicas: 2", "own annotations: {plumbline/ignore: workload-stranded=shop/cart}")
	for name, c := range map[string]struct {
		settings, pool, uid, resource, spec string
		refused                             bool
		// rules are those that speak, in order.
		rules string
	}{
		"to zero":                        {pool: static, spec: zero, rules: "workload-stranded,nodes-replaced"},
		"to zero, refused on request":    {settings: refusing, pool: static, spec: zero, refused: true, rules: "workload-stranded,nodes-replaced"},
		"to zero, excused by the pool":   {settings: refusing, pool: excusing, spec: zero, rules: "nodes-replaced"},
		"to one":                         {settings: refusing, pool: static, spec: "{replicas: 1}", rules: "nodes-replaced"},
		"up":                             {settings: refusing, pool: static, spec: "{replicas: 3}"},
		"to what it is":                  {settings: refusing, pool: static, spec: "{replicas: 2}"},
		"a guessed UID names no pods":    {settings: refusing, pool: static, uid: "guessed", spec: zero, rules: "nodes-replaced"},
		"a pool that is not static":      {settings: refusing, pool: shopPool, spec: zero},
		"a pool that the cache lacks":    {settings: refusing, pool: Pool("other", "replicas: 2"), spec: zero},
		"another resource of that name":  {settings: refusing, pool: static, resource: "nodeclaims", spec: zero},
		"replicas that are not a number": {settings: refusing, pool: static, spec: "{replicas: none}"},
	} {
		t.Run(name, func(t *testing.T) {
			h := withCart(t, c.settings)
			h.cached = snapshot(t, 14, strings.Replace(c.pool, "name: web", "name: web, uid: real", 1))
			h.claims["web"] = append(h.claims["web"], Decode(t, Claim("n2", "labels: {@pool: web}")))
			scale := func(spec string) string {
				return fmt.Sprintf("{apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web, uid: %s}, spec: %s}", cmp.Or(c.uid, "real"), spec)
			}
			response := h.validateWith(t, scale(c.spec), scale("{replicas: 2}"), func(request *admissionv1.AdmissionRequest) {
				request.Name, request.SubResource = "web", "scale"
				request.Resource = metav1.GroupVersionResource{Group: "karpenter.sh", Version: "v1", Resource: cmp.Or(c.resource, "nodepools")}
			})
			if response.Allowed == c.refused || response.AuditAnnotations["rules"] != c.rules {
				t.Errorf("allowed: %t; said: %s", response.Allowed, said(response))
			}
		})
	}
}
