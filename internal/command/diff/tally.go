package diff

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// deed is what a change does to an object, as a verb and as a table's cell.
type deed struct{ verb, done string }

var (
	edits   = deed{"edits", "edited"}
	adds    = deed{"adds", "added"}
	removes = deed{"removes", "removed"}
	// abandons leaves the object in the cluster, with nothing to apply it.
	abandons = deed{"no longer applies", "left in place"}
)

// touch is one object that a change bears on in one environment.
type touch struct {
	environment string
	object      *model.Object
	deed        deed
}

// tally gathers what a change touches.
type tally struct {
	touches          []touch
	touchesWorkloads bool
	// moves holds each change of release, as "from 1.8.6 to 1.9.0".
	moves []string
}

// add reports whether the comparison has any difference.
func (t *tally) add(c comparison, environment string) bool {
	known := len(t.touches)
	note := func(o *model.Object, done deed) {
		t.touches = append(t.touches, touch{environment, o, done})
	}
	earlier := map[name][]*model.Object{}
	for _, o := range c.before.objects {
		earlier[nameOf(o)] = append(earlier[nameOf(o)], o)
	}
	for _, o := range c.after.objects {
		versions := earlier[nameOf(o)]
		isSame := func(version *model.Object) bool { return bytes.Equal(wholeText(version), wholeText(o)) }
		switch {
		case versions == nil || o.Source.Twin != nil && len(versions) == 1:
			note(o, adds)
		case !slices.ContainsFunc(versions, isSame) || o.Source.Recreation != nil:
			note(o, edits)
		}
	}
	for _, o := range missingFrom(c.after.objects, c.before.objects) {
		note(o, removes)
	}
	differs := len(t.touches) > known
	if !maps.Equal(c.before.environment.WorkloadTexts(), c.after.environment.WorkloadTexts()) {
		t.touchesWorkloads = true
		differs = true
	}
	for _, o := range c.kept {
		note(o, abandons)
	}
	move := "from " + c.before.world.Facts().Version.Version() + " to " + c.after.world.Facts().Version.Version()
	if c.movesRelease() && !slices.Contains(t.moves, move) {
		t.moves = append(t.moves, move)
	}
	return differs || !reflect.DeepEqual(c.before.world.Facts().Controller, c.after.world.Facts().Controller)
}

// wholeText is for comparing only, since it has the values that may not be shown.
func wholeText(o *model.Object) []byte { return cmp.Or(o.Source.Revealed, o).JSON }
