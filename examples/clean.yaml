apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: web
spec:
  limits: {cpu: 1000}
  disruption:
    consolidateAfter: 5m
    budgets:
      - {nodes: 10%}
      - {nodes: "0", schedule: "0 8 * * mon-fri", duration: 10h}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements:
        - {key: karpenter.sh/capacity-type, operator: In, values: [spot, on-demand]}
        - {key: kubernetes.io/arch, operator: In, values: [arm64]}
        - {key: karpenter.k8s.aws/instance-category, operator: In, values: [m, r]}
        - {key: karpenter.k8s.aws/instance-generation, operator: Gte, values: ["8"]}
        - {key: karpenter.k8s.aws/instance-cpu, operator: Lt, values: ["33"]}
