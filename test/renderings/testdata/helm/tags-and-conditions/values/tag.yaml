tags: {accelerated: true}
