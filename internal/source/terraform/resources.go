package terraform

import (
	"bytes"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// bodyArguments names, for each type of resource that applies an object, the argument that holds it.
var bodyArguments = map[string]string{
	"kubernetes_manifest": "manifest",
	"kubectl_manifest":    "yaml_body",
	"k8s_manifest":        "content",
}

func (m *module) applyResource(resource *block) {
	body := resource.argument(bodyArguments[resource.Labels[0]])
	if body == nil {
		return
	}
	isRead := true
	instances := m.eachInstance(resource, func(instance *scope) {
		m.undecodable = ""
		value := m.built(instance.evaluate(body))
		if isUnknown(value) && m.undecodable != "" {
			value = cty.StringVal(m.undecodable) // so that what is wrong with it is reported
		}
		first := len(m.Documents)
		if !instance.applyBody(body, value) {
			isRead = false
		}
		for _, doc := range m.Documents[first:] {
			doc.Address = instance.addressOf(resource)
		}
	})
	if instances == 0 {
		m.covered = append(m.covered, spanOf(resource.Range()))
	}
	if !isRead {
		m.noticeResource(resource, body)
	}
}

// applyLocalFile reads Karpenter's objects from a file that Terraform writes, for kubectl or a GitOps tool to apply.
func (m *module) applyLocalFile(resource *block) {
	body := resource.argument("content")
	if body == nil {
		return
	}
	m.guessed = true // nothing says that it is applied as it is
	m.eachInstance(resource, func(instance *scope) {
		value := m.built(instance.evaluate(body))
		text, _ := asText(value)
		_, err := firstObject(asYAML(text))
		if err == nil && karpenterVersion.MatchString(text) {
			instance.applyBody(body, value)
		}
	})
}

// applyBody adds the objects in a resource's argument, and reports whether it could be read.
func (s *scope) applyBody(body hclsyntax.Expression, value cty.Value) bool {
	fallback := &origin{expression: body, config: s.config}
	if isMap(value) {
		return s.applyObject(value, fallback)
	}
	text, isText := asText(value)
	if !isText || isUnknown(value) {
		return false
	}
	return s.applyText(text, fallback)
}

func (r *run) applyObject(value cty.Value, from *origin) bool {
	content, _ := plain(value).(map[string]any)
	from = r.originOf(content, from)
	data, err := asSent(content)
	if err != nil || !hasKnownType(content) {
		return false
	}
	if r.keepPlain(from, contentOf(data)) {
		return true
	}
	place := r.place(from)
	if from.document != nil {
		place.Locate = from.document.Locate
	}
	r.Add(place, data)
	return true
}

func (r *run) applyText(text string, from *origin) bool {
	data := asYAML(text)
	first, err := firstObject(data)
	if err != nil {
		return r.applyBroken(text, from)
	}
	if first == nil {
		return !strings.Contains(text, unknownStart)
	}
	if !hasKnownType(first) {
		return false
	}
	from = r.originOf(first, from)
	if r.keepPlain(from, first) {
		return true
	}
	place := r.place(from)
	if from.document != nil && !strings.Contains(from.text.rendered, text) && len(splitDocuments(text)) == 1 {
		place.Locate = from.document.Locate // it was decoded and encoded again, so no line is as it was written
	}
	r.Add(place, data)
	return true
}

// firstObject returns nil for YAML with no object in it, and an error if any of its documents does not parse.
func firstObject(data []byte) (map[string]any, error) {
	var first map[string]any
	for document, err := range manifest.Parse("", bytes.NewReader(data)) {
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = contentOf(document.JSON)
		}
	}
	return first, nil
}

// applyBroken reports YAML that does not parse, if it is Karpenter's and nothing unknown can be the cause.
func (r *run) applyBroken(text string, from *origin) bool {
	if strings.Contains(text, unknownStart) {
		return false
	}
	if !karpenterVersion.MatchString(text) {
		return true
	}
	source := r.textWith(text)
	if source != nil {
		from = &origin{text: source}
	}
	r.Add(r.place(from), []byte(text))
	return true
}

func hasKnownType(content map[string]any) bool {
	kind := idOf(content).kind
	apiVersion, _ := content["apiVersion"].(string)
	return kind != "" && !strings.Contains(kind+apiVersion, "${")
}

// keepPlain reports whether the object is applied just as a manifest file has it. That file is then read as any other,
// so that its faults are certain and fix can edit it.
func (r *run) keepPlain(from *origin, content map[string]any) bool {
	source := from.text
	if source == nil || !source.isWholeFile || source.rendered != source.template || !reflect.DeepEqual(from.content, content) {
		return false
	}
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(source.file)) {
		return false
	}
	r.plainFiles = append(r.plainFiles, source.file)
	return true
}

// place describes an origin to the manifest reader, and records that it has been answered for.
func (r *run) place(from *origin) manifest.Origin {
	var place manifest.Origin
	switch {
	case from.text == nil:
		at := from.expression.Range()
		place = manifest.Origin{File: r.repo.Path(at.Filename), Line: at.Start.Line}
		repo := r.repo // the run, with all its values, need not outlive the reading
		place.Locate = func(field string) manifest.Position { return from.config.locate(repo, from.expression, field) }
		r.covered = append(r.covered, spanOf(at))
	case from.text.isWholeFile:
		place = r.textOrigin(from.text)
		r.Consumed = append(r.Consumed, from.text.file)
	default:
		place = r.textOrigin(from.text)
		last := from.text.line + strings.Count(from.text.template, "\n")
		r.covered = append(r.covered, span{file: from.text.file, first: from.text.line, last: last})
	}
	place.Rendering = r.rendering
	if r.isOff {
		place.Rendering = r.switchedOff
	}
	place.Guessed = r.guessed
	return place
}
