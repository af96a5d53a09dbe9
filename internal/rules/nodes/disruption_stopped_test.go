package nodes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestDisruptionStopped(t *testing.T) {
	const stopped, nowhere = "warning disruption-stopped", "nodeSelector: {team: ads}"
	ready, drifted, chosen := is("Ready"), is("Drifted"), is("DisruptionReason")
	cartOn := func(name string, fields ...string) string {
		return fixture.RunningPod("cart-"+name, "cart", "node-"+name, append(fields, fixture.Requests("cpu: 1"))...)
	}
	waiting := func(name string, conditions ...string) []string {
		return []string{started(name, append(conditions, drifted)...), node(name, ready), cartOn(name)}
	}
	draining := func(name string, minutes int, podFields ...string) []string {
		return []string{started(name, drifted), node(name, ready, "deletionTimestamp: "+ago(minutes)), cartOn(name, podFields...)}
	}
	using := func(cpus string) string {
		return strings.TrimSuffix(fixture.Web("limits: {cpu: 8}"), "}") + ", status: {resources: {cpu: " + cpus + "}}}"
	}
	replacement := []string{claim("new", 1, is("Launched"), unknown("Registered", "NodeNotFound", "Node not registered with cluster", 1))}
	var messages strings.Builder
	for _, c := range []struct {
		name, want, pool string
		isStopped        bool
		objects          []string
	}{
		{"the controller has no replicas", stopped, fixture.Web(), true, slices.Concat(waiting("a"), waiting("b"), draining("c", 16))},
		{"it has some", "", fixture.Web(), false, slices.Concat(waiting("a"), waiting("b"), draining("c", 16))},

		{"a deleting node's pod fits nowhere", stopped, fixture.Web(), false, slices.Concat(draining("a", 16, nowhere), waiting("b"), waiting("c"))},
		{"so on two nodes", stopped, fixture.Web(), false, slices.Concat(draining("a", 16, nowhere), draining("b", 16, nowhere), waiting("c"))},
		{"the deletion is recent", "", fixture.Web(), false, slices.Concat(draining("a", 14, nowhere), waiting("b"))},

		{"a chosen node's pool is over its limit", stopped, using("10"), false, waiting("a", chosen)},
		{"it is within its limit", "", using("6"), false, waiting("a", chosen)},
		{"only the replacement puts it over", "", using("10"), false, slices.Concat(waiting("a", chosen), replacement)},

		{"a healthy roll", "", fixture.Web(), false, slices.Concat(draining("a", 2), waiting("b", chosen), replacement, waiting("c"), []string{guard(1)})},
	} {
		world := dump(t, c.objects).Changed([]*model.Object{fixture.Decode(t, c.pool)}, nil).With(func(facts *model.Facts) { facts.IsStopped = c.isStopped })
		result := ruletest.Engine(t, validate.Options{}).Audit(validate.Cluster{World: world})
		for _, f := range result.Findings {
			fmt.Fprintf(&messages, "%s: %s\n", f.Object(), f)
		}
		t.Run(c.name, func(t *testing.T) {
			if got := ruletest.Verdicts(result.Findings); got != c.want || len(result.Panics) > 0 {
				t.Errorf("got %q, want %q:\n%v%v", got, c.want, result.Findings, result.Panics)
			}
		})
	}
	golden.Check(t, "stopped.txt", messages.String())
}
