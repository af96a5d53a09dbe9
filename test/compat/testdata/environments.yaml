version: 1
exclude: [faults.yaml]
environments:
  - {name: prod, paths: [strippable.yaml], values: [values-all.yaml], release: aws/1.8.6}
