weight: 20
gpu: {enabled: false}
limits: {cpu: 10, memory: 8Gi}
