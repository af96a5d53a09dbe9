apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: NodePool}
    patch: |-
      - {op: replace, path: /spec/weight, value: 90}
