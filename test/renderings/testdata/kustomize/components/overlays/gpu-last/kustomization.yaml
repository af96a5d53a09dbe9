resources: [../../base]
components: [../../components/heavy, ../../components/gpu]
