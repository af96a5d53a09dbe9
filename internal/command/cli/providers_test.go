package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

func TestExplainGoesByACatalogsResources(t *testing.T) {
	const types = "nodeClassGroup: karpenter.example.com\n" +
		"types: [{name: small, capacity: {cpu: 4, memory: 16Gi, pods: 110, example.com/fuse: 1}, allocatable: {cpu: 3900m}}]"
	file := filepath.Join(t.TempDir(), "catalog.yaml")
	if err := os.WriteFile(file, []byte(types), 0o600); err != nil {
		t.Fatal(err)
	}
	for requests, want := range map[string]string{
		"cpu: 3900m": "fits", "cpu: 3901m": "no",
		"memory: 15Gi": "unknown", "memory: 17Gi": "no", "ephemeral-storage: 1Gi": "unknown",
		"example.com/fuse: 1": "fits", "example.com/fuse: 2": "no", "nvidia.com/gpu: 1": "no",
	} {
		t.Run(requests, func(t *testing.T) {
			input := fixture.Stream(fixture.Web(fixture.ForeignRef), fixture.Deployment("cart", fixture.Requests(requests)))
			if got := run(t, input, "explain deploy/cart - -o json --catalog "+file); !strings.Contains(got.stdout, `"verdict": "`+want+`"`) {
				t.Errorf("got %+v, want %s", got, want)
			}
		})
	}
}

func TestAKindInTheWrongGroup(t *testing.T) {
	const aks = "{apiVersion: karpenter.azure.com/v1beta1, kind: AKSNodeClass, metadata: {name: main}, spec: {}}"
	for _, c := range []struct{ object, from, to, want string }{
		{fixture.Class, "karpenter.k8s.aws", "karpenter.sh", "karpenter.k8s.aws/v1"},
		{fixture.Class, "karpenter.k8s.aws", "eks.amazonaws.com", "karpenter.k8s.aws/v1"},
		{fixture.Class, "karpenter.k8s.aws", "karpenter.aws", "karpenter.k8s.aws/v1"},
		{aks, "karpenter.azure.com", "karpenter.k8s.azure", "karpenter.azure.com/v1beta1"},
		{fixture.Web(), "karpenter.sh", "karpenter.k8s.aws", "karpenter.sh/v1"},
		{fixture.Web(), "karpenter.sh", "eks.amazonaws.com", "karpenter.sh/v1"},
		// Other projects have kinds of these names.
		{fixture.Web(), "karpenter.sh", "hypershift.openshift.io", ""},
		{fixture.Class, "karpenter.k8s.aws/v1, kind: EC2", "karpenter.example.com/v1, kind: ", ""},
	} {
		t.Run(c.from+" as "+c.to, func(t *testing.T) {
			got := run(t, fixture.Stream(fixture.Pool("batch"), strings.Replace(c.object, c.from, c.to, 1)), "check -")
			if (got.status == 1) != (c.want != "") || !strings.Contains(got.stdout, c.want) {
				t.Errorf("got %+v, want the remedy %q", got, c.want)
			}
		})
	}
}
