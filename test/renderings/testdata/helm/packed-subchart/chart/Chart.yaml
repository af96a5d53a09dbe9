apiVersion: v2
name: platform
version: 1.2.3
dependencies:
  - {name: pools, version: 1.2.3}
