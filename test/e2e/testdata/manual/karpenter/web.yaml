apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  weight: 1
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements: [{key: karpenter.k8s.aws/instance-generation, operator: Gte, values: ["6"]}]
