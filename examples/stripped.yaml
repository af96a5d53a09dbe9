# The clock speed key came with 1.1. An older CRD refuses the whole pool for it, unless the webhook replaces it.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: fast
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements:
        - {key: karpenter.k8s.aws/instance-category, operator: In, values: [c]}
        - {key: karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz, operator: Gt, values: ["3000"]}
