limits: {memory: 1Ti}
