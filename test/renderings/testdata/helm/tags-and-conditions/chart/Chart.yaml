apiVersion: v2
name: pools
version: 1.2.3
dependencies:
  - {name: gpu, version: 1.2.3, tags: [accelerated]}
  - {name: spot, version: 1.2.3, condition: cheap.enabled, tags: [accelerated]}
  - {name: spot, version: 1.2.3, alias: batch, condition: batch.enabled}
