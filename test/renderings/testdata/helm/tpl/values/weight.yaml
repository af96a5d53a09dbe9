weight: 21
