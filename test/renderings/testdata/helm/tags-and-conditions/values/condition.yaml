cheap: {enabled: false}
