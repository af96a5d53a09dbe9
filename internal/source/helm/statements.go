package helm

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"path"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// Statements says which Karpenter a chart depends on. The deployer may be nil.
func Statements(repo *manifest.Repository, folder string, by *manifest.Deployer) (out manifest.Output) {
	name := path.Join(folder, ChartFile)
	text, _ := repo.ReadText(name) // the rendering reports a file that cannot be read
	var metadata chart.Metadata
	if !bytes.Contains(text, []byte("karpenter")) || manifest.CheckAliases(text) != nil || yaml.Unmarshal(text, &metadata) != nil {
		return out
	}
	at := manifest.Document{File: repo.Path(name), Line: 1, Deployer: by}
	for _, dependency := range metadata.Dependencies {
		if dependency != nil && !strings.HasPrefix(dependency.Repository, "file://") {
			out.State(manifest.Installing(dependency.Repository, dependency.Name, dependency.Version), at)
		}
	}
	// A copy of Karpenter's own chart counts only where something installs it.
	if by != nil && metadata.Home == "https://karpenter.sh/" {
		out.State(manifest.Installing(metadata.Home, metadata.Name, metadata.AppVersion), at)
	}
	return out
}

// PacksObjects reports whether a packed subchart of the chart holds an object of Karpenter's.
func PacksObjects(repo *manifest.Repository, folder string) bool {
	const mostRead = 4 << 20
	entries, _ := repo.ReadDir(path.Join(folder, "charts")) // most charts have none
	for _, entry := range entries {
		if path.Ext(entry.Name()) != ".tgz" {
			continue
		}
		packed, _ := fs.ReadFile(repo, path.Join(folder, "charts", entry.Name())) // what cannot be read does not unpack
		archive, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			continue
		}
		content, _ := io.ReadAll(io.LimitReader(archive, mostRead)) // what was read is still searched
		if sniff.Text(bytes.ReplaceAll(content, []byte{0}, []byte("\n"))).HoldsObject() {
			return true
		}
	}
	return false
}
