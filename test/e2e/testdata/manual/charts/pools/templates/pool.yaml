apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec:
  weight: {{ .Values.weight }}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements: []
