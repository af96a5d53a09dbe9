resources: [../../base]
patches:
  - patch: |-
      $patch: delete
      apiVersion: karpenter.sh/v1
      kind: NodePool
      metadata: {name: general}
