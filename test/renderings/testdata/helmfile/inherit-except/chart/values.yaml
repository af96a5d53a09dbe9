weight: 10
limits: {cpu: 100}
labels: {team: web}
zones: [eu-west-1a]
