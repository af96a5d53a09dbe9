weight: 10
spot: false
limits: {cpu: 1000000, memory: 64Gi}
zones: [eu-west-1a, eu-west-1b]
