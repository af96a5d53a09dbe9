// Command demo shows the webhook behind a real API server, and fails if it does not do what the examples say.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// scene is one kubectl apply of an example.
type scene struct {
	title, file string
	// rule is the one that must speak. With none, nothing may.
	rule    string
	refused bool
	// prepare and confirm may be nil.
	prepare, confirm func(*testenv.Cluster) error
}

var scenes = []scene{
	{title: "A pool that can never launch is refused.", file: "refused.yaml", rule: "requirement-conflict", refused: true},
	{title: "Exists admits the overlay's value, and Karpenter will still not apply the overlay.", file: "exists-overlay.yaml", rule: "overlay-needs-label"},
	{title: "A key that this cluster's older CRD lacks gives way to one that selects the same instance types.", file: "stripped.yaml", rule: "stripped", confirm: showTypes},
	{title: "A good pool passes without a word.", file: "clean.yaml"},
	{title: "An edit that renames a label which running pods select says what becomes of them.", file: "stranding.yaml", rule: "workload-stranded", prepare: runShop},
}

func (s scene) play(cluster *testenv.Cluster, number int) error {
	if s.prepare != nil {
		err := s.prepare(cluster)
		if err != nil {
			return err
		}
	}
	out := cluster.Kubectl("", "apply", "-f", example(s.file))
	fmt.Printf("\n# %d. %s\n$ kubectl apply -f examples/%s\n%s", number, s.title, s.file, out)
	saidAsExpected := out.Stderr == ""
	if s.rule != "" {
		saidAsExpected = strings.Contains(out.Stderr, "(plumbline: "+s.rule+")")
	}
	if (out.Status != 0) != s.refused || !saidAsExpected {
		return fmt.Errorf("%s did not have the expected result", s.file)
	}
	if s.confirm != nil {
		return s.confirm(cluster)
	}
	return nil
}

// showTypes compares the instance types of stripped.yaml with those of the pool that the cluster has stored.
func showTypes(cluster *testenv.Cluster) error {
	written := cluster.Kubectl("", "create", "--dry-run=client", "-o", "json", "-f", example("stripped.yaml"))
	stored := cluster.Kubectl("", "get", "nodepool", "fast", "-o", "json")
	var types [][]string
	for _, out := range []string{written.Stdout, stored.Stdout} {
		pool, err := model.Decode([]byte(out))
		if err != nil {
			return err
		}
		types = append(types, catalog.EC2().Matching(pool.Requirements).Names())
	}
	if len(types[0]) == 0 || !slices.Equal(types[0], types[1]) {
		return fmt.Errorf("the manifest allows %d instance types, and the stored pool %d", len(types[0]), len(types[1]))
	}
	fmt.Printf("# The manifest and the stored pool allow the same %d instance types.\n", len(types[0]))
	return nil
}

// runShop stores the pool of stranding.yaml as it was before the edit, with a node and pods. Nothing runs them.
func runShop(cluster *testenv.Cluster) error {
	const selector = "nodeSelector: {example.com/lane: fast}"
	out := cluster.Kubectl(fixture.Stream(
		"{apiVersion: v1, kind: Namespace, metadata: {name: shop}}",
		fixture.Pool("shop", "labels: {example.com/lane: fast}"),
		fixture.Claim("shop-x7k2p", "labels: {@pool: shop}", "annotations: {karpenter.sh/nodepool-hash: '1'}"),
		fixture.PoolNode("shop-1", "shop"),
		fixture.RunningPod("cart-1", "cart", "shop-1", selector),
		fixture.RunningPod("cart-2", "cart", "shop-1", selector),
	), "apply", "-f", "-")
	if out.Status != 0 {
		return errors.New(out.String())
	}
	return testenv.Await("the webhook to see the pods", func() bool {
		return strings.Contains(cluster.Kubectl("", "apply", "--dry-run=server", "-f", example("stranding.yaml")).Stderr, "2 pods")
	})
}

func main() {
	keep := flag.Bool("keep", false, "leave everything running until Ctrl-C")
	flag.Parse()
	if err := run(*keep); err != nil {
		log.Fatal(err)
	}
}

func run(keep bool) error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "plumbline-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fmt.Println("Starting etcd, kube-apiserver and the webhook on loopback...")
	cluster, err := testenv.Start(dir, "")
	if err != nil {
		return err
	}
	defer cluster.Stop() //nolint:errcheck // nothing more can be done about it
	if err := cluster.Install(testenv.CRDs(testenv.ClockSpeedKey)); err != nil {
		return err
	}
	if out := cluster.Kubectl("", "apply", "-f", example("nodeclass.yaml")); out.Status != 0 {
		return errors.New(out.String())
	}
	server, err := cluster.StartWebhook("webhook")
	if err != nil {
		return err
	}
	defer server.Kill()
	if err := cluster.Register(server, "Fail"); err != nil {
		return err
	}
	for i, scene := range scenes {
		if err := scene.play(cluster, i+1); err != nil {
			return err
		}
	}
	if !keep {
		fmt.Println("\nStopping. To try your own objects, run: make demo KEEP=1")
		return nil
	}
	fmt.Printf("\nStill running; Ctrl-C stops it. In another shell:\n  export KUBECONFIG=%s PATH=%s:$PATH\n", cluster.Kubeconfig, cluster.Assets)
	<-interrupted.Done()
	return nil
}

func example(file string) string { return filepath.Join(testenv.Root(), "examples", file) }
