resources: [../../base]
patches:
  - target: {kind: NodePool}
    patch: |-
      - {op: add, path: /spec/template/spec/requirements/0/values/-, value: arm64}
      - {op: remove, path: /spec/weight}
