environments:
  staging: {}
  production: {}
---
releases:
  - name: general
    namespace: karpenter
    chart: ./chart
    values:
      - weight: 20
    set:
      - {name: weight, value: 30}
      - {name: zones, values: [eu-west-1b, eu-west-1c]}
      - {name: labels.example\.com/spot, value: "yes"}
    setString:
      - {name: labels.generation, value: "5"}
