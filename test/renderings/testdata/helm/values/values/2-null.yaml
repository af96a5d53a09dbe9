weight: 30
spot: true
limits: {memory: null}
