weight: 20
