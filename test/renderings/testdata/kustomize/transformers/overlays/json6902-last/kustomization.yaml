resources: [../../base]
namePrefix: eu-
commonLabels: {team: web}
patchesJson6902:
  - target: {group: karpenter.sh, version: v1, kind: NodePool, name: general}
    patch: |-
      - {op: replace, path: /metadata/labels/team, value: data}
      - {op: copy, from: /metadata/name, path: /spec/template/spec/nodeClassRef/name}
