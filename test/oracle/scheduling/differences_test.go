package scheduling

import (
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// difference is a way in which we depart from Karpenter's scheduler on purpose.
type difference struct {
	name string
	// mayApply tells the worlds in which it can be the cause of a disagreement.
	mayApply func(*ours) bool
	example  world
}

const plainContainer = "containers: [{name: main}]"

func affinity(terms ...string) string {
	for i, term := range terms {
		terms[i] = "{matchExpressions: [" + term + "]}"
	}
	return mapped("affinity", mapped("nodeAffinity", mapped(requiredKey, listed("nodeSelectorTerms", terms))))
}

var differences = []difference{
	{
		// Karpenter reads entries that contradict each other as DoesNotExist, and launches a node that the pod cannot use.
		name:     "a pod that contradicts itself fits nothing",
		mayApply: func(o *ours) bool { return slices.ContainsFunc(append(o.daemonSets(), o.workload), contradictsItself) },
		example: world{
			class("al2023"),
			pool("web", "", nil, "", ""),
			deployment(1, plainContainer, "nodeSelector: {team: a}", affinity(entry("team", "In", "b"))),
		},
	},
	{
		// The scheduler sees no operating system on these types, and picks them. The launch then finds no image.
		name:     "Windows does not run on Arm",
		mayApply: func(o *ours) bool { return strings.Contains(o.world[0], "windows") && o.launchedArm() },
		example: world{
			class("windows2022"),
			pool("web", "", nil, "", ""),
			deployment(1, plainContainer, "nodeSelector: {kubernetes.io/arch: arm64}"),
		},
	},
	{
		// The scheduler does not look at images, and picks these types. The launch then finds none.
		name: "the alias al2 has no image for Arm with a GPU",
		mayApply: func(o *ours) bool {
			return strings.Contains(o.world[0], "al2@") && slices.ContainsFunc(o.theirs.types, func(name string) bool { return strings.HasPrefix(name, "g5g.") })
		},
		example: world{
			class("al2"),
			pool("web", "", nil, "", ""),
			deployment(1, plainContainer, "nodeSelector: {"+instance+"family: g5g}"),
		},
	},
	{
		// Karpenter sees these ports only once the DaemonSet has a pod, which it has in any cluster with a node.
		name: "a DaemonSet on the host's network holds its container ports",
		mayApply: func(o *ours) bool {
			return len(o.workload.Pod.HostPorts) > 0 && slices.ContainsFunc(o.world, func(object string) bool {
				return strings.Contains(object, "DaemonSet") && strings.Contains(object, "hostNetwork")
			})
		},
		example: world{
			class("al2023"),
			pool("web", "", nil, "", ""),
			daemonSet("exporter", "hostNetwork: true", "containers: [{name: main, ports: [{containerPort: 9100}]}]"),
			deployment(1, "containers: [{name: main, ports: [{containerPort: 9100, hostPort: 9100}]}]"),
		},
	},
	{
		// Karpenter drops a DaemonSet's terms for good as it goes through the types, so its count turns on their order.
		name: "every term of a DaemonSet counts on every type",
		mayApply: func(o *ours) bool {
			return slices.ContainsFunc(o.daemonSets(), func(w *model.Workload) bool { return len(w.Pod.Required) > 1 })
		},
		example: world{
			class("al2023"),
			pool("web", "", nil, "", ""),
			daemonSet("agent", "containers: [{name: main, resources: {requests: {cpu: 500}}}]",
				affinity(entry(instance+"family", "In", "r5"), entry(instance+"family", "In", "t3"))),
			deployment(1, plainContainer, "nodeSelector: {"+instance+"family: r5}"),
		},
	},
	{
		// Beside the pool's NotIn, Karpenter forgets the pod's Exists or bound, and launches a node that the pod cannot use.
		name:     "a pod that needs a label does not fit a type that lacks it",
		mayApply: (*ours).needsLabelBesideNotIn,
		example: world{
			class("al2023"),
			pool("web", "", []string{entry(instance+"local-nvme", "NotIn", "150"), entry(instance+"family", "In", "m5")}, "", ""),
			deployment(1, plainContainer, affinity(entry(instance+"local-nvme", "Exists"))),
		},
	},
}

func contradictsItself(w *model.Workload) bool {
	for _, term := range append(slices.Clone(w.Pod.Required), model.NodeTerm{}) {
		for _, preference := range append(slices.Clone(w.Pod.Preferred), model.NodeTerm{}) {
			merged := requirement.Merge(slices.Concat(w.Pod.Selector, term.Entries, preference.Entries), provider.AWS.Canonical)
			if slices.ContainsFunc(merged, func(c requirement.Constraint) bool { return c.Set.IsEmpty() }) {
				return true
			}
		}
	}
	return false
}

func (o *ours) needsLabelBesideNotIn() bool {
	for _, term := range slices.Concat(o.workload.Pod.Required, o.workload.Pod.Preferred) {
		for _, needed := range term.Entries {
			excludes := func(pool *model.Object) bool { return len(pool.Requirements.Set(needed.Key).Excluded()) > 0 }
			if (needed.Operator == requirement.Exists || needed.Operator.IsBound()) && slices.ContainsFunc(o.input.World.Pools(), excludes) {
				return true
			}
		}
	}
	return false
}

// An exception that is no longer needed would only hide faults.
func TestEachDeliberateDifferenceIsReal(t *testing.T) {
	for _, d := range differences {
		t.Run(d.name, func(t *testing.T) {
			if o := compare(d.example); o.disagreement() == "" || !d.mayApply(o) {
				t.Errorf("the example shows no such difference:\n%s", d.example)
			}
		})
	}
}
