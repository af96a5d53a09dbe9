nameReference:
  - kind: EC2NodeClass
    fieldSpecs:
      - {kind: NodePool, path: spec/template/spec/nodeClassRef/name}
