package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/testing/apistub"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

const poolPath = "/apis/karpenter.sh/v1/nodepools"

func connect(t *testing.T, objects ...string) (*Client, *apistub.Server) {
	t.Helper()
	server := apistub.Start(t, objects...)
	client, err := New(server.Config)
	if err != nil {
		t.Fatal(err)
	}
	return client, server
}

func namesOf(objects []*model.Object) []string {
	var names []string
	for _, o := range objects {
		names = append(names, o.Name)
	}
	return names
}

func TestPagedList(t *testing.T) {
	var pools, want []string
	for i := range 2*pageSize + 1 {
		name := fmt.Sprintf("pool-%03d", i)
		want = append(want, name)
		pools = append(pools, fixture.Pool(name))
	}
	client, server := connect(t, pools...)
	for name, expiries := range map[string]int{"in one go": 0, "with a token that expires": 1, "with the most restarts": mostRestarts} {
		t.Run(name, func(t *testing.T) {
			server.ExpireTokens(expiries)
			objects, err := client.Objects(t.Context(), poolPath, Query{})
			if err != nil {
				t.Fatal(err)
			}
			if got := namesOf(objects); !slices.Equal(got, want) {
				t.Errorf("got %d pools, want each of %d once", len(got), len(want))
			}
		})
	}
	t.Run("with tokens that always expire", func(t *testing.T) {
		server.ExpireTokens(mostRestarts + 1)
		_, err := client.Objects(t.Context(), poolPath, Query{})
		if !apierrors.IsResourceExpired(err) || !strings.Contains(err.Error(), "listing nodepools") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("with a pool that is made before the restart", func(t *testing.T) {
		server.ExpireTokens(1)
		count := 0
		err := client.List(t.Context(), poolPath, Query{}, func([]byte) error {
			if count == 0 {
				server.Put(fixture.Pool("early"))
			}
			count++
			return nil
		})
		if err != nil || count != len(want)+1 {
			t.Errorf("got %d pools and %v, want %d", count, err, len(want)+1)
		}
	})
	t.Run("stopped by the caller", func(t *testing.T) {
		enough := errors.New("enough")
		err := client.List(t.Context(), poolPath, Query{}, func([]byte) error { return enough })
		if !errors.Is(err, enough) {
			t.Errorf("got %v", err)
		}
	})
}

func TestCRDs(t *testing.T) {
	other := apistub.CRD("example.com", "v1", "NodePool")
	t.Run("only Karpenter's are read", func(t *testing.T) {
		client, _ := connect(t, append(apistub.KarpenterCRDs(), other)...)
		crds, err := client.CRDs(t.Context())
		if err != nil || len(crds) != len(apistub.KarpenterCRDs()) {
			t.Errorf("got %d CRDs and %v", len(crds), err)
		}
	})
	t.Run("a cluster without Karpenter is an error", func(t *testing.T) {
		client, _ := connect(t, other)
		_, err := client.CRDs(t.Context())
		if err == nil || !strings.Contains(err.Error(), "check the context") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("a refusal can be told apart", func(t *testing.T) {
		client, server := connect(t, other)
		server.Forbid("customresourcedefinitions")
		_, err := client.CRDs(t.Context())
		if !apierrors.IsForbidden(err) {
			t.Errorf("got %v", err)
		}
	})
}

func TestClaims(t *testing.T) {
	client, _ := connect(t, append(apistub.KarpenterCRDs(), fixture.Claim("a", "labels: {@pool: web}"), fixture.Claim("b", "labels: {@pool: batch}"))...)
	crd, err := client.CRD(t.Context(), "nodeclaims.karpenter.sh")
	if err != nil {
		t.Fatal(err)
	}
	installed := release.NewSchema(release.Distill(crd))
	for name, c := range map[string]struct {
		pool string
		want []string
	}{
		"of one pool":                        {"web", []string{"a"}},
		"of an idle pool":                    {"idle", nil},
		"of a name too long for a label":     {strings.Repeat("x", 64), nil},
		"of a name that would be a selector": {"web,team", nil},
	} {
		t.Run(name, func(t *testing.T) {
			claims, err := client.Claims(t.Context(), installed, c.pool)
			if err != nil || claims == nil || !slices.Equal(namesOf(claims), c.want) {
				t.Errorf("got %v and %v, want %v", namesOf(claims), err, c.want)
			}
		})
	}
}

func TestController(t *testing.T) {
	client, _ := connect(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: k, namespace: infra, labels: {app.kubernetes.io/name: karpenter}},
spec: {template: {spec: {containers: [{image: "karpenter/controller:1.8.6"}]}}}}`)
	for name, c := range map[string]struct {
		namespace string
		found     bool
	}{"anywhere": {"", true}, "in its namespace": {"infra", true}, "in another": {"kube-system", false}} {
		t.Run(name, func(t *testing.T) {
			found, err := client.Controller(t.Context(), c.namespace, controller.Selector)
			if err != nil || (found != nil) != c.found {
				t.Errorf("got %+v and %v", found, err)
			}
		})
	}
}

func TestConfigWithNoCluster(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	empty := filepath.Join(t.TempDir(), "kubeconfig")
	err := os.WriteFile(empty, nil, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	_, err = (&Access{Kubeconfig: empty}).Config()
	if err == nil || !strings.Contains(err.Error(), "--kubeconfig") {
		t.Errorf("got %v", err)
	}
}

func TestParseMinor(t *testing.T) {
	for version, want := range map[string]int{"1.31": 31, "v1.33.4-eks-1": 33, "2.0": 0, "latest": 0} {
		t.Run(version, func(t *testing.T) {
			got, err := ParseMinor(version)
			if got != want || (err != nil) != (want == 0) {
				t.Errorf("got %d and %v, want %d", got, err, want)
			}
		})
	}
}
