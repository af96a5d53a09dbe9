weight: 20
limits: {cpu: 50}
zones: [eu-west-1c]
