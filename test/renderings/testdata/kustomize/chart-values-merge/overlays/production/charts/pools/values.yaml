weight: 10
cpu: 100
