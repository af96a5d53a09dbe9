environments:
  staging: {}
  production: {}
---
releases:
  - name: general
    namespace: karpenter
    chart: ./chart
    set:
      - {name: limits.cpu, value: 1000000}
      - {name: limits.gpu, value: 0}
