package release

func (b *Behaviour) addAzure(id ID) {
	b.ClassHash = history[string]{
		{version(0, 0, 0), "v1"},
		{version(0, 7, 5), "v2"},
		{version(1, 6, 2), "v3"},
	}.at(id)
	b.absentLabels = azureAbsentLabels(id)
}

func azureAbsentLabels(id ID) []string {
	added := []struct {
		key   string
		since ID
	}{
		{"kubernetes.azure.com/sku-cpu", version(1, 6, 5)},
		{"kubernetes.azure.com/sku-memory", version(1, 6, 5)},
		{"kubernetes.azure.com/cluster", version(1, 6, 6)},
		{"karpenter.azure.com/sku-series", version(1, 6, 6)},
		{"kubernetes.azure.com/mode", version(1, 6, 7)},
		{"kubernetes.azure.com/os-sku", version(1, 7, 0)},
		{"kubernetes.azure.com/scalesetpriority", version(1, 7, 0)},
		{"kubernetes.azure.com/fips_enabled", version(1, 10, 0)},
		{"kubernetes.azure.com/priority", version(1, 12, 0)},
		{"karpenter.azure.com/placement-scope", version(1, 12, 0)},
		{"karpenter.azure.com/sku-storage-ultra-ssd", version(1, 14, 0)},
	}
	var absent []string
	for _, label := range added {
		if id.before(label.since) {
			absent = append(absent, label.key)
		}
	}
	if id.since(version(1, 4, 0)) {
		absent = append(absent, "karpenter.azure.com/sku-accelerator", "karpenter.azure.com/sku-encryptionathost-capable")
	}
	return absent
}
