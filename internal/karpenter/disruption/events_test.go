package disruption_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

func TestLastWord(t *testing.T) {
	core := func(kind, name, reason, message string, minutes time.Duration) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Event, metadata: {name: e, creationTimestamp: %s}, involvedObject: {kind: %s, name: %s}, reason: %s, message: %s, lastTimestamp: %s}",
			ago(50), kind, name, reason, message, ago(minutes))
	}
	modern := func(times string) string {
		return "{apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: e}, regarding: {kind: Node, name: node-a}, reason: DisruptionBlocked, note: Nominated, " + times + "}"
	}
	micro := func(minutes time.Duration) string { return strings.Replace(ago(minutes), "Z", ".000000Z", 1) }
	nominated, costly := core("Node", "node-a", "DisruptionBlocked", "Nominated", 3), core("Node", "node-a", "Unconsolidatable", "Nothing cheaper", 2)
	const saidNominated, saidCostly = "Karpenter said 3m ago: DisruptionBlocked: Nominated.", "Karpenter said 2m ago: Unconsolidatable: Nothing cheaper."
	for _, c := range []struct {
		name, reason, want string
		events             []string
	}{
		{"on the Node", budget.Drifted, saidNominated, []string{nominated}},
		{"on the claim", budget.Drifted, saidNominated, []string{core("NodeClaim", "web-a", "DisruptionBlocked", "Nominated", 3)}},
		{"on another node", budget.Drifted, "", []string{core("Node", "node-b", "DisruptionBlocked", "Nominated", 3)}},
		{"on a pool of that name", budget.Drifted, "", []string{core("NodePool", "node-a", "DisruptionBlocked", "Nominated", 3)}},
		{"of another matter", budget.Underutilized, "", []string{core("Node", "node-a", "NodeReady", "Ready", 3)}},
		{"the latest comes last", budget.Underutilized, saidCostly, []string{nominated, costly}},
		{"the latest comes first", budget.Underutilized, saidCostly, []string{costly, nominated}},
		{"prices do not bear on drift", budget.Drifted, saidNominated, []string{nominated, costly}},
		{"events.k8s.io, as Karpenter's are served", budget.Drifted, saidNominated, []string{modern("eventTime: null, deprecatedLastTimestamp: " + ago(3))}},
		{"events.k8s.io, once", budget.Drifted, saidNominated, []string{modern("eventTime: " + micro(3))}},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := clusterOf(t, v114, "", append(c.events, fixture.Web(), machine("a"))...)
			if got := cluster.LastWord(cluster.Find("node-a"), c.reason); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
