weight: 20
cpu: 200
