resources: [../../base]
labels:
  - pairs: {team: web}
    includeTemplates: true
commonLabels: {tier: general}
commonAnnotations: {owner: platform}
