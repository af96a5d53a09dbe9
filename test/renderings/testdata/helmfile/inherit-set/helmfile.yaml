environments:
  staging: {}
  production: {}
---
templates:
  pool:
    set: [{name: weight, value: 77}]
releases:
  - name: general
    namespace: karpenter
    chart: ./chart
    inherit: [{template: pool}]
    set: [{name: limits.cpu, value: 5}]
