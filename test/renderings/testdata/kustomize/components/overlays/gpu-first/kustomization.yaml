resources: [../../base]
components: [../../components/gpu, ../../components/heavy]
