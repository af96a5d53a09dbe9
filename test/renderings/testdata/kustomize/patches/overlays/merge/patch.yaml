apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  limits: {memory: null}
  template:
    spec:
      requirements:
        - {key: karpenter.sh/capacity-type, operator: In, values: [spot]}
