helmCharts:
  - name: pools
    releaseName: general
    valuesFile: values.yaml
    valuesInline: {weight: 30}
  - name: pools
    releaseName: batch
    additionalValuesFiles: [batch.yaml]
