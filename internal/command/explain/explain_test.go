package explain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func inputOf(t testing.TB, objects ...string) Input {
	t.Helper()
	engine := ruletest.Engine(t, validate.Options{})
	world := fixture.FileWorld(t, objects...).With(func(facts *model.Facts) { facts.Workloads = fixture.Workloads(t, objects...) })
	return Input{
		World:    world,
		Options:  engine.Options(),
		Obstacle: func(pool *model.Object) *supply.Obstacle { return engine.Obstacle(t.Context(), pool, world) },
		Start:    time.Date(2026, time.March, 26, 15, 0, 0, 0, time.UTC),
	}
}

func cluster() []string {
	const tainted = "taints: [{key: dedicated, value: data, effect: NoSchedule}]"
	web := fixture.Pool("web", "@type In m7i.large,m7i.xlarge,m7g.large", "labels: {team: shop}", "weight: 10", "limits: {cpu: 64, memory: 256Gi}",
		"disruption: {consolidateAfter: 1m, budgets: [{nodes: 20%}, {nodes: '0', reasons: [Drifted], schedule: '0 9 * * fri', duration: 8h}]}")
	return []string{
		strings.TrimSuffix(web, "}") + ", status: {resources: {cpu: 48, memory: 190Gi}}}",
		fixture.Pool("data", "@type In r7i.2xlarge,r7i.4xlarge", "labels: {team: data}", tainted),
		fixture.Pool("fixed", "@type In c7i.large", "replicas: 2", "labels: {team: ci}"),
		fixture.Overlay("arm", "@arch In arm64", "priceAdjustment: '-10%'"),
		fixture.Overlay("fuse", "team In shop", "capacity: {example.com/fuse: 1}", "priceAdjustment: '+1%'"),
		fixture.DaemonSet("logs", "nodeSelector: {@arch: amd64}", fixture.Requests("cpu: 100m, memory: 512Mi")),
		fixture.Deployment("cart", "nodeSelector: {team: shop}", fixture.Requests("cpu: 1, memory: 2Gi")),
		fixture.Deployment("anywhere", "tolerations: [{operator: Exists}]"),
		fixture.Deployment("runner", "nodeSelector: {team: ci}"),
		fixture.Deployment("pinned", fixture.Terms("kubernetes.io/hostname In node-1")),
		fixture.Deployment("templated", `nodeSelector: {team: "${TEAM}"}`),
		fixture.Deployment("either", fixture.Terms("group In old", "team In data")),
		fixture.PoolNode("node-1", "web"),
		fixture.RunningPod("search-1", "search", "node-1", "nodeSelector: {team: shop}", fixture.Requests("memory: 4Gi")),
		fixture.PendingPod("search-2", "search", "nodeSelector: {team: shop}", fixture.Requests("memory: 48Gi")),
	}
}

func answerOn(t *testing.T, e *Explainer, subject string) Answer {
	t.Helper()
	kind, name, _ := strings.Cut(subject, "/")
	switch kind {
	case "":
		return e.Order()
	case model.NodePool:
		return e.Pool(e.World.Pool(name))
	case model.NodeOverlay:
		return e.Overlay(e.World.Get(model.GroupKind{Group: model.Group, Kind: kind}, name))
	}
	variants, err := Find(e.World.Workloads(), model.WorkloadRef{Kind: kind, Name: name})
	if err != nil {
		t.Fatal(err)
	}
	return e.Workload(variants)
}

func TestAnswers(t *testing.T) {
	for _, subject := range []string{
		"", "NodePool/web", "NodeOverlay/arm", "DaemonSet/logs", "Pod/search-2",
		"Deployment/cart", "Deployment/search", "Deployment/runner", "Deployment/pinned", "Deployment/templated", "Deployment/either",
	} {
		file := strings.ToLower(strings.ReplaceAll(subject, "/", "-"))
		if subject == "" {
			file = "order"
		}
		t.Run(file, func(t *testing.T) {
			in := inputOf(t, cluster()...)
			in.NamesTypes = slices.Contains([]string{"", "NodePool/web", "Deployment/cart"}, subject)
			answer := answerOn(t, New(in), subject)
			var out strings.Builder
			if err := WriteText(&out, answer, terminal.Screen{}); err != nil {
				t.Fatal(err)
			}
			out.WriteString("\n---\n")
			if err := WriteJSON(&out, answer); err != nil {
				t.Fatal(err)
			}
			golden.Check(t, file+".txt", out.String())
		})
	}
}

func TestSaysWhyTheFirstPoolThatFitsIsPassedOver(t *testing.T) {
	for pod, isSaid := range map[string]bool{fixture.Terms("@pool In light", "@pool In heavy"): true, "": false} {
		e := New(inputOf(t, fixture.Pool("heavy", "weight: 10"), fixture.Pool("light"), fixture.Deployment("cart", pod)))
		var out strings.Builder
		if err := WriteText(&out, answerOn(t, e, "Deployment/cart"), terminal.Screen{}); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(out.String(), "puts light first") != isSaid {
			t.Errorf("got:\n%s", &out)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const forged = `"x\nKarpenter would launch a node\t\u001b[2J"`
	e := New(inputOf(t, fixture.Pool(forged, "taints: [{key: "+forged+", effect: NoSchedule}]"), fixture.Deployment("cart")))
	var out strings.Builder
	if err := WriteText(&out, answerOn(t, e, "Deployment/cart"), terminal.Screen{}); err != nil {
		t.Fatal(err)
	}
	if said := out.String(); strings.Contains(said, "\nKarpenter would") || strings.ContainsAny(said, "\t\x1b") {
		t.Errorf("got:\n%s", said)
	}
}

func TestLongListsAreCutInTextOnly(t *testing.T) {
	objects := []string{fixture.Pool("web")}
	for i := range shownWorkloads + 5 {
		objects = append(objects, fixture.Deployment(fmt.Sprint("app-", i)))
	}
	answer := answerOn(t, New(inputOf(t, objects...)), "NodePool/web")
	var out strings.Builder
	if err := WriteText(&out, answer, terminal.Screen{}); err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(answer)
	if err != nil || !strings.Contains(out.String(), "and 5 more") || strings.Count(string(encoded), `"only":true`) != shownWorkloads+5 {
		t.Errorf("got %v:\n%s\n%s", err, &out, encoded)
	}
}

func TestFind(t *testing.T) {
	inNamespace := func(namespace string) string {
		return strings.Replace(fixture.Deployment("cart"), "namespace: shop", "namespace: "+namespace, 1)
	}
	workloads := fixture.Workloads(t, inNamespace("prod"), inNamespace("staging"), fixture.DaemonSet("logs"),
		strings.Replace(fixture.Deployment("blog"), ", namespace: shop", "", 1))
	for name, c := range map[string]struct {
		wanted model.WorkloadRef
		want   string
	}{
		"a name in two namespaces":   {model.WorkloadRef{Kind: "Deployment", Name: "cart"}, "prod and staging: choose one with -n"},
		"the namespace tells":        {model.WorkloadRef{Kind: "Deployment", Namespace: "prod", Name: "cart"}, `found Deployment "prod/cart"`},
		"a file without a namespace": {model.WorkloadRef{Kind: "Deployment", Namespace: "prod", Name: "blog"}, `found Deployment "blog"`},
		"another kind":               {model.WorkloadRef{Kind: "Deployment", Name: "logs"}, `but there is DaemonSet "shop/logs"`},
		"a misspelt name":            {model.WorkloadRef{Kind: "Deployment", Name: "carts"}, "Did you mean cart?"},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := Find(workloads, c.wanted)
			got := fmt.Sprint(err)
			if len(found) == 1 {
				got = "found " + found[0].String()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

// BenchmarkTiedOverlays shows how the time grows with ten times as many overlays of one weight.
func BenchmarkTiedOverlays(b *testing.B) {
	shapes := map[string]func(i int) []string{
		"all tie on the price":  func(int) []string { return []string{"price: '1'"} },
		"all tie on a resource": func(int) []string { return []string{"capacity: {example.com/fuse: 1}"} },
		"they tie in pairs":     func(i int) []string { return []string{"price: '1'", fmt.Sprint("@zone In zone-", i/2)} },
	}
	for name, shape := range shapes {
		for _, count := range []int{200, 2000} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				objects := []string{fixture.Pool("web")}
				for i := range count {
					objects = append(objects, fixture.Overlay(fmt.Sprintf("overlay-%05d", i), shape(i)...))
				}
				in := inputOf(b, objects...)
				in.Obstacle = func(*model.Object) *supply.Obstacle { return nil }
				for b.Loop() {
					New(in).Pool(in.World.Pool("web"))
					New(in).Overlay(in.World.Overlays()[0])
				}
			})
		}
	}
}
