package scheduling

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// BenchmarkOnePodAndPool times both sides on one pool over the whole catalog. Work that is done once for a pool is left
// out on both sides, and work that is done once for a pod is counted.
func BenchmarkOnePodAndPool(b *testing.B) {
	wide := pool("web", "team: a", []string{entry(instance+"category", "In", "c", "m", "r"), entry(instance+"generation", "Gt", "4")}, "", "")
	w := world{
		class("al2023"),
		strings.Replace(wide, ", "+entry(provider.InstanceType, "In", universe...), "", 1),
		daemonSet("agent", "containers: [{name: main, resources: {requests: {cpu: 100m, memory: 200Mi}}}]"),
		deployment(1, "nodeSelector: {team: a, kubernetes.io/arch: amd64}", "containers: [{name: main, resources: {requests: {cpu: 2, memory: 6Gi}}}]"),
	}

	b.Run("karpenter", func(b *testing.B) {
		ctx := controllerContext()
		c := newController(ctx, w, describeAll(catalog.EC2().All()))
		for b.Loop() {
			b.StopTimer()
			pods := []*corev1.Pod{c.pods[0].DeepCopy()}
			scheduler := must(c.NewScheduler(ctx, pods, nil, nil))
			b.StartTimer()
			if results := must(scheduler.Solve(ctx, pods)); len(results.NewNodeClaims) != 1 {
				b.Fatal("Karpenter launches no node")
			}
		}
	})

	b.Run("plumbline", func(b *testing.B) {
		in := inputOf(w)
		scheduler := scheduling.New(in)
		original := in.World.Workloads().All()[0]
		scheduler.Verdict(original)
		for b.Loop() {
			unseen := *original
			if scheduler.Verdict(&unseen) != scheduling.Fits {
				b.Fatal("the pool does not fit")
			}
		}
	})
}
