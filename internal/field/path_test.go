package field_test

import (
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
