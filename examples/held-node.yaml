# A shortened dump of a cluster: a drifted node, and the pod and the budget that hold it.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  disruption: {consolidateAfter: Never}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: kubernetes.io/arch, operator: In, values: [arm64]}
---
apiVersion: karpenter.sh/v1
kind: NodeClaim
metadata:
  name: web-x7k2p
  creationTimestamp: "2026-02-20T08:00:00Z"
  labels: {karpenter.sh/nodepool: web}
  ownerReferences: [{apiVersion: karpenter.sh/v1, kind: NodePool, name: web, uid: 186eade1}]
spec:
  expireAfter: 720h
  nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
  requirements:
    - {key: kubernetes.io/arch, operator: In, values: [arm64]}
status:
  providerID: aws:///eu-west-1a/i-0a1b2c3d
  conditions:
    - {type: Launched, status: "True", reason: Launched, lastTransitionTime: "2026-02-20T08:00:05Z"}
    - {type: Registered, status: "True", reason: Registered, lastTransitionTime: "2026-02-20T08:00:30Z"}
    - {type: Initialized, status: "True", reason: Initialized, lastTransitionTime: "2026-02-20T08:01:00Z"}
    - {type: Drifted, status: "True", reason: NodePoolDrifted, lastTransitionTime: "2026-03-02T09:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: ip-10-0-1-17
  labels: {karpenter.sh/nodepool: web, karpenter.sh/initialized: "true"}
spec:
  providerID: aws:///eu-west-1a/i-0a1b2c3d
status:
  conditions:
    - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "2026-02-20T08:01:00Z"}
---
apiVersion: v1
kind: Pod
metadata:
  name: ledger-0
  namespace: shop
  labels: {app: ledger}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: ledger, uid: 8aced305, controller: true}]
spec:
  nodeName: ip-10-0-1-17
  containers: [{name: main, image: example.com/ledger:1}]
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: ledger, namespace: shop}
spec:
  maxUnavailable: 0
  selector: {matchLabels: {app: ledger}}
status: {disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}
