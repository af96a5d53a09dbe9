package terraform

import (
	"cmp"
	"fmt"
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// applyRelease reads a helm_release. A chart in the repository becomes an Application, and another is named if it gets pools.
func (m *module) applyRelease(release *block) {
	isRemote := false
	instances := m.eachInstance(release, func(instance *scope) {
		chart := instance.textOf(release, "chart")
		repository := instance.textOf(release, "repository")
		folder, isHere := m.chartFolder(repository, chart)
		if !isHere {
			isRemote = true
			m.state(manifest.Installing(repository, chart, instance.textOf(release, "version")), release)
			return
		}
		m.covered = append(m.covered, spanOf(release.Range()))
		m.Applications = append(m.Applications, instance.applicationOf(release, folder))
	})
	if (isRemote || instances == 0) && m.leadsToKarpenter[m.root] {
		m.noticeRelease(release)
	}
}

func (m *module) chartFolder(repository, chart string) (string, bool) {
	folder, isInside := m.nameOf(cty.StringVal(path.Join(repository, chart)))
	if chart == "" || !isInside {
		return "", false
	}
	_, err := m.repo.Stat(path.Join(folder, "Chart.yaml"))
	return folder, err == nil
}

func (s *scope) applicationOf(release *block, folder string) manifest.Application {
	at := release.Range()
	address := withPlaceholders(s.addressOf(release))
	applied := manifest.Application{
		Folder: folder, IsChart: true, ReleaseName: s.textOf(release, "name"), Namespace: s.textOf(release, "namespace"),
		Deployer: &manifest.Deployer{
			Name: text.Quote(address) + " in the " + s.rendering.String(), File: s.repo.Path(at.Filename), Line: at.Start.Line, Place: s.rendering.Place(),
		},
	}
	if release.argument("values") != nil {
		list := s.evaluate(release.argument("values"))
		if !isCollection(list) {
			list = cty.TupleVal([]cty.Value{list})
		}
		for _, element := range list.Elements() {
			document, _ := asText(element)
			applied.IsOpen = applied.IsOpen || isUnknown(element)
			if !isUnknown(element) && document != "" {
				applied.Values = append(applied.Values, manifest.HelmValues{File: s.fileWith(document, at.Filename), Text: string(asYAML(document))})
			}
		}
	}
	for _, kind := range []string{"set", "set_list", "set_sensitive"} {
		for _, assignment := range s.assignments(release, kind) {
			name, isKnown := asKnownText(member(assignment, "name"))
			applied.IsOpen = applied.IsOpen || !isKnown
			if isKnown {
				as, _ := asText(member(assignment, "type"))
				applied.Values = append(applied.Values, manifest.HelmValues{Set: name + "=" + setValue(kind, member(assignment, "value")), IsString: as == "string"})
			}
		}
	}
	applied.IsOpen = applied.IsOpen || s.guessed
	return applied
}

// fileWith returns the file that a text was read from, which is thereby answered for.
func (s *scope) fileWith(document, fallback string) string {
	source := s.textWith(document)
	if source == nil {
		return fallback
	}
	if source.isWholeFile {
		s.Consumed = append(s.Consumed, source.file)
	}
	return cmp.Or(source.file, fallback)
}

// assignments reads both forms: blocks, and from version 3 of the provider a list.
func (s *scope) assignments(release *block, kind string) []cty.Value {
	var all []cty.Value
	if release.argument(kind) != nil {
		list := s.evaluate(release.argument(kind))
		if !isCollection(list) {
			return []cty.Value{list}
		}
		all = list.AsValueSlice()
	}
	for _, inner := range release.Body.Blocks {
		switch {
		case inner.Type == kind:
			all = append(all, s.fieldsOf(&block{Block: inner}))
		case inner.Type == "dynamic" && len(inner.Labels) == 1 && inner.Labels[0] == kind:
			all = append(all, s.dynamic(&block{Block: inner})...)
		}
	}
	return all
}

func (s *scope) fieldsOf(b *block) cty.Value {
	fields := map[string]cty.Value{}
	for name, attribute := range b.Body.Attributes {
		fields[name] = s.evaluate(attribute.Expr)
	}
	return cty.ObjectVal(fields)
}

func (s *scope) dynamic(b *block) []cty.Value {
	if b.argument("for_each") == nil || b.argument("iterator") != nil || len(b.Body.Blocks) != 1 {
		return []cty.Value{unknown("dynamic")}
	}
	collection := s.evaluate(b.argument("for_each"))
	if !isCollection(collection) {
		return []cty.Value{collection}
	}
	var all []cty.Value
	for key, element := range collection.Elements() {
		inner := s.with(map[string]cty.Value{b.Labels[0]: cty.ObjectVal(map[string]cty.Value{"key": key, "value": element})})
		all = append(all, inner.fieldsOf(&block{Block: b.Body.Blocks[0]}))
	}
	return all
}

func setValue(kind string, value cty.Value) string {
	if _, hasUnknown := unknownIn(value); hasUnknown || kind == "set_sensitive" {
		return manifest.Unknown("value")
	}
	if !isCollection(value) {
		return fmt.Sprint(plain(value))
	}
	list := ""
	for _, item := range value.Elements() {
		list += "," + fmt.Sprint(plain(item))
	}
	return "{" + list[min(1, len(list)):] + "}"
}
