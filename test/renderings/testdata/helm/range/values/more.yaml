batch: {weight: 2}
gpu: {weight: 3}
