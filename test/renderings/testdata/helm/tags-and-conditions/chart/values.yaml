tags: {accelerated: false}
cheap: {enabled: true}
batch: {enabled: false}
