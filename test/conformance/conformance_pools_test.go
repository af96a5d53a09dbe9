package conformance

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

func encode(value any) []byte { return must(json.Marshal(value)) }

func decode(data []byte) map[string]any {
	var object map[string]any
	must(0, json.Unmarshal(data, &object))
	return object
}

// generated tries every key in every place, and then changes one value at a time in objects that use every field.
func generated(t *testing.T) (objects [][]byte) {
	keys := slices.Concat(provider.AWS.Keys(), provider.Azure.Keys(), []string{
		"kubernetes.io/hostname", "kubernetes.io/a", "node.kubernetes.io/a", "node-restriction.kubernetes.io/a", "beta.kubernetes.io/arch", "kops.k8s.io/a", "a.k8s.io/a",
		"karpenter.sh/a", "mykarpenter.sh/a", "karpenter.sh", "karpenter.k8s.aws/a", "kubernetes.azure.com/hostedvm", "kubernetes.azure.com/a", "agentpool", "example.com/agentpool",
	})
	for _, key := range keys {
		for _, object := range []string{fixture.Pool("a", key+" In a"), fixture.Pool("a", "labels: {"+key+": a}"), fixture.Claim("a", key+" In a"), fixture.Overlay("a", key+" In a")} {
			objects = append(objects, fixture.JSON(t, object))
		}
	}
	// In v1beta1 the policy decides whether consolidateAfter may, or must, be set.
	for _, policy := range []string{"", "consolidationPolicy: WhenEmpty, ", "consolidationPolicy: WhenUnderutilized, "} {
		for _, after := range []string{"", "consolidateAfter: Never", "consolidateAfter: 30s"} {
			pool := fixture.Pool("a", "disruption: {"+policy+after+"}", "nodeClassRef: {name: main}")
			objects = append(objects, fixture.JSON(t, strings.Replace(pool, "/v1,", "/v1beta1,", 1)))
		}
	}
	node := []string{"a In b,c 2", "d Gt 1", "taints: [{key: a, value: b, effect: NoSchedule, timeAdded: '2026-01-01T00:00:00Z'}]", "expireAfter: 1h", "terminationGracePeriod: 1h"}
	seeds := []string{
		fixture.Pool("a", append(node, "weight: 5", "limits: {cpu: 4}", "labels: {a: b}",
			"disruption: {consolidateAfter: 1m, consolidationPolicy: WhenEmpty, budgets: [{nodes: '1', schedule: '@daily', duration: 1h, reasons: [Empty, Drifted]}]}")...),
		fixture.Pool("a", "replicas: 2", "limits: {nodes: 4}"),
		fixture.Claim("a", append(node, "resources: {requests: {cpu: 1}}")...),
		fixture.Overlay("a", "a NotIn b", "d Lt 3", "weight: 5", "price: '1'", "capacity: {a: 1}"),
	}
	var values []any
	must(0, json.Unmarshal([]byte(`[null, "", "a", "A b", "a/b", 0, 1, 51, 101, 10001, -1, 1.5, true, [], ["x"], ["-1"], ["1", "2"], [1], [null], {}, {"x": 1}, "Gte", "Lte", "Gt", "In", "NotIn",
"Balanced", "Empty", "Never", "500ms", "1d", "1h30m0s", "101%", "-5%", "+0.5", "10GB", "1Gi", "* * * * *"]`), &values))
	names := []string{"extra", "weight", "replicas", "priceAdjustment", "cpu", "minValues"}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1600 {
		object := decode(fixture.JSON(t, seeds[i%len(seeds)]))
		var setters []func(any)
		var walk func(value any)
		walk = func(value any) {
			switch value := value.(type) {
			case map[string]any:
				for _, key := range append(slices.Sorted(maps.Keys(value)), names[random.IntN(len(names))]) {
					setters = append(setters, func(v any) { value[key] = v })
					walk(value[key])
				}
			case []any:
				for j := range value {
					setters = append(setters, func(v any) { value[j] = v })
					walk(value[j])
				}
			}
		}
		walk(object["spec"])
		setters[random.IntN(len(setters))](values[random.IntN(len(values))])
		objects = append(objects, encode(object))
	}
	return objects
}
