pools: {weight: 40}
