batch: {enabled: true, weight: 70}
