package mutate_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

const (
	noFlex   = "aws:capability-flex In false"
	aksClass = "nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass, name: a}"
)

func keysOf(o *model.Object) string {
	var keys []string
	for _, entry := range o.Entries {
		keys = append(keys, provider.Name(entry.Key))
	}
	return strings.Join(keys, " ")
}

func TestStandInsSelectTheSameTypes(t *testing.T) {
	for name, c := range map[string]struct{ installed, pool, keys string }{
		"by family":          {"aws/1.6.3", Pool("web", "aws:category In m", noFlex), "instance-category instance-family"},
		"by type":            {"aws/1.0.8", Pool("web", "aws:family In c5", "aws:cpu-sustained-clock-speed-mhz Gt 3500"), "instance-family instance-type"},
		"two bounds":         {"aws/1.0.8", Pool("web", clock, "aws:cpu-sustained-clock-speed-mhz Lte 3300"), "instance-family"},
		"two keys":           {"aws/1.0.8", Pool("web", clock, noFlex), "instance-family instance-family"},
		"a label":            {"aws/1.6.3", Pool("web", "labels: {aws:capability-flex: 'true'}"), "instance-family"},
		"a label and a list": {"aws/1.6.3", Pool("web", "aws:capability-flex NotIn false", "labels: {aws:capability-flex: 'true'}"), "instance-family"},
		"a series":           {"azure/1.6.2", Pool("web", aksClass, "karpenter.azure.com/sku-series In Ds_v5"), "sku-name"},
		"an accelerator":     {"azure/1.4.0", Pool("web", aksClass, "karpenter.azure.com/sku-accelerator In A100"), "sku-gpu-name"},
	} {
		t.Run(name, func(t *testing.T) {
			in := mutate.Input{Object: Decode(t, c.pool), Installed: known(t, c.installed).Schema}
			stripped := apply(t, in.Object, mutate.Plan(in))
			types := catalog.BuiltIn().For(stripped.Provider, "")
			before, after := types.Matching(in.Object.Requirements).Names(), types.Matching(stripped.Requirements).Names()
			if len(before) == 0 || !slices.Equal(before, after) || keysOf(stripped) != c.keys || in.Installed.Validate(stripped.JSON) != nil {
				t.Errorf("%d types became %d, with the keys %s", len(before), len(after), keysOf(stripped))
			}
		})
	}
}

func TestOnlyAllWidens(t *testing.T) {
	withMinValues := strings.Replace(Pool("web", "aws:capability-flex Exists"), "operator: Exists", "operator: Exists, minValues: 2", 1)
	for name, c := range map[string]struct{ installed, pool string }{
		"minValues":                {"aws/1.6.3", withMinValues},
		"a label that is unstated": {"azure/1.4.0", Pool("web", aksClass, "karpenter.azure.com/sku-encryptionathost-capable In true")},
		"no type is left":          {"aws/1.0.8", Pool("web", "aws:cpu-sustained-clock-speed-mhz Gt 9000")},
	} {
		t.Run(name, func(t *testing.T) {
			in := mutate.Input{Object: Decode(t, c.pool), Installed: known(t, c.installed).Schema}
			if plan := mutate.Plan(in); plan.Patch != nil || finding.Count(plan.Findings, finding.Error) != 1 {
				t.Errorf("by default: %+v", plan)
			}
			in.Mode = mutate.All
			if plan := mutate.Plan(in); keysOf(apply(t, in.Object, plan)) != "" || !strings.Contains(plan.Findings[0].Message, "wider") {
				t.Errorf("in the mode all: %+v", plan)
			}
		})
	}
}

func TestATargetLeavesWhatIsStored(t *testing.T) {
	target := known(t, "aws/1.6.3")
	for _, entry := range []string{noFlex, "aws:cpu Gte 4"} {
		in := mutate.Input{Object: Decode(t, Pool("web", entry, "limits: {cpu: 9}")), Installed: known(t, "aws/1.14.1").Schema, Target: &target}
		if plan := mutate.Plan(in); len(plan.Changes) != 1 {
			t.Errorf("a new pool keeps %s", entry)
		}
		in.Stored = Decode(t, Pool("web", entry))
		if plan := mutate.Plan(in); plan.Patch != nil || len(plan.Findings) != 1 || plan.Findings[0].Rule != "target-refuses" {
			t.Errorf("an edit of the limits does this to %s: %+v", entry, plan)
		}
	}
}

func TestTheRemedyNamesTheTarget(t *testing.T) {
	target := known(t, "aws/1.6.3")
	plan := mutate.Plan(mutate.Input{Object: Decode(t, Pool("web", noFlex)), Installed: known(t, "aws/1.14.1").Schema, Target: &target})
	if remedy := plan.Findings[0].Remedy; !strings.Contains(remedy, "target") || strings.Contains(remedy, "CRDs") {
		t.Error(remedy)
	}
}

func TestWarnOnlyChangesOnlyKarpentersClaims(t *testing.T) {
	older := known(t, "aws/1.0.8").Schema
	plan := mutate.Plan(mutate.Input{Object: Decode(t, Pool("web", clock, "aws:cpu Gte 4")), Installed: older, WarnOnly: true})
	if plan.Patch != nil || plan.Changes != nil || len(plan.Findings) != 2 || !strings.Contains(plan.Findings[0].Message, "would be replaced") {
		t.Errorf("a pool: %+v", plan)
	}
	claim := Decode(t, Claim("c", Owned, types, clock, "aws:tenancy In dedicated"))
	plan = mutate.Plan(mutate.Input{Object: claim, Installed: older, WarnOnly: true, ByKarpenter: true, Mode: mutate.All})
	if keys := keysOf(apply(t, claim, plan)); keys != "instance-type instance-tenancy" {
		t.Errorf("a claim keeps %s", keys)
	}
}

func TestTheSameManifestChangesNothing(t *testing.T) {
	for _, entry := range []string{noFlex, clock, "labels: {aws:capability-flex: 'false'}", "karpenter.k8s.aws/ec2nodeclass In main"} {
		manifest := Decode(t, Pool("web", entry))
		stored := apply(t, manifest, mutate.Plan(mutate.Input{Object: manifest, Installed: known(t, "aws/1.0.8").Schema}))
		for _, installed := range []string{"aws/1.0.8", "aws/1.14.1"} {
			plan := mutate.Plan(mutate.Input{Object: manifest, Stored: stored, Installed: known(t, installed).Schema})
			if again := apply(t, manifest, plan); string(again.JSON) != string(stored.JSON) || len(plan.Findings) != 1 {
				t.Errorf("%s under %s became %s", entry, installed, again.JSON)
			}
		}
	}
}

func TestAWidenedPoolIsNarrowedOnlyWhereNoNodeGoes(t *testing.T) {
	const earlier = `{"version":1,"changes":[{"from":"requirements","key":"karpenter.k8s.aws/instance-capability-flex","operator":"In","values":["false"]}]}`
	node := func(family string) []*model.Object {
		return []*model.Object{{Labels: map[string]string{"karpenter.k8s.aws/instance-family": family}}}
	}
	for name, c := range map[string]struct {
		claims []*model.Object
		keys   string
	}{
		"no nodes":            {[]*model.Object{}, "instance-family"},
		"a node that fits":    {node("m7i"), "instance-family"},
		"a node that doesn't": {node("m7i-flex"), ""},
		"nodes unseen":        {nil, ""},
	} {
		for _, installed := range []string{"aws/1.6.3", "aws/1.14.1"} {
			in := mutate.Input{Object: Decode(t, Pool("web", noFlex)), Stored: Decode(t, Pool("web", recordPart(earlier))), Installed: known(t, installed).Schema, Claims: c.claims}
			if keys := keysOf(apply(t, in.Object, mutate.Plan(in))); keys != c.keys {
				t.Errorf("%s under %s: the keys are %q", name, installed, keys)
			}
		}
	}
}
