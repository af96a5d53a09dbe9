package cli_test

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

func TestExplainNamesItsSubject(t *testing.T) {
	rollout := strings.Replace(fixture.Deployment("canary"), "apps/v1, kind: Deployment", "argoproj.io/v1alpha1, kind: Rollout", 1)
	input := fixture.Stream(fixture.Class, fixture.Pool("web"), fixture.Deployment("cart"), rollout)
	for command, want := range map[string]output{
		"explain deployment/cart -":           {stdout: `Deployment "shop/cart"`},
		"explain deploy cart -":               {stdout: `Deployment "shop/cart"`},
		"explain deployments.apps/cart -":     {stdout: `Deployment "shop/cart"`},
		"explain rollout/canary -":            {stdout: `Rollout "shop/canary"`},
		"explain nodepool.karpenter.sh/web -": {stdout: `NodePool "web"`},
		"explain deploy/cart - --types":       {stdout: "m7i.large"},
		"explain deploy/cart - -o json":       {stdout: `"verdict": "fits"`},
		"explain deploy/cart - -o sarif":      {stderr: "use text or json", status: 2},
		"explain deploy/cart - -n prod":       {stderr: `but there is Deployment "shop/cart"`, status: 2},
		"explain deployment -":                {stderr: "name the workload", status: 2},
		"explain apps/missing":                {stderr: "there is no file or folder", status: 2},
	} {
		t.Run(command, func(t *testing.T) {
			got := run(t, input, command)
			if got.status != want.status || !strings.Contains(got.stdout, want.stdout) || !strings.Contains(got.stderr, want.stderr) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestExplainNamesWhatItLeavesOut(t *testing.T) {
	miswritten := strings.Replace(fixture.Pool("batch"), "NodePool", "Nodepool", 1)
	got := run(t, fixture.Stream(fixture.Pool("web"), miswritten, fixture.Deployment("cart")), "explain deployment/cart -")
	if !strings.Contains(got.stderr, `"batch" is left out`) {
		t.Errorf("got %+v", got)
	}
}

func TestWorkloadsAreJudgedInTheirEnvironment(t *testing.T) {
	ofTeam := func(team string) string { return fixture.Pool("web", "labels: {team: "+team+"}") }
	cart := fixture.Deployment("cart", "nodeSelector: {team: shop}")
	twoEnvironments := func(more map[string]string) map[string]string {
		more["class.yaml"] = fixture.Stream(fixture.Class)
		more["prod/pool.yaml"] = fixture.Stream(ofTeam("ads"))
		more["staging/pool.yaml"] = fixture.Stream(ofTeam("shop"))
		return more
	}
	for name, c := range map[string]struct {
		files map[string]string
		warns bool
	}{
		"its own pool does not fit":             {twoEnvironments(map[string]string{"prod/cart.yaml": fixture.Stream(cart)}), true},
		"its own pool fits":                     {twoEnvironments(map[string]string{"staging/cart.yaml": fixture.Stream(cart)}), false},
		"a shared one fits in some environment": {twoEnvironments(map[string]string{"cart.yaml": fixture.Stream(cart)}), false},
		"a guess has put its pool elsewhere": {twoEnvironments(map[string]string{
			"prod/cart.yaml":     fixture.Stream(cart),
			"staging/other.yaml": fixture.Stream(fixture.Pool("other", "labels: {team: shop}")),
		}), false},
		"another environment's DaemonSet takes no room": {twoEnvironments(map[string]string{
			"staging/cart.yaml": fixture.Stream(cart),
			"prod/agent.yaml":   fixture.Stream(fixture.DaemonSet("agent", fixture.Requests("cpu: 5000"))),
		}), false},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, c.files)
			if warns := strings.Contains(run(t, "", "check .").stdout, "[workload-no-pool]"); warns != c.warns {
				t.Errorf("check warns: %t", warns)
			}
			if explained := run(t, "", "explain deployment/cart .").stdout; fitsNowhere(explained) != c.warns {
				t.Errorf("explain says:\n%s", explained)
			}
		})
	}
}

// fitsNowhere reads the answer of explain, which has one part for each environment that holds the workload.
func fitsNowhere(explained string) bool {
	return strings.Contains(explained, "No pool fits") && !strings.Contains(explained, "Karpenter would launch")
}

func TestAnUnreadFileMayHoldThePool(t *testing.T) {
	inFolder(t, map[string]string{
		"pools.yaml":    fixture.Stream(fixture.Class, fixture.Pool("web"), fixture.Deployment("cart", "nodeSelector: {@pool: gpu}")),
		"gpu-pool.yaml": "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: gpu\n",
	})
	if said := run(t, "", "check .").stdout; strings.Contains(said, "[workload-no-pool]") || !strings.Contains(said, "some pools could not be read") {
		t.Errorf("got:\n%s", said)
	}
}

func TestADumpWithABadTimeGetsNoAnswer(t *testing.T) {
	dump := read(t, "../../../examples/held-node.yaml")
	if out := run(t, dump, "explain node/ip-10-0-1-17 -"); out.status != 0 {
		t.Errorf("got %+v", out)
	}
	out := run(t, strings.Replace(dump, "08:00:00Z", "08:00:00+0000", 1), "explain node/ip-10-0-1-17 -")
	if out.status != 2 || !strings.Contains(out.stderr, `a time in NodeClaim "web-x7k2p"`) {
		t.Errorf("got %+v", out)
	}
}

func TestAnEntryThatIsNoMapHasOneFault(t *testing.T) {
	if got := findings(t, strings.Replace(fixture.Web(), "requirements: []", "requirements: [7]", 1), "check -"); len(got) != 1 || got[0].Rule != "schema-violation" {
		t.Errorf("got %v", got)
	}
}
