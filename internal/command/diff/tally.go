package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const (
	touchesNothing = "The change touches none of Karpenter's objects, as far as they could be read."
	notKnown       = "What the change does is not known, since some of it could not be read."
)

// tally counts what a change touches. An object that several environments share counts once.
type tally struct {
	edited, added, removed, kept map[*model.Object]bool
	touchesWorkloads             bool
	// moves holds each change of release, as "from 1.8.6 to 1.9.0".
	moves []string
}

// add reports whether the comparison has any difference.
func (t *tally) add(c comparison) bool {
	if t.edited == nil {
		*t = tally{edited: map[*model.Object]bool{}, added: map[*model.Object]bool{}, removed: map[*model.Object]bool{}, kept: map[*model.Object]bool{}}
	}
	earlier := map[name][]*model.Object{}
	for _, o := range c.before.objects {
		earlier[nameOf(o)] = append(earlier[nameOf(o)], o)
	}
	differs := false
	for _, o := range c.after.objects {
		versions := earlier[nameOf(o)]
		isSame := func(version *model.Object) bool { return bytes.Equal(wholeText(version), wholeText(o)) }
		switch {
		case versions == nil || o.Source.Twin != nil && len(versions) == 1:
			t.added[o] = true
		case !slices.ContainsFunc(versions, isSame) || o.Source.Recreation != nil:
			t.edited[o] = true
		default:
			continue
		}
		differs = true
	}
	for _, o := range missingFrom(c.after.objects, c.before.objects) {
		t.removed[o] = true
		differs = true
	}
	if !maps.Equal(c.before.environment.WorkloadTexts(), c.after.environment.WorkloadTexts()) {
		t.touchesWorkloads = true
		differs = true
	}
	for _, o := range c.kept {
		t.kept[o] = true
	}
	move := "from " + c.before.world.Facts().Version.Version() + " to " + c.after.world.Facts().Version.Version()
	if c.movesRelease() && !slices.Contains(t.moves, move) {
		t.moves = append(t.moves, move)
	}
	return differs || !reflect.DeepEqual(c.before.world.Facts().Controller, c.after.world.Facts().Controller)
}

// wholeText is for comparing only, since it has the values that may not be shown.
func wholeText(o *model.Object) []byte { return cmp.Or(o.Source.Revealed, o).JSON }

func (t *tally) isEmpty() bool { return len(t.edited)+len(t.added)+len(t.removed)+len(t.kept) == 0 }

func (t *tally) String() string {
	var clauses []string
	for _, part := range []struct {
		verb  string
		count int
	}{{"edits", len(t.edited)}, {"adds", len(t.added)}, {"removes", len(t.removed)}} {
		if part.count > 0 {
			clauses = append(clauses, fmt.Sprintf("%s %d", part.verb, part.count))
		}
	}
	var sentences []string
	if clauses != nil {
		sentences = append(sentences, "The change "+text.And(clauses)+" of Karpenter's objects.")
	}
	if len(t.kept) > 0 {
		sentences = append(sentences, fmt.Sprintf("The change leaves %d of Karpenter's objects in the cluster with nothing to apply %s.", len(t.kept), text.Plural(len(t.kept), "it", "them")))
	}
	if t.moves != nil {
		sentences = append(sentences, "The change moves Karpenter "+text.And(t.moves)+".")
	}
	switch {
	case sentences != nil:
		return strings.Join(sentences, " ")
	case t.touchesWorkloads:
		return "The change touches workloads, and none of Karpenter's objects."
	}
	return touchesNothing
}
