package workloads_test

import (
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestPodLevelRequests(t *testing.T) {
	const ofPod = "resources: {requests: {cpu: 2}}"
	under := func(name string) func(*testing.T, []string) validate.WorkloadInput {
		return func(t *testing.T, objects []string) validate.WorkloadInput {
			in := inFiles(t, objects)
			in.World = in.World.With(func(facts *model.Facts) { facts.Release = fixture.Release(t, name).ID })
			return in
		}
	}
	run(t, "pod-requests.txt", under("aws/1.7.4"),
		newCase("on the pod", "warning pod-requests-unseen", shop, cart(onWeb, ofPod)),
		newCase("on the containers too", "", shop, cart(onWeb, ofPod, fixture.Requests("cpu: 2"))),
		newCase("more than any node has", noPool, fixture.Web("@type In m7i.large"), cart(onWeb, ofPod)),
		newCase("a pod that need not run on a pool", "", shop, cart(ofPod)),
	)
	if found := ruletest.Engine(t, validate.Options{}).AuditWorkloads(under("aws/1.8.6")(t, []string{shop, cart(onWeb, ofPod)})).Findings; len(found) > 0 {
		t.Errorf("1.8 sees these requests, and got %v", found)
	}
}
