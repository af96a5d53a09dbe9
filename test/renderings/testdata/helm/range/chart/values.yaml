general: {weight: 1}
