package explain

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func TestEventsAreQuotedOnlyWhereTheVerdictIsUnknown(t *testing.T) {
	const (
		claim = "{apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: web-a, creationTimestamp: '2026-03-26T12:00:00Z'}, status: {providerID: a, conditions: [{type: Drifted, status: 'True'}, {type: Consolidatable, status: 'True'}]}}"
		node  = "{apiVersion: v1, metadata: {name: node-a, labels: {karpenter.sh/nodepool: web, karpenter.sh/initialized: 'true'}}, spec: {providerID: a}, status: {conditions: [{type: Ready, status: 'True'}]}}"
		core  = "{apiVersion: v1, metadata: {name: e}, involvedObject: {kind: Node, name: node-a}, reason: DisruptionBlocked, message: Nominated, lastTimestamp: '2026-03-26T14:57:00Z'}"
		newer = "{apiVersion: events.k8s.io/v1, metadata: {name: e}, regarding: {kind: NodeClaim, name: web-a}, reason: DisruptionBlocked, note: Nominated, deprecatedLastTimestamp: '2026-03-26T14:57:00Z'}"
		quote = "Karpenter said 3m ago: DisruptionBlocked: Nominated."
	)
	for _, c := range []struct{ name, pool, event, want string }{
		{"core v1", fixture.Web(), core, "Underutilized"},
		{"events.k8s.io", fixture.Web(), newer, "Underutilized"},
		{"the objects prove a block", fixture.Web("disruption: {consolidateAfter: Never}"), core, ""},
		{"another node's", fixture.Web(), strings.Replace(core, "node-a", "node-b", 1), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			fleet := new(model.Fleet)
			for kind, object := range map[string]string{
				model.NodeClaim: claim, model.NodeKind: node, model.PodKind: fixture.RunningPod("cart-1", "cart", "node-a"), model.EventKind: c.event,
			} {
				fleet.Add(kind, fixture.JSON(t, object), nil)
			}
			in := inputOf(t, c.pool)
			in.World = in.World.With(func(facts *model.Facts) { facts.Fleet, facts.Now = fleet, in.Start })
			answer, err := New(in).Node("node-a")
			if err != nil {
				t.Fatal(err)
			}
			var quotedFor []string
			for _, one := range answer.Disruption {
				if one.Event != "" {
					quotedFor = append(quotedFor, one.Reason)
				}
			}
			var out strings.Builder
			if err := WriteText(&out, answer, terminal.Screen{}); err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(quotedFor, ", "); got != c.want || strings.Count(out.String(), quote) != len(quotedFor) {
				t.Errorf("quoted for %q, want %q:\n%s", got, c.want, &out)
			}
		})
	}
}
