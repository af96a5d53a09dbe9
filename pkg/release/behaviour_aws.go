package release

func (b *Behaviour) addAWS(id ID) {
	b.Avoid = awsRegression(id)
	if id.before(version(1, 0, 0)) {
		b.FeatureGates["Drift"] = true
	}
	if id.since(version(1, 15, 0)) {
		b.ProviderGates = map[string]bool{"NodeClassCEL": false, "DRANVIDIAGPU": false, "DRAEFA": false, "RebootForRepair": false}
	}
	b.ClassHash = history[string]{
		{version(0, 0, 0), "v3"},
		{version(1, 1, 0), "v4"},
		{version(1, 12, 0), "v5"},
		{version(1, 15, 0), "v6"},
	}.at(id)
	if id.since(version(1, 16, 0)) {
		return // the range of a later release cannot be guessed
	}
	b.OldestKubernetes = history[int]{
		{version(0, 0, 0), 23},
		{version(1, 0, 0), 25},
		{version(1, 5, 0), 26},
	}.at(id)
	b.NewestKubernetes = history[int]{
		{version(0, 0, 0), 30},
		{version(1, 0, 5), 31},
		{version(1, 2, 0), 32},
		{version(1, 5, 0), 33},
		{version(1, 6, 6), 34},
		{version(1, 7, 0), 33}, // 1.34 came to the 1.6 and 1.7 lines as a patch
		{version(1, 7, 4), 34},
		{version(1, 9, 0), 35},
		{version(1, 13, 0), 36},
		{version(1, 15, 0), 37},
	}.at(id)
}

func awsRegression(id ID) string {
	switch id.Version() {
	case "1.8.4":
		return "upstream's upgrade guide warns against it, for a regression in topology spread"
	case "1.11.0":
		return "upstream warns against it, for a regression in CPU use"
	case "1.11.2":
		return "it is built on core 1.11.0, so it presumably has that release's regression in CPU use"
	}
	return ""
}
