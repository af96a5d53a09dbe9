weight: 10
