helmCharts:
  - name: pools
    releaseName: general
    valuesFile: values.yaml
    valuesInline: {weight: 30, cpu: 300}
    valuesMerge: merge
