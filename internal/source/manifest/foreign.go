package manifest

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// InputOf is a tool that takes a document which parses as YAML, and makes another of it.
type InputOf int

// The tools.
const (
	NoTool InputOf = iota
	SOPS
	YTT
	// PythonFormat fills in a value such as {name}, which YAML takes for a map.
	PythonFormat
)

var yttAnnotation = regexp.MustCompile(`(?m)^#@( load\(| data\.values| if | for |overlay/)`)

// InputOf goes by what the parser made of the text, so that a script in userData is never taken for a template.
func (d *Document) InputOf() InputOf {
	text := d.source.text
	if !bytes.Contains(text, []byte("sops")) && !bytes.Contains(text, []byte("#@")) && !bytes.Contains(d.JSON, []byte(":null}")) {
		return NoTool
	}
	if d.find("sops").exact {
		return SOPS
	}
	tool := NoTool
	if root := d.find("").value; root != nil {
		visit(root, "", func(n *yaml.Node, path string) {
			comments := n.HeadComment + "\n" + n.LineComment + "\n" + n.FootComment
			for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
				comments += "\n" + n.Content[i].HeadComment + "\n" + n.Content[i].LineComment
			}
			isBareName := n.Kind == yaml.MappingNode && n.Style == yaml.FlowStyle && len(n.Content) == 2 && n.Content[1].Tag == "!!null" && n.Content[1].Value == ""
			switch {
			case yttAnnotation.MatchString(comments):
				tool = YTT
			case isBareName && tool == NoTool && path != "" && fieldName.MatchString(strings.ReplaceAll(n.Content[0].Value, "_", "")):
				tool = PythonFormat
			}
		})
	}
	return tool
}
