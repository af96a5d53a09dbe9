package manifest

import (
	"cmp"
	"sync"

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
func (d *Document) Assumption(field.Path) string {
	switch {
	case !d.Guessed:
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
