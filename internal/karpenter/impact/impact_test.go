package impact_test

import (
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/impact"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const fast, slow = "labels: {lane: fast}", "labels: {lane: slow}"

// changeOf starts from the objects and one Deployment that selects the fast lane.
func changeOf(t *testing.T, objects ...string) *impact.Change {
	workloads := Workloads(t, Deployment("cart", "nodeSelector: {lane: fast}"))
	return &impact.Change{
		Before:  FileWorld(t, objects...).With(func(facts *model.Facts) { facts.Workloads = workloads }),
		Context: t.Context(),
		Scheduler: func(world *model.World) *scheduling.Scheduler {
			return scheduling.New(scheduling.Input{World: world, Catalog: catalog.BuiltIn(), IgnoreUsage: true})
		},
	}
}

func TestStranding(t *testing.T) {
	for name, c := range map[string]struct {
		before []string
		// edited is empty where the pool named web is removed.
		edited  string
		orphans bool
		want    *disruption.Fate
	}{
		"its label changes":          {before: []string{Web(fast, "expireAfter: 48h")}, edited: Web(slow, "expireAfter: 1h"), want: &disruption.Fate{Outcome: disruption.RunsOn, After: "48h"}},
		"a static pool drifts":       {before: []string{Web(fast, "replicas: 2")}, edited: Web(slow, "replicas: 2"), want: &disruption.Fate{Outcome: disruption.Replaced}},
		"a static pool is emptied":   {before: []string{Web(fast, "replicas: 2")}, edited: Web(fast, "replicas: 0"), want: &disruption.Fate{Outcome: disruption.Evicted}},
		"its pool is removed":        {before: []string{Web(fast)}, want: &disruption.Fate{Outcome: disruption.Evicted}},
		"the nodes are left behind":  {before: []string{Web(fast, "expireAfter: 48h")}, orphans: true, want: &disruption.Fate{Outcome: disruption.RunsOn, After: "48h"}},
		"another pool still fits":    {before: []string{Web(fast), Pool("other", fast)}, edited: Web(slow)},
		"the narrower pool fits too": {before: []string{Web(fast)}, edited: Web(fast, "@arch In arm64")},
		"no pool fitted before":      {before: []string{Web(slow)}},
	} {
		t.Run(name, func(t *testing.T) {
			change := changeOf(t, c.before...)
			change.Orphans = c.orphans
			culprit := change.Before.Pool("web")
			if c.edited == "" {
				change.Removed = []*model.Object{culprit}
			} else {
				culprit = Decode(t, c.edited)
				change.Written = []*model.Object{culprit}
			}
			stranded, isStranded := change.StrandingOf(change.Workloads().All()[0].WorkloadRef)
			if isStranded != (c.want != nil) {
				t.Fatalf("stranded: %t", isStranded)
			}
			if isStranded && (stranded.Fate != *c.want || stranded.Culprit != culprit) {
				t.Errorf("got %+v, want the fate %+v and the pool as the culprit", stranded, *c.want)
			}
		})
	}
}

func TestNarrows(t *testing.T) {
	for name, c := range map[string]struct {
		written string
		want    bool
	}{
		"a label":             {Web(slow), true},
		"a taint":             {Web(fast, "taints: [{key: a, effect: NoSchedule}]"), true},
		"a limit":             {Web(fast, "limits: {cpu: 1}"), true},
		"a weight":            {Web(fast, "weight: 5"), false},
		"an expiry":           {Web(fast, "expireAfter: 1h"), false},
		"a new pool":          {Pool("other"), false},
		"a new overlay":       {Overlay("other", "price: '1'"), true},
		"an overlay's price":  {Overlay("deal", "price: '2'"), false},
		"an overlay's device": {Overlay("deal", "price: '1'", "capacity: {example.com/fuse: 1}"), true},
	} {
		t.Run(name, func(t *testing.T) {
			if got := changeOf(t, Web(fast), Overlay("deal", "price: '1'")).Narrows(Decode(t, c.written)); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}
