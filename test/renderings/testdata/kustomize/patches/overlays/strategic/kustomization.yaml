resources: [../../base]
patchesStrategicMerge: [patch.yaml]
