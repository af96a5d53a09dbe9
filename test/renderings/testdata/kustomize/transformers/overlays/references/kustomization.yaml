resources: [../../base]
namePrefix: ap-
configurations: [references.yaml]
