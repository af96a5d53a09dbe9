large: {cpu: 500}
