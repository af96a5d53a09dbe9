package manifest

import (
	"cmp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// placing guards what documents parse only when a position is asked for. Several documents may share that.
var placing sync.Mutex

// Place fills in where a location's field is written, and what may be shown of that line.
func (d *Document) Place(at *finding.Location) {
	placing.Lock()
	defer placing.Unlock()
	position := d.Locate(at.Field)
	at.File = cmp.Or(position.File, d.File)
	at.Line, at.Column = position.Line, position.Column
	at.Rendering = d.Rendering.String()
	at.Excerpt, at.Caret = d.Quote(position)
}

// Assumption says why a field may not reach the cluster as it was read, or returns "".
func (d *Document) Assumption(at field.Path) string {
	switch {
	case !d.Guessed || d.isLiteral(at.String()):
		return ""
	case d.Partial:
		return "This is only a warning, since a chart or a patch may still change the object."
	case d.Rendering == nil:
		return "This is only a warning, since the file is a template."
	case d.Rendering.Tool == Helm && d.Rendering.Variant == "":
		return "This is only a warning, since it rests on the chart's default values; pass yours with --values."
	default:
		return "This is only a warning, since it rests on values that may differ when it is applied."
	}
}

// isLiteral reports whether a template spells out a field and all that is beside it, so that no value bears on it.
func (d *Document) isLiteral(written string) bool {
	if d.Partial || d.template == nil || d.template.Template == "" || d.Rendering == nil || d.Rendering.Tool == Values {
		return false
	}
	placing.Lock()
	defer placing.Unlock()
	found := d.find(written)
	if found.parent != nil && found.parent.Kind == yaml.SequenceNode && found.value.Kind == yaml.ScalarNode {
		found = d.find(written[:max(strings.LastIndexByte(written, '['), 0)])
	}
	if !found.exact || found.parent == nil {
		return false
	}
	last := found.parent
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	lines := d.source.allLines()
	if last.Line > len(lines) || last.Line < found.parent.Line {
		return false
	}
	// The line after them must follow in the template too, or an action there might add more.
	spelt := withoutSpace(strings.Join(lines[found.parent.Line-1:min(last.Line+1, len(lines))], ""))
	_, after, isSpelt := strings.Cut(withoutSpace(d.template.Template), spelt)
	isLast := last.Line >= len(lines) || strings.TrimSpace(lines[last.Line]) == ""
	return isSpelt && !strings.Contains(spelt, "${") && (!isLast || after == "" || strings.HasPrefix(after, "---"))
}

func withoutSpace(written string) string { return strings.Join(strings.Fields(written), "") }
