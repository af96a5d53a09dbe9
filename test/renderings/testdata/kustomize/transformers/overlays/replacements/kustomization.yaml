resources: [../../base]
namePrefix: us-
replacements:
  - source: {kind: EC2NodeClass, fieldPath: metadata.name}
    targets:
      - select: {kind: NodePool}
        fieldPaths: [spec.template.spec.nodeClassRef.name]
