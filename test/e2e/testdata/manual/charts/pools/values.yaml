weight: 1
