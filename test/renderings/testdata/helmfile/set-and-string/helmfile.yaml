environments:
  staging: {}
  production: {}
---
releases:
  - name: general
    namespace: karpenter
    chart: ./chart
    set:
      - {name: labels.team, value: set}
    setString:
      - {name: labels.team, value: string}
