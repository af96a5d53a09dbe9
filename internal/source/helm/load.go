package helm

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// maxDepth bounds a chain of linked folders or of file:// dependencies, either of which may be a loop.
const maxDepth = 12

// file is a source that a finding can point at.
type file struct {
	// Name is within the repository, and Path is what a finding shows.
	Name, Path string
	Text       string
	Content    sniff.Content
	// Set takes the place of Text in values that are given as with --set, or with IsString as with --set-string.
	Set      string
	IsString bool
}

// chartSource is a chart and the dependencies that the repository holds.
type chartSource struct {
	repo   *manifest.Repository
	folder string
	chart  *chart.Chart
	// byData finds a template's file after Helm has copied and renamed the subchart that it is in. Its key is the
	// address of the first byte, which the copies share.
	byData map[*byte]*file
	// holders are the files in which an object of Karpenter's is written.
	holders []*file
	// missing names the dependencies that would have to be downloaded.
	missing []string
}

func load(repo *manifest.Repository, folder string) (*chartSource, error) {
	s := &chartSource{repo: repo, folder: folder, byData: map[*byte]*file{}}
	var err error
	s.chart, err = s.loadChart(folder, nil)
	return s, err
}

func (s *chartSource) loadChart(folder string, dependents []string) (*chart.Chart, error) {
	if slices.Contains(dependents, folder) || len(dependents) > maxDepth {
		return nil, redact.Harmless("it depends on itself")
	}
	reader := folderReader{source: s, root: folder, ignored: s.ignoreRules(folder)}
	if err := reader.read("."); err != nil {
		return nil, err
	}
	loaded, err := loader.LoadFiles(reader.files)
	if err != nil {
		return nil, err
	}
	for _, wanted := range loaded.Metadata.Dependencies {
		if slices.ContainsFunc(loaded.Dependencies(), func(c *chart.Chart) bool { return c.Name() == wanted.Name }) {
			continue
		}
		relative, isLocal := strings.CutPrefix(wanted.Repository, "file://")
		if isLocal {
			dependency, err := s.loadChart(path.Join(folder, relative), append(dependents, folder))
			if err == nil {
				loaded.AddDependency(dependency)
				continue
			}
		}
		if !slices.Contains(s.missing, wanted.Name) {
			s.missing = append(s.missing, wanted.Name)
		}
	}
	return loaded, nil
}

func (s *chartSource) ignoreRules(folder string) *ignore.Rules {
	text, _ := s.repo.ReadText(path.Join(folder, ignore.HelmIgnore)) // most charts have none
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		rules = ignore.Empty()
	}
	rules.AddDefaults()
	return rules
}

// fileOf returns the file of a template. One from a packed subchart has none, so Chart.yaml stands in for it.
func (s *chartSource) fileOf(text []byte) *file {
	if len(text) > 0 && s.byData[&text[0]] != nil {
		return s.byData[&text[0]]
	}
	standIn := &file{Name: path.Join(s.folder, ChartFile), Content: sniff.Text(text)}
	standIn.Path = s.repo.Path(standIn.Name)
	standIn.Content.Line = 1
	return standIn
}

// folderReader takes the place of Helm's own, which follows links out of the repository.
type folderReader struct {
	source  *chartSource
	root    string
	ignored *ignore.Rules
	files   []*archive.BufferedFile
}

func (r *folderReader) read(folder string) error {
	entries, err := fs.ReadDir(r.source.repo, path.Join(r.root, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		info, err := r.source.repo.Stat(path.Join(r.root, name))
		switch {
		case err != nil, manifest.IsPassedOver(entry), r.ignored.Ignore(name, info):
			continue
		case !info.IsDir():
			r.add(name)
		case strings.Count(name, "/") < maxDepth:
			err = r.read(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *folderReader) add(name string) {
	repo := r.source.repo
	fullName := path.Join(r.root, name)
	read := repo.ReadText
	isArchive := path.Ext(name) == ".tgz"
	if isArchive {
		read = func(name string) ([]byte, error) { return fs.ReadFile(repo, name) }
	}
	data, err := read(fullName)
	if err != nil {
		return // a pipe or an unreadable file costs only that file
	}
	r.files = append(r.files, &archive.BufferedFile{Name: name, Data: data})
	if isArchive || len(data) == 0 || path.Ext(name) == ".md" {
		return
	}
	source := &file{Name: fullName, Path: repo.Path(fullName), Text: string(data), Content: sniff.Text(data)}
	r.source.byData[&data[0]] = source
	if source.Content.HoldsObject() {
		r.source.holders = append(r.source.holders, source)
	}
}
