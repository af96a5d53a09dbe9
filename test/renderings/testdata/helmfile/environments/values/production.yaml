weight: 2
