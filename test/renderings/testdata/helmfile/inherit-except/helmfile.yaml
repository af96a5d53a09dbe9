environments:
  staging: {}
  production: {}
---
templates:
  pool:
    values: [{weight: 77}]
releases:
  - name: general
    namespace: karpenter
    chart: ./chart
    inherit: [{template: pool, except: [values]}]
