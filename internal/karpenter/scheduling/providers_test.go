package scheduling

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func TestWhatProvidersAndReleasesDecide(t *testing.T) {
	const memory = "karpenter.azure.com/sku-memory"
	list := func(objects ...string) []string { return objects }
	beside := func(label string) []string {
		return list(fixture.Web("@type In m6i.large"), fixture.Deployment("cart", fixture.Requests("cpu: 1500m")),
			fixture.DaemonSet("agent", "nodeSelector: {"+label+"}", fixture.Requests("cpu: 1")))
	}
	zoneless := func(zone string) []string {
		volume := strings.NewReplacer("topology.ebs.csi.aws.com", "topology.disk.csi.azure.com", "none", "").Replace(volumeIn("none"))
		return list(fixture.Web(onAzure, "@zone In "+zone), fixture.Deployment("cart", mountsClaim), boundClaim, volume)
	}
	onD4 := func(pod string, pool ...string) []string {
		return list(fixture.Web(append(pool, onAzure, "@type In Standard_D4s_v5")...), fixture.Deployment("cart", pod))
	}
	for _, c := range []struct {
		name, release string
		objects       []string
		want          Verdict
	}{
		{"a DaemonSet on initialized nodes", "aws/1.14.0", beside("karpenter.sh/initialized: 'true'"), No},
		{"a DaemonSet on registered nodes", "aws/1.14.0", beside("karpenter.sh/registered: 'true'"), No},
		{"a release that does not count it", "aws/1.13.0", beside("karpenter.sh/initialized: 'true'"), Fits},
		{"another value of the label", "aws/1.14.0", beside("karpenter.sh/initialized: 'false'"), Fits},
		{"a disk in no zone", "azure/1.14.0", zoneless("0"), Fits},
		{"a release that does not read that", "azure/1.13.1", zoneless("0"), No},
		{"a pool in a zone", "azure/1.14.0", zoneless("westus2-1"), No},
		{"all that a size leaves", "azure/1.14.0", onD4(fixture.Requests("cpu: 3860m")), Fits},
		{"more than that", "azure/1.14.0", onD4(fixture.Requests("cpu: 3861m")), No},
		{"a bound below the GiB", "azure/1.14.0", onD4(fixture.Terms(memory + " Gt 16383")), Fits},
		{"a bound within it", "azure/1.14.0", onD4(fixture.Terms(memory + " Gt 16384")), Unknown},
		{"a bound above it", "azure/1.14.0", onD4(fixture.Terms(memory + " Gt 17407")), No},
		{"the pool's bound within it", "azure/1.14.0", onD4("", memory+" Lt 16385"), Unknown},
		{"the pool's bound above it", "azure/1.14.0", onD4("", memory+" Lt 17408"), Fits},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := inFiles(t, c.objects...)
			in.World = in.World.With(func(facts *model.Facts) { facts.Release = fixture.Release(t, c.release).ID })
			if fit := firstFit(in); fit.Verdict != c.want {
				t.Errorf("got %s for %v, want %s", fit.Verdict, fit.Reasons, c.want)
			}
		})
	}
}
