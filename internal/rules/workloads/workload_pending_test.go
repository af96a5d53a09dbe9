package workloads_test

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

const noNodeComes = "warning workload-pending"

var waitingCart = fixture.PendingPod("cart-1", "cart")

func TestPendingBesideAStoppedController(t *testing.T) {
	stopped := func(t *testing.T, objects []string) validate.WorkloadInput {
		in := inCluster(t, objects)
		in.World = in.World.With(func(facts *model.Facts) { facts.IsStopped = true })
		return in
	}
	run(t, "stopped.txt", stopped,
		newCase("two pods wait", noNodeComes, shop, waitingCart, fixture.PendingPod("cart-2", "cart")),
		newCase("none waits", "", shop, fixture.PoolNode("node-1", "web"), fixture.RunningPod("cart-1", "cart", "node-1")),
		newCase("no pool would fit anyway", noPool, shop, fixture.PendingPod("cart-1", "cart", ofAds)),
	)
}

func TestPendingOnAPoolThatIsNotReady(t *testing.T) {
	ready := func(status, pool string) string {
		return strings.TrimSuffix(pool, "}") + ", status: {conditions: [{type: Ready, status: '" + status + "', reason: UnhealthyDependents, message: NodeClassReady=False}]}}"
	}
	run(t, "not-ready.txt", inCluster,
		newCase("the only pool", noNodeComes, ready("False", shop), waitingCart),
		newCase("it is Ready", pending, ready("True", shop), waitingCart),
		newCase("a pool that does not fit", pending, shop, ready("False", fixture.Pool("batch", "weight: 9", tainted)), waitingCart),
		newCase("a lighter pool", pending, fixture.Web("weight: 9"), ready("False", fixture.Pool("batch")), waitingCart),
	)
}
