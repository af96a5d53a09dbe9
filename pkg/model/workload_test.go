package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func TestRequests(t *testing.T) {
	const app = "containers: [{resources: {requests: {cpu: 1}}}, {resources: {requests: {cpu: 500m}}}]"
	for name, c := range map[string]struct {
		spec string
		want int64
	}{
		"containers add up":                     {app, 1500},
		"a limit stands for a request":          {"containers: [{resources: {limits: {cpu: 3}}}]", 3000},
		"a request outranks a limit":            {"containers: [{resources: {requests: {cpu: 0.1}, limits: {cpu: 3}}}]", 100},
		"the largest init container counts":     {app + ", initContainers: [{resources: {requests: {cpu: 4}}}, {resources: {requests: {cpu: 2}}}]", 4000},
		"a sidecar runs beside the rest":        {app + ", initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 1}}}]", 2500},
		"a pod-level request overrides":         {app + ", resources: {requests: {cpu: 8}}", 8000},
		"a pod-level limit yields to requests":  {app + ", resources: {limits: {cpu: 8}}", 1500},
		"a pod-level limit alone is a request":  {"containers: [{name: a}], resources: {limits: {cpu: 8}}", 8000},
		"a placeholder adds nothing":            {`containers: [{resources: {requests: {cpu: "${CPU}"}}}, {resources: {requests: {cpu: 1}}}]`, 1000},
		"a huge exponent is cut off in no time": {`containers: [{resources: {requests: {cpu: "1e300"}}}, {resources: {requests: {cpu: "1e300"}}}]`, 1e18},
	} {
		t.Run(name, func(t *testing.T) {
			pod := fixture.Workloads(t, fixture.Deployment("cart", c.spec)).All()[0].Pod
			if got := pod.Requests["cpu"]; got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}

func TestFindsPodTemplates(t *testing.T) {
	const template = "{spec: {containers: [{name: main}]}}"
	object := func(apiVersion, kind, spec string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: x}, spec: %s}", apiVersion, kind, spec)
	}
	for name, c := range map[string]struct {
		object string
		want   []string
	}{
		"a bare pod": {object("v1", "Pod", "{containers: [{name: main}]}"), []string{"spec"}},
		"a CronJob":  {object("batch/v1", "CronJob", "{jobTemplate: {spec: {template: "+template+"}}}"), []string{"spec.jobTemplate.spec.template.spec"}},
		"a custom kind with several": {
			object("ray.io/v1", "RayCluster", "{headGroupSpec: {template: "+template+"}, workerGroupSpecs: [{template: "+template+"}]}"),
			[]string{"spec.headGroupSpec.template.spec", "spec.workerGroupSpecs[0].template.spec"},
		},
		"a policy that only speaks of containers": {object("kyverno.io/v1", "ClusterPolicy", "{rules: [{validate: {pattern: "+template+"}}]}"), nil},
		"a policy that speaks of a template": {
			object("kyverno.io/v1", "ClusterPolicy", "{rules: [{mutate: {patchStrategicMerge: {spec: {template: "+template+"}}}}]}"), nil,
		},
		"a patch without containers": {object("apps/v1", "Deployment", "{template: {spec: {nodeSelector: {a: b}}}}"), nil},
		"a spec that is no object":   {object("apps/v1", "Deployment", "containers"), nil},
		"a Deployment's ReplicaSet": {
			"{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: x, ownerReferences: [{kind: Deployment, controller: true}]}, spec: {template: " + template + "}}", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, w := range fixture.Workloads(t, c.object).All() {
				got = append(got, w.AtPod("spec").Field)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLivePodsCountUnderTheirTopController(t *testing.T) {
	for name, c := range map[string]struct{ metadata, phase, want string }{
		"a Deployment":      {"labels: {pod-template-hash: 5d9c}, ownerReferences: [{kind: ReplicaSet, name: cart-5d9c, controller: true}]", "Running", "Deployment cart"},
		"a lone ReplicaSet": {"ownerReferences: [{kind: ReplicaSet, name: cart-5d9c, controller: true}]", "Running", "ReplicaSet cart-5d9c"},
		"a CronJob":         {"ownerReferences: [{kind: Job, name: report-29970060, controller: true}]", "Running", "CronJob report"},
		"a Job with a date": {"ownerReferences: [{kind: Job, name: migrate-20261225, controller: true}]", "Running", "Job migrate-20261225"},
		"no controller":     {"ownerReferences: [{kind: ConfigMap, name: settings}]", "Pending", "Pod x"},
		"a DaemonSet":       {"ownerReferences: [{kind: DaemonSet, name: logs, controller: true}]", "Running", ""},
		"a mirror pod":      {"ownerReferences: [{kind: Node, name: node-1, controller: true}]", "Running", ""},
		"a finished pod":    {"namespace: shop", "Succeeded", ""},
	} {
		t.Run(name, func(t *testing.T) {
			pod := fmt.Sprintf("{metadata: {name: x, %s}, spec: {containers: [{name: main}]}, status: {phase: %s}}", c.metadata, c.phase)
			part, err := model.DecodeLivePart(model.PodKind, fixture.JSON(t, pod))
			if err != nil {
				t.Fatal(err)
			}
			got := ""
			if live, isPod := part.(*model.LivePod); isPod {
				got = live.Owner.Kind + " " + live.Owner.Name
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func describe(workloads []*model.Workload) []string {
	var lines []string
	for _, w := range workloads {
		lines = append(lines, fmt.Sprintf("%s: %d replicas, %d on web, %d pending", w.Name, w.Replicas, w.PodsOn("web"), w.PendingPods()))
	}
	slices.Sort(lines)
	return lines
}

func TestGathersReplicas(t *testing.T) {
	cluster := []string{
		fixture.PoolNode("node-1", "web"),
		fixture.RunningPod("cart-1", "cart", "node-1"),
		fixture.RunningPod("cart-2", "cart", "some-other-node"),
		fixture.PendingPod("cart-3", "cart"),
		fixture.PendingPod("cart-4", "cart", "nodeSelector: {team: new}"),
	}
	t.Run("pods that differ stay apart", func(t *testing.T) {
		want := []string{"cart: 1 replicas, 0 on web, 1 pending", "cart: 3 replicas, 1 on web, 1 pending"}
		if diff := cmp.Diff(want, describe(fixture.ClusterWorkloads(t, cluster...).All())); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("a file takes the place of the pods", func(t *testing.T) {
		want := []string{"cart: 6 replicas, 1 on web, 2 pending"}
		if diff := cmp.Diff(want, describe(fixture.ClusterWorkloads(t, append(cluster, fixture.Deployment("cart"))...).All())); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("replicas are told apart by the zones of their volumes", func(t *testing.T) {
		var objects []string
		for i, zone := range []string{"a", "a", "b"} {
			objects = append(objects,
				fixture.PendingPod(fmt.Sprint("db-", i), "db", fmt.Sprintf("volumes: [{persistentVolumeClaim: {claimName: data-%d}}]", i)),
				fmt.Sprintf("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-%d, namespace: shop}, spec: {volumeName: pv-%[1]d}}", i),
				fmt.Sprintf("{apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-%d}, spec: {nodeAffinity: {required: {nodeSelectorTerms: [%s]}}}}",
					i, fixture.Term("zone In "+zone)))
		}
		want := []string{"db: 1 replicas, 0 on web, 1 pending", "db: 2 replicas, 0 on web, 2 pending"}
		if diff := cmp.Diff(want, describe(fixture.ClusterWorkloads(t, objects...).All())); diff != "" {
			t.Error(diff)
		}
	})
}

func TestBlockingBudget(t *testing.T) {
	for spec, blocks := range map[string]bool{
		"maxUnavailable: 0, selector: {matchLabels: {app: cart}}":    true,
		"minAvailable: 100%, selector: {}":                           true,
		"maxUnavailable: 1, selector: {matchLabels: {app: cart}}":    false,
		"maxUnavailable: 0%, selector: {matchLabels: {app: others}}": false,
		"maxUnavailable: 0": false,
	} {
		t.Run(spec, func(t *testing.T) {
			budget := "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: keep, namespace: shop}, spec: {" + spec + "}}"
			set := fixture.Workloads(t, fixture.Deployment("cart"), budget)
			if got := slices.ContainsFunc(set.BudgetsOf(set.All()[0]), (*model.DisruptionBudget).NeverAllows); got != blocks {
				t.Errorf("got %t, want %t", got, blocks)
			}
		})
	}
}

func TestKeepsOnlySchedulingFields(t *testing.T) {
	deployment := strings.Replace(fixture.Deployment("cart", "containers: [{env: [{name: TOKEN, value: secret}]}]"),
		"metadata: {labels:", `metadata: {annotations: {note: secret, karpenter.sh/do-not-disrupt: "true"}, labels:`, 1)
	pod := fixture.Workloads(t, deployment).All()[0].Pod
	if kept := fmt.Sprintf("%+v", pod); strings.Contains(kept, "secret") || pod.Annotations["karpenter.sh/do-not-disrupt"] != "true" {
		t.Errorf("kept %s", kept)
	}
}
