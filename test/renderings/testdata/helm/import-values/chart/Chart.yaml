apiVersion: v2
name: pools
version: 1.2.3
dependencies:
  - name: sizes
    version: 1.2.3
    import-values: [{child: large, parent: limits}]
