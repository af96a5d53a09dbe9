package kustomize

import (
	"encoding/json"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// readCharts leaves the charts that the repository holds to whoever renders charts.
func (c *confiner) readCharts() {
	home := types.HelmDefaultHome
	if globals := c.confined.HelmGlobals; globals != nil && globals.ChartHome != "" {
		home = globals.ChartHome
	}
	for _, chart := range c.confined.HelmCharts {
		applied := manifest.Application{IsChart: true, ReleaseName: chart.ReleaseName, Namespace: chart.Namespace}
		if folder := path.Join(home, chart.Name); !c.isAbsent(path.Join(folder, "Chart.yaml")) {
			applied.Folder = c.name(folder)
		} else {
			c.statements = append(c.statements, manifest.Installing(chart.Repo, chart.Name, chart.Version))
			if !slices.Contains(c.omitted, "helmCharts") {
				c.omitted = append(c.omitted, "helmCharts")
			}
		}
		if chart.ValuesFile != "" {
			applied.Values = append(applied.Values, manifest.HelmValues{File: c.name(chart.ValuesFile)})
		}
		if inline, err := json.Marshal(chart.ValuesInline); err == nil && chart.ValuesInline != nil {
			applied.Values = append(applied.Values, manifest.HelmValues{File: c.File, Text: string(inline)})
			if chart.ValuesMerge == "merge" {
				slices.Reverse(applied.Values)
			}
		}
		for _, file := range chart.AdditionalValuesFiles {
			applied.Values = append(applied.Values, manifest.HelmValues{File: c.name(file)})
		}
		applied.IsOpen = chart.ValuesMerge == "replace"
		c.Charts = append(c.Charts, applied)
	}
}
