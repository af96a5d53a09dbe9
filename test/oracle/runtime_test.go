package oracle

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	awsapis "github.com/aws/karpenter-provider-aws/pkg/apis"
	"pgregory.net/rapid"
	karpenter "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/apis/v1alpha1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	provisioning "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/drift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/runtimecheck"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

var (
	newestCRDs = must(crdcheck.New(awsapis.CRDs))
	newest     = must(release.ID{}.For(provider.AWS))
	long       = strings.Repeat("x", 64)
	careless   = sensible.with(vocabulary{
		provider.CapacityType: {"spot", "on-demand", "reserved", "Spot", "other"}, aws + "tenancy": {"default", "host"}, testenv.ClassKey: {"main"},
		provider.NodePool: {"web"}, "team": {"a", "a_", "a*", long}, "example.com/" + long: {"a"}, "a.karpenter.sh/b": {"a"}, "kubernetes.io/hostname": {"a"},
		"Example.com/a": {"a"}, "node-role.kubernetes.io/a": {"a"}, aws + "famliy": {"a"},
	})
)

func taints(t *rapid.T, field string) string {
	var written []string
	for range rapid.IntRange(0, 2).Draw(t, field) {
		written = append(written, fmt.Sprintf("{key: %s, value: %s, effect: %s}", pick(t, "a", "a", "b", "c", long), pick(t, "v", "v", "w", "a/b", long), pick(t, "NoSchedule", "NoExecute")))
	}
	return field + ": [" + strings.Join(written, ", ") + "]"
}

func withMinValues(t *rapid.T, entries []string) []string {
	for i, entry := range entries {
		if strings.Contains(entry, " In ") && pick(t, false, false, true) {
			entries[i] += " " + strconv.Itoa(1+strings.Count(entry, ","))
		}
	}
	return entries
}

func TestRuntimeValidation(t *testing.T) {
	world := fixture.World(t, fixture.Pool("web"))
	rapid.Check(t, func(r *rapid.T) {
		var written string
		var theirs error
		if pick(r, true, false) {
			written = fixture.Pool("web", append(withMinValues(r, careless.entries(r, 2)), pick(r, "labels: {}", careless.labels(r)), pick(r, "taints: []", taints(r, "taints")), taints(r, "startupTaints"))...)
			theirs = typed[karpenter.NodePool](t, written).RuntimeValidate(quiet)
		} else {
			name := pick(r, "example.com/a", "nvidia.com/gpu", "cpu", "vpc.amazonaws.com/efa", "vpc.amazonaws.com/pod-eni", "habana.ai/gaudi", "aws.amazon.com/neuron", "aws.amazon.com/neuroncore")
			written = fixture.Overlay("deal", append(careless.entries(r, 2), pick(r, "price: '1'", "capacity: {"+name+": 1}"))...)
			theirs = typed[v1alpha1.NodeOverlay](t, written).RuntimeValidate(quiet)
		}
		o := fixture.Decode(t, written)
		in := validate.Input{Object: o, World: world, Release: newest, Schema: newest.Schema, Violations: newest.Schema.Validate(o.JSON)}
		if theirs != nil && len(errorsIn(engine.Check(in))) == 0 {
			r.Fatalf("Karpenter refuses %s: %v", written, theirs)
		}
		// On purpose: a key of the provider's that we do not know is left to the CRD, since it may be from a later release.
		if ours := runtimecheck.Refusals(o, provider.AWS, newest); (ours != nil) != (theirs != nil) && !strings.Contains(written, "famliy") {
			r.Fatalf("%s: we predict %v, and Karpenter says %v", written, ours, theirs)
		}
	})
}

// build makes a claim as the provisioner does, or returns nil if no instance type fits.
func build(pool *karpenter.NodePool) *karpenter.NodeClaim {
	template := provisioning.NewNodeClaimTemplate(pool)
	template.InstanceTypeOptions = fitting(template.Requirements)
	if _, _, err := template.InstanceTypeOptions.SatisfiesMinValues(template.Requirements); err != nil || len(template.InstanceTypeOptions) == 0 {
		return nil
	}
	claim := template.ToNodeClaim()
	claim.APIVersion, claim.Kind = "karpenter.sh/v1", model.NodeClaim
	return claim
}

func fitting(requirements scheduling.Requirements) cloudprovider.InstanceTypes {
	return slices.DeleteFunc(instanceTypes(), func(it *cloudprovider.InstanceType) bool {
		return it.Requirements.Intersects(requirements) != nil || !it.Offerings.HasCompatible(requirements)
	})
}

func TestClaimsOfAdmittedPoolsAreAdmitted(t *testing.T) {
	built := 0
	rapid.Check(t, func(r *rapid.T) {
		written := fixture.Pool("web", append(withMinValues(r, sensible.entries(r, 4)), sensible.labels(r), "expireAfter: 720h")...)
		result := engine.Review(validate.Input{Object: fixture.Decode(t, written)}, "")
		if len(errorsIn(result)) > 0 {
			return
		}
		claim := build(typed[karpenter.NodePool](t, written))
		if claim == nil {
			return
		}
		built++
		// Without its owner the claim is judged as strictly as one written by hand.
		claim.OwnerReferences = nil
		data := must(json.Marshal(claim))
		if refused := newestCRDs.Judge(data).Refused; len(refused) > 0 {
			r.Fatalf("the CRD refuses the claim of %s: %v", written, refused)
		}
		// On purpose: where NotIn covers part of a range the pool is warned, and its claim may truly contradict it.
		bornDrifted := strings.Contains(fmt.Sprint(result.Findings), "ignores NotIn")
		if errors := errorsIn(engine.Review(validate.Input{Object: must(model.Decode(data)), World: fixture.World(t, written)}, "")); len(errors) > 0 && !bornDrifted {
			r.Fatalf("the claim %s of %s: %v", data, written, errors)
		}
	})
	if built == 0 {
		t.Error("no claim was built")
	}
}

func TestDriftAgainstHashAndRequirements(t *testing.T) {
	draw := func(r *rapid.T) []string {
		return []string{
			pick(r, "labels: null", "labels: {}", "labels: {a: b}", "labels: {a: c}"), pick(r, "taints: null", "taints: []", taints(r, "taints")),
			pick(r, "startupTaints: null", taints(r, "startupTaints")), "expireAfter: " + pick(r, "720h", "43200m", "1h", "Never"),
			"terminationGracePeriod: " + pick(r, "null", "1h", "60m", "0s"), pick(r, fixture.ClassRef, strings.Replace(fixture.ClassRef, "main", "other", 1)), pick(r, "weight: 1", "weight: 2"),
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		fields, other := draw(r), draw(r)
		before := fixture.Pool("web", append(sensible.entries(r, 2), fields...)...)
		changed := rapid.IntRange(0, len(fields)-1).Draw(r, "field")
		fields[changed] = other[changed]
		after := fixture.Pool("web", append(sensible.entries(r, 2), fields...)...)
		old, edited := typed[karpenter.NodePool](t, before), typed[karpenter.NodePool](t, after)
		if got := drift.Hash(fixture.JSON(t, after)); got != edited.Hash() {
			r.Fatalf("the hash of %s is %s, not %s", after, edited.Hash(), got)
		}
		labels := labelsOf(rapid.IntRange(0, len(universe)-1).Draw(r, "type"))
		labels["team"], labels["rack"] = pick(r, "", "a", "b"), pick(r, "", "1", "3")
		maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
		fits := func(pool *karpenter.NodePool) bool {
			return scheduling.NewLabelRequirements(labels).IsCompatible(scheduling.NewNodeSelectorRequirementsWithMinValues(pool.Spec.Template.Spec.Requirements...))
		}
		// A node that has drifted already is not the edit's doing, and a contradiction is refused, not costed.
		if pool := fixture.Decode(t, after); !fits(old) || slices.ContainsFunc(pool.Requirements, func(c requirement.Constraint) bool { return c.Set.IsEmpty() }) {
			return
		}
		edit := drift.Compare(fixture.Decode(t, before), fixture.Decode(t, after))
		claim := &model.Object{Labels: labels, Annotations: map[string]string{karpenter.NodePoolHashAnnotationKey: old.Hash()}}
		if got, want := edit != nil && edit.Cause(claim) != "", old.Hash() != edited.Hash() || !fits(edited); got != want {
			r.Fatalf("from %s to %s, the node %v drifts: %t, want %t", before, after, labels, got, want)
		}
	})
}
