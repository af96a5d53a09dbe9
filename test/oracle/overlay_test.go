package oracle

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/utils/clock"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	karpenter "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/apis/v1alpha1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/controllers/nodeoverlay"
	"sigs.k8s.io/karpenter/pkg/controllers/state"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// cloud offers the universe to every pool. The overlay controller asks nothing else of it.
type cloud struct{ cloudprovider.CloudProvider }

func (cloud) GetInstanceTypes(context.Context, *karpenter.NodePool) ([]*cloudprovider.InstanceType, error) {
	return instanceTypes(), nil
}

var scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	s.AddKnownTypes(schema.GroupVersion{Group: "karpenter.sh", Version: "v1"}, &karpenter.NodePool{}, &karpenter.NodePoolList{})
	s.AddKnownTypes(schema.GroupVersion{Group: "karpenter.sh", Version: "v1alpha1"}, &v1alpha1.NodeOverlay{}, &v1alpha1.NodeOverlayList{})
	return s
}()

// reconcileOverlays runs Karpenter's controller, and returns its store and the overlays that lost a tie.
func reconcileOverlays(t *testing.T, pools, overlays []string) (store *nodeoverlay.InstanceTypeStore, dropped []string) {
	builder := fake.NewClientBuilder().WithScheme(scheme).WithObjectTracker(clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder()))
	for _, pool := range pools {
		builder.WithObjects(typed[karpenter.NodePool](t, pool))
	}
	for _, overlay := range overlays {
		builder.WithObjects(typed[v1alpha1.NodeOverlay](t, overlay))
	}
	kube := builder.WithInterceptorFuncs(interceptor.Funcs{
		SubResourcePatch: func(_ context.Context, _ client.Client, _ string, object client.Object, _ client.Patch, _ ...client.SubResourcePatchOption) error {
			if object.(*v1alpha1.NodeOverlay).StatusConditions().Get(v1alpha1.ConditionTypeValidationSucceeded).Reason == "Conflict" {
				dropped = append(dropped, object.GetName())
			}
			return nil
		},
	}).Build()
	store = nodeoverlay.NewInstanceTypeStore()
	controller := nodeoverlay.NewController(clock.RealClock{}, kube, cloud{}, store, state.NewCluster(clock.RealClock{}, kube, cloud{}))
	must(controller.Reconcile(quiet, reconcile.Request{}))
	return store, dropped
}

var (
	overlayKeys = sensible.with(vocabulary{provider.NodePool: {"p0", "p1"}})
	poolLabels  = vocabulary{"team": {"a", "b"}, "rack": {"1", "2"}, provider.Arch: {"amd64", "arm64"}}
)

// soundOverlay draws one that has no fault of its own. On purpose, we refuse the others and model them no further.
func soundOverlay(t *testing.T, r *rapid.T, name string, fields ...string) string {
	written := fixture.Overlay(name, append(overlayKeys.entries(r, 2), fields...)...)
	if len(errorsIn(engine.Check(validate.Input{Object: fixture.Decode(t, written), World: fixture.World(t, fixture.Pool("any"))}))) > 0 {
		return fixture.Overlay(name, fields...)
	}
	return written
}

// offered reports whether the overlay selects any of the universe's offerings, of which a catalog knows nothing.
func offered(overlay *model.Object) bool {
	return overlay.Requirements.Set(provider.CapacityType).Overlaps(requirement.OneOf("spot", "on-demand")) &&
		overlay.Requirements.Set(provider.Zone).Overlaps(requirement.OneOf("zone-a", "zone-b"))
}

func TestWhichOverlaysApply(t *testing.T) {
	matcher := reach.Matcher{World: fixture.World(t), Catalog: smallCatalog}
	rapid.Check(t, func(r *rapid.T) {
		// The pool's labels are custom ones here, and its requirements anything.
		pool := fixture.Pool("p0", append(sensible.entries(r, 2), vocabulary{"team": {"a", "b"}, "rack": {"1", "2"}}.labels(r))...)
		overlay := soundOverlay(t, r, "deal", "capacity: {example.com/slot: 1}")
		store, _ := reconcileOverlays(t, []string{pool}, []string{overlay})
		ours := fixture.Decode(t, overlay)
		for _, it := range must(store.ApplyAll("p0", instanceTypes())) {
			got := offered(ours) && matcher.Applies(ours, fixture.Decode(t, pool)) && smallCatalog.Matching(ours.Requirements).Includes(provider.InstanceType, it.Name)
			if got != it.IsCapacityOverlayApplied() {
				r.Fatalf("%s on %s in %s: we say %t", overlay, it.Name, pool, got)
			}
		}
	})
}

func TestWhichOverlaysLoseATie(t *testing.T) {
	ties := 0
	rapid.Check(t, func(r *rapid.T) {
		var pools, overlays []string
		for i := range rapid.IntRange(0, 2).Draw(r, "pools") {
			pools = append(pools, fixture.Pool(fmt.Sprint("p", i), poolLabels.labels(r)))
		}
		for i := range rapid.IntRange(2, 3).Draw(r, "overlays") {
			effect := pick(r, "price: '2'", "priceAdjustment: '-5%'", "capacity: {example.com/x: 1}", "capacity: {example.com/y: 1}")
			overlays = append(overlays, soundOverlay(t, r, fmt.Sprint("o", i), effect, pick(r, "weight: null", "weight: null", "weight: 5")))
		}
		_, dropped := reconcileOverlays(t, pools, overlays)
		ties += len(dropped)
		world := fixture.World(t, slices.Concat(pools, overlays)...)
		said := slices.DeleteFunc(engine.Audit(validate.Cluster{World: world, Running: newest}).Findings, func(f finding.Finding) bool { return f.Rule != "overlay-tie" })
		// On purpose: where a template label contradicts an instance type, Karpenter reads the label as absent, and a NotIn
		// matches a type that the pool can never launch. We do not follow it there.
		misread := strings.Contains(fmt.Sprint(pools), provider.Arch) && strings.Contains(fmt.Sprint(overlays), `arch", operator: NotIn`)
		for _, name := range dropped {
			if !misread && !slices.ContainsFunc(said, func(f finding.Finding) bool { return f.Name == name && !strings.Contains(f.Message, "once a pool") }) {
				r.Fatalf("Karpenter drops %s of %v in %v, and we say %v", name, overlays, pools, said)
			}
		}
		for _, f := range said {
			// On purpose: a tie with an overlay that is itself dropped is refused too, since it strikes once that one is repaired.
			// And we cannot know which zones and reservations exist, so we take an overlay to select some.
			kind := model.GroupKind{Group: model.Group, Kind: model.NodeOverlay}
			latent := slices.Contains(dropped, f.Related[0].Name) || !offered(world.Get(kind, f.Name)) || !offered(world.Get(kind, f.Related[0].Name))
			if f.Severity == finding.Error && !slices.Contains(dropped, f.Name) && !latent && !misread {
				r.Fatalf("Karpenter keeps %s of %v in %v, and we say %v", f.Name, overlays, pools, f)
			}
		}
	})
	if ties == 0 {
		t.Error("no world had a tie")
	}
}
