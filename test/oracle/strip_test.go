package oracle

import (
	"encoding/json"
	"slices"
	"testing"

	awsapis "github.com/aws/karpenter-provider-aws/pkg/apis"
	jsonpatch "github.com/evanphx/json-patch/v5"
	"pgregory.net/rapid"
	karpenter "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func typeNames(data []byte) (names []string) {
	var object struct {
		Spec struct {
			Requirements []karpenter.NodeSelectorRequirementWithMinValues
			Template     karpenter.NodeClaimTemplate
		}
	}
	must(0, json.Unmarshal(data, &object))
	requirements := scheduling.NewNodeSelectorRequirementsWithMinValues(slices.Concat(object.Spec.Requirements, object.Spec.Template.Spec.Requirements)...)
	requirements.Add(scheduling.NewLabelRequirements(object.Spec.Template.Labels).Values()...)
	for _, it := range fitting(requirements) {
		names = append(names, it.Name)
	}
	return names
}

func TestStripping(t *testing.T) {
	const flex, clock = aws + "capability-flex", testenv.ClockSpeedKey
	older := must(crdcheck.New(testenv.Older(awsapis.CRDs, testenv.ClassKey, aws+"gpu-name", flex, clock, aws+"tenancy", "Gte", "Lte")))
	refusedKeys := vocabulary{flex: {"false", "true"}, clock: {"2500", "2600", "3200", "3400"}, aws + "gpu-name": {"l4", "t4g"}}
	keys := sensible.with(refusedKeys).with(vocabulary{aws + "tenancy": {"default"}, aws + "cpu": {"0", "2", "4", "8"}})
	seen := map[string]int{}
	rapid.Check(t, func(r *rapid.T) {
		entries := append(withMinValues(r, keys.entries(r, 3)), refusedKeys.entries(r, 2)...)
		written := fixture.Pool("web", append(slices.Clone(entries), pick(r, keys, refusedKeys).labels(r), "expireAfter: 720h")...)
		data := fixture.JSON(t, written)
		kind := pick(r, "pool", "pool", "claim", "Karpenter's claim", "overlay")
		switch {
		case kind == "overlay":
			data = fixture.JSON(t, fixture.Overlay("deal", keys.entries(r, 4)...))
		case kind == "claim":
			data = fixture.JSON(t, fixture.Claim("one-off", entries...))
		case kind == "Karpenter's claim" && len(errorsIn(engine.Check(validate.Input{Object: fixture.Decode(t, written)}))) == 0:
			if claim := build(typed[karpenter.NodePool](t, written)); claim != nil {
				data = must(json.Marshal(claim))
			}
		}
		mode := pick(r, mutate.Standard, mutate.Standard, mutate.Lossless, mutate.All, mutate.Off)
		plan := func(data []byte) mutate.Result {
			o := must(model.Decode(data))
			return mutate.Plan(mutate.Input{Object: o, Installed: older.Schema, Mode: mode, ByKarpenter: o.PoolOwned, Catalog: smallCatalog})
		}
		result, stripped := plan(data), data
		if result.Patch != nil {
			stripped = must(must(jsonpatch.DecodePatch(must(json.Marshal(result.Patch)))).Apply(data))
		}
		if refused := older.Judge(stripped).Refused; (len(refused) > 0) != (finding.Count(result.Findings, finding.Error) > 0) {
			r.Fatalf("%s became %s: the CRD says %v, and we %v", data, stripped, refused, result.Findings)
		}
		if again := plan(stripped); again.Patch != nil {
			r.Fatalf("stripping %s again does %v", stripped, again.Patch)
		}
		if mode == mutate.All {
			return
		}
		before, after := typeNames(data), typeNames(stripped)
		if !slices.Equal(before, after) {
			r.Fatalf("in the mode %s, %s allows %v, and %s allows %v", mode, data, before, stripped, after)
		}
		if len(before) > 0 {
			count(seen, must(model.Decode(data)), result.Changes)
		}
	})
	for _, wanted := range []string{
		"for " + flex, "for " + clock, "for " + aws + "gpu-name", "by " + aws + "family", "by " + provider.InstanceType,
		"on a NodePool", "on a NodeClaim", "for a template label", "none needed",
	} {
		if seen[wanted] == 0 {
			t.Errorf("no stand-in was %q: %v", wanted, seen)
		}
	}
}

// count tallies the kinds of stand-in among the changes to an object.
func count(seen map[string]int, o *model.Object, changes []mutate.Change) {
	for _, change := range changes {
		switch {
		case change.StandIn != nil:
			seen["for "+change.Entry.Key]++
			seen["by "+change.StandIn.Key]++
			seen["on a "+o.Kind]++
			if change.Entry.IsLabel {
				seen["for a template label"]++
			}
		case o.PoolOwned && change.Operator == "":
			seen["none needed"]++
		}
	}
}
