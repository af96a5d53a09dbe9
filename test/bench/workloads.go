package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Pod p and node n belong to the pool numbered p or n modulo fleetPools.
const (
	fleetPools = 20
	fleetNodes = 2000
	// chartMemoryLimit is the GOMEMLIMIT that the chart sets by default.
	chartMemoryLimit = "230MiB"
)

// podSpec is what a typical service has, with the team that it selects and its CPU left open.
const podSpec = `nodeSelector: {team: team-%d},
tolerations: [{operator: Exists, effect: NoSchedule}],
topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}],
initContainers: [{name: proxy, image: proxy, restartPolicy: Always, ports: [{containerPort: 8080}],
  env: [{name: LOG_LEVEL, value: info}, {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}],
  resources: {requests: {cpu: %dm, memory: 256Mi}, limits: {memory: 512Mi}}}]`

// replica belongs to one of 5,000 Deployments, each of a shape of its own.
func replica(p int) *object {
	w := p % 5000
	spec := fmt.Sprintf(podSpec, w%fleetPools, 100+w)
	return parse(fixture.RunningPod(fmt.Sprint("pod-", p), fmt.Sprint("app-", w), fmt.Sprint("node-", p%fleetNodes), spec))
}

// jobPod is the only pod of its Job, in one of 200 shapes.
func jobPod(p int) *object {
	name, uid := fmt.Sprint("job-", p), fmt.Sprintf("%036d", p)
	pod := parse(fixture.RunningPod(name+"-x7k2p", name, fmt.Sprint("node-", p%fleetNodes), fmt.Sprintf(podSpec, p%fleetPools, 100+p%200)))
	pod.SetLabels(map[string]string{"job-name": name, "controller-uid": uid, "batch.kubernetes.io/job-name": name, "batch.kubernetes.io/controller-uid": uid})
	pod.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: name, UID: types.UID(uid), Controller: new(true)}})
	return pod
}

func fleetNode(n int) *object {
	return parse(fixture.PoolNode(fmt.Sprint("node-", n), fmt.Sprint("pool-", n%fleetPools)))
}

// fleetClaim has the thirty labels of a claim that has launched.
func fleetClaim(n int) *object {
	claim := asWritten("nodeclaim", fmt.Sprint("claim-", n))
	unstructured.RemoveNestedField(claim.Object, "spec", "requirements") // the server never reads them
	labels := map[string]string{provider.NodePool: fmt.Sprint("pool-", n%fleetPools), provider.InstanceType: "m7g.large"}
	for i := range 28 {
		labels[fmt.Sprint("karpenter.k8s.aws/instance-label-", i)] = fmt.Sprint("value-", (n+i)%40)
	}
	claim.SetLabels(labels)
	claim.SetAnnotations(map[string]string{"karpenter.sh/nodepool-hash": "1"})
	return claim
}

func measureJobs(dir string) {
	fleet := startFleet(dir, jobPod)
	defer fleet.stop()
	fleet.measureEdits("10,000 one-pod Jobs", 10_000, fleetPools)
	fleet.measureEdits("50,000 one-pod Jobs", 50_000, 1)
}

func measureReplicas(dir string) {
	fleet := startFleet(dir, replica)
	defer fleet.stop()
	fleet.measureEdits("100,000 pods of 5,000 Deployments", 100_000, fleetPools)
}

// fleet is a cluster with nodes, which grows by pods.
type fleet struct {
	controlPlane
	pod  func(p int) *object
	pods int
}

func startFleet(dir string, pod func(p int) *object) *fleet {
	cluster := startControlPlane(dir)
	cluster.kubectl("", "create", "namespace", "shop")
	cluster.create(0, fleetPools, pool)
	cluster.createClaims(fleetNodes, fleetClaim)
	cluster.create(0, fleetNodes, fleetNode)
	return &fleet{controlPlane: cluster, pod: pod}
}

func (f *fleet) growTo(pods int) {
	f.create(f.pods, pods, f.pod)
	f.pods = pods
}

// measureEdits sends edits of as many pools at once, each of which strands all its pool's workloads.
func (f *fleet) measureEdits(what string, pods, edits int) {
	f.growTo(pods)
	check(os.Setenv("GOMEMLIMIT", chartMemoryLimit))
	server := f.startWebhook()
	check(os.Unsetenv("GOMEMLIMIT"))
	defer server.Kill()
	var times, claimWaits samples
	for round := range *rounds {
		var reviews [][]byte
		for i := range edits {
			stored := parse(f.kubectl("", "get", fmt.Sprint("nodepool/pool-", i), "-o", "json"))
			reviews = append(reviews, editReview(stored, func(pool *object) { setTeam(pool, fmt.Sprint("renamed-", round)) }))
		}
		f.growTo(f.pods + 1) // so that the edits pay for gathering the workloads afresh
		time.Sleep(100 * time.Millisecond)
		times = append(times, cpuDuring(func() { claimWaits = append(claimWaits, sendWithClaims(server, reviews)) }, server.PID))
	}
	printFigure(fmt.Sprintf("%s: CPU of %s at once", what, text.Count(edits, "stranding edit")), times.String())
	printFigure(what+": the longest wait of a claim meanwhile", claimWaits.String())
	printMemory(what+": server peak RSS", peakMiB(server.PID))
}

// sendWithClaims sends a claim's review every 50 ms until the edits are answered, and returns the longest that one took.
func sendWithClaims(server *testenv.Server, edits [][]byte) (longest time.Duration) {
	client := testenv.Client(server.CA)
	defer client.CloseIdleConnections()
	var sending sync.WaitGroup
	for _, review := range edits {
		sending.Go(func() {
			if answer := post(client, server, "/validate", review); !strings.Contains(answer, "workload-stranded") || strings.Contains(answer, "not-checked") {
				panic(answer)
			}
		})
	}
	answered := make(chan struct{})
	go func() {
		sending.Wait()
		close(answered)
	}()
	for claim := recorded("nodeclaim"); ; {
		select {
		case <-answered:
			return longest
		case <-time.After(50 * time.Millisecond):
			started := time.Now()
			post(client, server, "/validate", claim)
			longest = max(longest, time.Since(started))
		}
	}
}
