package mutate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

const (
	clock     = "aws:cpu-sustained-clock-speed-mhz Gt 3000"
	className = "karpenter.k8s.aws/ec2nodeclass In main"
	types     = "@type In m7i.large"
)

func known(t *testing.T, name string) release.Release {
	id, err := release.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	r, err := id.For("")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func apply(t *testing.T, o *model.Object, result mutate.Result) *model.Object {
	encoded, _ := json.Marshal(result.Patch)
	patch, err := jsonpatch.DecodePatch(encoded)
	if err != nil {
		t.Fatal(err)
	}
	data, err := patch.Apply(o.JSON)
	if err != nil {
		t.Fatal(err)
	}
	return Decode(t, string(data))
}

// TestLeastMode checks, for each case, that the mode that it names changes it, and that every milder mode does not.
func TestLeastMode(t *testing.T) {
	var messages strings.Builder
	for _, c := range []struct {
		name, installed, object, pool string
		least                         mutate.Mode
	}{
		{"the class's own name", "aws/1.0.8", Claim("c", className), "", mutate.Lossless},
		{"another class's name", "aws/1.0.8", Claim("c", "karpenter.k8s.aws/ec2nodeclass In other"), "", ""},
		{"hardware on a claim with types", "aws/1.0.8", Claim("c", Owned, types, clock), Pool("web", clock), mutate.Lossless},
		{"hardware on a static pool's claim", "aws/1.0.8", Claim("c", Owned, clock), Pool("web", clock), ""},
		{"hardware on a hand-written claim", "aws/1.0.8", Claim("c", types, clock), "", mutate.Standard},
		{"hardware on a pool", "aws/1.0.9", Pool("web", clock), "", mutate.Standard},
		{"a hardware template label", "aws/1.6.3", Pool("web", "labels: {aws:capability-flex: 'true', team: a}"), "", mutate.Standard},
		{"tenancy on a pool", "aws/1.8.6", Pool("web", "aws:tenancy In dedicated"), "", mutate.All},
		{"tenancy that the pool requires", "aws/1.8.6", Claim("c", Owned, types, "aws:tenancy In dedicated"), Pool("web", "aws:tenancy In dedicated"), ""},
		{"a kubernetes.io label", "aws/1.8.6", Pool("web", "labels: {app.kubernetes.io/name: a}"), "", mutate.All},
		{"the hostname", "aws/1.8.6", Pool("web", "kubernetes.io/hostname In a"), "", ""},
		{"an overlay's key", "aws/1.14.1", Overlay("o", "aws:tenancy In dedicated"), "", mutate.All},
		{"a typo", "aws/1.14.1", Pool("web", "aws:famliy In m5"), "", ""},
		{"Lte", "aws/1.8.6", Overlay("o", "aws:cpu Lte 8"), "", mutate.Lossless},
		{"Gte 0 on a number", "aws/1.8.6", Pool("web", "aws:gpu-count Gte 0"), "", mutate.Lossless},
		{"Gte 0 on a custom key", "aws/1.8.6", Pool("web", "rack Gte 0"), "", ""},
		{"a bound without a value", "aws/1.8.6", Pool("web", "rack Gte"), "", ""},
		{"an Auto Mode pool", "aws/1.8.6", Pool("web", "nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: a}", "rack Gte 1"), "", ""},
		{"hardware on Azure", "azure/1.4.0", Pool("web", "nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass, name: a}", "karpenter.azure.com/sku-accelerator In A100"), "", mutate.Standard},
	} {
		t.Run(c.name, func(t *testing.T) {
			reached := false
			for _, mode := range []mutate.Mode{mutate.Off, mutate.Lossless, mutate.Standard, mutate.All} {
				reached = reached || mode == c.least
				in := mutate.Input{Object: Decode(t, c.object), Installed: known(t, c.installed).Schema, Mode: mode}
				in.ByKarpenter = in.Object.PoolOwned
				if c.pool != "" {
					in.Pool = Decode(t, c.pool)
				}
				result := mutate.Plan(in)
				if (result.Patch != nil) != reached || len(result.Findings) != 1 {
					t.Fatalf("%s in mode %s: %+v", c.object, mode, result)
				}
				if reached && in.Installed.Validate(apply(t, in.Object, result).JSON) != nil {
					t.Errorf("%s is still refused after stripping", c.object)
				}
				if mode == mutate.Standard {
					fmt.Fprintf(&messages, "%s: %s\n", result.Findings[0].Severity, result.Findings[0])
				}
			}
		})
	}
	golden.Check(t, "messages.txt", messages.String())
}

func TestRecordKeepsEarlierChanges(t *testing.T) {
	const earlier = `{"version":1,"changes":[{"from":"requirements","key":"a","operator":"Gte","values":["2"],"became":"Gt 1"}]}`
	o := Decode(t, Pool("web", clock, "own annotations: {plumbline/stripped: '"+earlier+"'}"))
	got := apply(t, o, mutate.Plan(mutate.Input{Object: o, Installed: known(t, "aws/1.0.8").Schema})).Annotations[model.StrippedAnnotation]
	want := strings.TrimSuffix(earlier, "]}") + `,{"from":"requirements","key":"karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz","operator":"Gt","values":["3000"],"standIn":"karpenter.k8s.aws/instance-family"}]}`
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestRecordForgetsWhatIsBack(t *testing.T) {
	o := Decode(t, Pool("web", "a Gte 2", `own annotations: {plumbline/stripped: '{"version":1,"changes":[{"from":"requirements","key":"a","operator":"Gte"}]}'}`))
	if left := apply(t, o, mutate.Plan(mutate.Input{Object: o})).Annotations; len(left) > 0 {
		t.Error(left)
	}
}

// Karpenter hashes an empty map differently from none, so stripping must not turn one into the other.
func TestStrippingTheLastLabelKeepsTheHash(t *testing.T) {
	for stored, wantMap := range map[string]bool{Pool("web"): false, Pool("web", "labels: {team: a}"): false, Pool("web", "labels: {}"): true} {
		in := mutate.Input{Object: Decode(t, Pool("web", "labels: {aws:capability-flex: 'true'}")), Stored: Decode(t, stored), Installed: known(t, "aws/1.6.3").Schema}
		if labels := apply(t, in.Object, mutate.Plan(in)).Pool.TemplateLabels; len(labels) > 0 || (labels != nil) != wantMap {
			t.Errorf("after %s: %#v", stored, labels)
		}
	}
}

func TestUpdates(t *testing.T) {
	older, label := known(t, "aws/1.6.3").Schema, "labels: {aws:capability-flex: 'true'}"
	for name, in := range map[string]mutate.Input{
		"a stored template label": {Object: Decode(t, Pool("web", label, "weight: 2")), Stored: Decode(t, Pool("web", label))},
		"a claim":                 {Object: Decode(t, Claim("c", "aws:cpu Gte 2")), Stored: Decode(t, Claim("c"))},
	} {
		in.Installed = older
		in.Mode = mutate.All
		if result := mutate.Plan(in); result.Patch != nil || finding.Count(result.Findings, finding.Error) > 0 {
			t.Errorf("%s was changed or refused: %+v", name, result)
		}
	}
}

func TestWhatCannotBeRecordedStays(t *testing.T) {
	o := Decode(t, Pool("web", "aws:capability-flex In "+strings.Repeat("value,", 20_000)+"true"))
	if result := mutate.Plan(mutate.Input{Object: o, Installed: known(t, "aws/1.6.3").Schema}); result.Patch != nil || len(result.Findings) != 1 {
		t.Errorf("%d operations, %d findings", len(result.Patch), len(result.Findings))
	}
}
