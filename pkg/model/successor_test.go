package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// podOfRevision selects the label lane: LANE, by which the test knows it, and was made at that minute.
func podOfRevision(deployment, lane, revision string, minute int, fields ...string) string {
	pod := fixture.RunningPod(fmt.Sprint(deployment, "-", lane, minute), deployment, "n1", append(fields, "nodeSelector: {lane: "+lane+"}")...)
	pod = strings.Replace(pod, "namespace: shop", fmt.Sprintf("namespace: shop, creationTimestamp: '2026-01-01T00:%02d:00Z'", minute), 1)
	return strings.ReplaceAll(pod, "5d9c", revision)
}

func TestSuccessors(t *testing.T) {
	const mounts = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
	cart := func(lane, revision string, minute int, fields ...string) string {
		return podOfRevision("cart", lane, revision, minute, fields...)
	}
	for name, c := range map[string]struct {
		pods []string
		// want has "OLD>NEW" for each lane that has a successor.
		want string
	}{
		"the younger revision replaces the older":    {[]string{cart("a", "r1", 1), cart("b", "r2", 2)}, "a>b"},
		"the youngest replaces all":                  {[]string{cart("a", "r1", 1), cart("b", "r2", 2), cart("c", "r3", 3)}, "a>c b>c"},
		"a revision is as old as its first pod":      {[]string{cart("a", "r1", 1), cart("a", "r1", 3), cart("b", "r2", 2)}, "a>b"},
		"a return to an earlier shape":               {[]string{cart("a", "r1", 1), cart("b", "r2", 2), cart("a", "r3", 3)}, "b>a"},
		"both revisions mount one volume":            {[]string{cart("a", "r1", 1, mounts), cart("b", "r2", 2, mounts)}, "a>b"},
		"the new revision lacks the old one's claim": {[]string{cart("a", "r1", 1, mounts), cart("b", "r2", 2)}, "a>b"},
		"two shapes of one revision":                 {[]string{cart("a", "r1", 1), cart("b", "r1", 2)}, ""},
		"two revisions of one age":                   {[]string{cart("a", "r1", 1), cart("b", "r2", 1)}, ""},
		"two controllers":                            {[]string{cart("a", "r1", 1), podOfRevision("search", "b", "r2", 2)}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 {
				var links []string
				for _, w := range fixture.ClusterWorkloads(t, c.pods...).All() {
					if w.Successor != nil {
						links = append(links, w.Pod.Selector[0].Values[0]+">"+w.Successor.Pod.Selector[0].Values[0])
					}
				}
				slices.Sort(links)
				if got := strings.Join(links, " "); got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
				slices.Reverse(c.pods) // a cache lists pods in any order
			}
		})
	}
}

func TestAStatefulSetsNewPodKeepsTheOldOnesVolumes(t *testing.T) {
	replica := func(lane, revision string, minute int, claim string) string {
		pod := podOfRevision("db", lane, revision, minute, "volumes: [{name: data, persistentVolumeClaim: {claimName: "+claim+"}}]")
		pod = strings.Replace(pod, "pod-template-hash", "controller-revision-hash", 1)
		return strings.NewReplacer("ReplicaSet", "StatefulSet", "name: db-"+revision, "name: db").Replace(pod)
	}
	all := fixture.ClusterWorkloads(t, replica("a", "r1", 1, "data-db-0"), replica("b", "r2", 2, "data-db-1")).All()
	at := slices.IndexFunc(all, func(w *model.Workload) bool { return w.Successor != nil })
	if at < 0 || all[at].Successor.Pod.Selector[0].Values[0] != "b" || !slices.Equal(all[at].Successor.Claims, []string{"data-db-0"}) {
		t.Errorf("the successor is that of workload %d among %v", at, all)
	}
}
