package example

import "fmt"

const longAgo = `"2026-01-01T08:00:00Z"`

// Running is a stored claim of the pool web with one true condition, and its Node, with further metadata and its readiness.
func Running(condition, metadata, ready string) string {
	if metadata != "" {
		metadata = ", " + metadata
	}
	const status = "status:\n%s  conditions: [{type: %s, status: %q, reason: %s, lastTransitionTime: " + longAgo + "}]\n"
	claim := ClaimWith("name: web-1, creationTimestamp: "+longAgo+", labels: {karpenter.sh/nodepool: web}, ownerReferences: [{apiVersion: karpenter.sh/v1, kind: NodePool, name: web, uid: a}]") +
		fmt.Sprintf(status, "  providerID: i-1\n", condition, "True", "Example")
	node := Header("v1", "Node", `name: node-1, labels: {karpenter.sh/nodepool: web, karpenter.sh/initialized: "true"}`+metadata) + "  providerID: i-1\n" +
		fmt.Sprintf(status, "", "Ready", ready, "Kubelet")
	return stream([]string{claim, node})
}

// WaitingDaemonPod is a DaemonSet's pod that has been unschedulable for long.
func WaitingDaemonPod() string {
	metadata := "name: logs-1, creationTimestamp: " + longAgo + ", ownerReferences: [{kind: DaemonSet, name: logs, controller: true}]"
	return Header("v1", "Pod", metadata) + "  " + appContainer +
		"\nstatus: {phase: Pending, conditions: [{type: PodScheduled, status: \"False\", reason: Unschedulable, message: 1 Insufficient cpu}]}\n"
}
