package field_test

import (
	"slices"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/field"
)

func TestAKeyIsOneStep(t *testing.T) {
	path := field.Parse("spec.limits[nvidia.com/gpu]")
	if !path.Is(field.Path{"spec", "limits", "nvidia.com/gpu"}) || path.Pointer() != "/spec/limits/nvidia.com~1gpu" {
		t.Errorf("got %q", []string(path))
	}
	if !path.Within(field.Parse("spec.limits")) || path.Within(field.Parse("spec.limit")) || path.Within(field.Parse("spec.limits[nvidia]")) {
		t.Error("a path is within its parents, and nothing else")
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	for _, path := range []field.Path{{"spec", "requirements", "0", "values"}, {"metadata", "labels", "a.b/c~d"}, {"a", "0", "1"}} {
		if !field.Parse(path.String()).Is(path) || !field.ParsePointer(path.Pointer()).Is(path) {
			t.Errorf("%q became %s and %s", []string(path), path, path.Pointer())
		}
	}
}

func TestWithinGoesByWholeSteps(t *testing.T) {
	for _, c := range []struct {
		written, parent string
		want            bool
	}{
		{"spec.limits", "spec.limits", true},
		{"spec.limits[cpu]", "spec.limits", true},
		{"spec.requirements[1].key", "spec.requirements[1]", true},
		{"spec.requirements[10]", "spec.requirements[1]", false},
		{"spec.priceAdjustment", "spec.price", false},
		{"spec", "spec.limits", false},
	} {
		if field.Within(c.written, c.parent) != c.want || field.Parse(c.written).Within(field.Parse(c.parent)) != c.want {
			t.Errorf("%s within %s: want %t, as text and as a Path", c.written, c.parent, c.want)
		}
	}
}

func TestSiblingsShareNoSteps(t *testing.T) {
	parent := field.Parse("spec.taints[0].key").Parent()
	value, effect := parent.Child("value"), parent.Child("effect")
	if value.String() != "spec.taints[0].value" || effect.String() != "spec.taints[0].effect" {
		t.Errorf("got %s and %s", value, effect)
	}
}

func TestWalkVisitsParentsFirstAndKeysInOrder(t *testing.T) {
	var visited []string
	object := map[string]any{"b": []any{1, map[string]any{"x.y/z": nil}}, "a": true}
	field.Walk(object, nil, func(at field.Path, _ any) { visited = append(visited, at.String()) })
	if want := []string{"", "a", "b", "b[0]", "b[1]", "b[1][x.y/z]"}; !slices.Equal(visited, want) {
		t.Errorf("got %q, want %q", visited, want)
	}
}
