package watch

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/testing/apistub"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// watched is a Store and the cluster that it follows.
type watched struct {
	*Store
	api *apistub.Server

	logMu sync.Mutex
	lines []string
}

func karpenterCluster(t *testing.T, objects ...string) *apistub.Server {
	return apistub.Start(t, slices.Concat(apistub.KarpenterCRDs(), objects)...)
}

func start(t *testing.T, api *apistub.Server) *watched {
	t.Helper()
	return startWithin(t, api, 0)
}

func startWithin(t *testing.T, api *apistub.Server, memoryLimit int64) *watched {
	t.Helper()
	w := &watched{api: api}
	log := funcr.New(func(_, line string) {
		w.logMu.Lock()
		defer w.logMu.Unlock()
		w.lines = append(w.lines, line)
	}, funcr.Options{})
	store, err := New(api.Config, Options{Log: log, MemoryLimit: memoryLimit})
	if err != nil {
		t.Fatal(err)
	}
	w.Store = store
	go func() { _ = store.Start(t.Context()) }()
	return w
}

func startReady(t *testing.T, api *apistub.Server) *watched {
	t.Helper()
	w := start(t, api)
	apistub.Await(t, "readiness", w.Ready)
	return w
}

func (w *watched) logged() []string {
	w.logMu.Lock()
	defer w.logMu.Unlock()
	return slices.Clone(w.lines)
}

func (w *watched) poolNames() string {
	return strings.Join(w.Snapshot().World.Names(kinds.Pool), " ")
}

func (w *watched) awaitPools(t *testing.T, names string) {
	t.Helper()
	apistub.Await(t, "the pools "+names, func() bool { return w.poolNames() == names })
}

func (w *watched) confirmPools(t *testing.T) {
	t.Helper()
	_, err := w.Confirm(t.Context(), []model.GroupKind{kinds.Pool}, 0)
	if err != nil {
		t.Fatal(err)
	}
}

func TestFollowsObjects(t *testing.T) {
	t.Parallel()
	w := startReady(t, karpenterCluster(t, fixture.Class, fixture.Pool("a")))
	if got := w.poolNames(); got != "a" {
		t.Fatalf("a ready store has the pools %q", got)
	}
	w.api.Put(fixture.Pool("b"))
	w.awaitPools(t, "a b")
	w.api.Delete("nodepools", "a")
	w.awaitPools(t, "b")
	w.api.Put(fixture.Pool("b", "weight: 7"))
	apistub.Await(t, "the edit", func() bool { return w.Snapshot().World.Pool("b").Weight == 7 })
}

func TestListsEveryPage(t *testing.T) {
	t.Parallel()
	var pools []string
	for i := range pageSize + 1 {
		pools = append(pools, fixture.Pool(fmt.Sprint("pool-", i)))
	}
	api := karpenterCluster(t, pools...)
	api.ExpireTokens(1)
	w := startReady(t, api)
	if got := len(w.Snapshot().World.Pools()); got != len(pools) {
		t.Errorf("got %d pools, want %d", got, len(pools))
	}
}

func TestAPoolsStatusIsKeptAndCausesNoAudit(t *testing.T) {
	t.Parallel()
	api := karpenterCluster(t, fixture.Pool("web"))
	api.Forbid("pods")
	w := startReady(t, api)
	<-w.Changed()
	w.api.Put(strings.TrimSuffix(fixture.Pool("web"), "}") + ", status: {resources: {cpu: '12'}}}")
	apistub.Await(t, "the status", func() bool { return w.Snapshot().World.Pool("web").Pool.Used["cpu"] == "12" })
	if len(w.Changed()) > 0 {
		t.Error("a change was signalled")
	}
}

func TestFollowsCRDs(t *testing.T) {
	t.Parallel()
	w := startReady(t, apistub.Start(t, fixture.Pool("web")))
	if w.Snapshot().World.Knows(kinds.Pool) {
		t.Error("pools are known without their CRD")
	}
	w.api.Put(apistub.KarpenterCRDs()...)
	w.awaitPools(t, "web")
	w.api.Delete("customresourcedefinitions", "nodepools.karpenter.sh")
	w.awaitPools(t, "")
	if w.Snapshot().Schema.Kind(model.Group, model.NodePool) != nil {
		t.Error("the schema keeps a CRD that is gone")
	}
}

func TestReadiness(t *testing.T) {
	t.Parallel()
	t.Run("does not wait for what is optional", func(t *testing.T) {
		api := karpenterCluster(t)
		api.Forbid("ec2nodeclasses", "nodeclaims", "pods", "deployments")
		w := startReady(t, api)
		if w.Snapshot().World.Knows(model.GroupKind{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass"}) {
			t.Error("classes that could not be listed are known")
		}
	})
	t.Run("waits for the pools", func(t *testing.T) {
		api := karpenterCluster(t)
		api.Forbid("nodepools")
		w := start(t, api)
		apistub.Await(t, "a second attempt", func() bool { return api.Count(apistub.Request{Verb: "list", Resource: "nodepools"}) > 1 })
		if w.Ready() {
			t.Fatal("ready without the pools")
		}
		api.Forbid()
		apistub.Await(t, "readiness", w.Ready)
		if lines := w.logged(); len(lines) != 1 {
			t.Errorf("a lasting refusal should be logged once: %q", lines)
		}
	})
}

func TestConfirm(t *testing.T) {
	t.Parallel()
	fullLists := apistub.Request{Verb: "list", Resource: "nodepools"}
	for name, c := range map[string]struct {
		change func(*apistub.Server)
		want   string
	}{
		"a create": {func(api *apistub.Server) { api.Put(fixture.Pool("b")) }, "a b"},
		"a delete": {func(api *apistub.Server) { api.Delete("nodepools", "a") }, ""},
		"a rename": {func(api *apistub.Server) {
			api.Put(fixture.Pool("b"))
			api.Delete("nodepools", "a")
		}, "b"},
	} {
		t.Run("sees "+name+" that the watch has not", func(t *testing.T) {
			w := startReady(t, karpenterCluster(t, fixture.Pool("a")))
			w.api.Lag()
			c.change(w.api)
			w.confirmPools(t)
			if got := w.poolNames(); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
	t.Run("is not undone by the watch's late events", func(t *testing.T) {
		w := startReady(t, karpenterCluster(t, fixture.Pool("a")))
		w.api.Lag()
		w.api.Put(fixture.Pool("a", "weight: 1"))
		w.confirmPools(t)
		pools := w.collectionOf(kinds.Pool)
		late := pools.entries["a"]
		w.api.Put(fixture.Pool("a", "weight: 2"))
		w.confirmPools(t)
		pools.Put(late)
		pools.Remove(late)
		if pool := w.Snapshot().World.Pool("a"); pool == nil || pool.Weight != 2 {
			t.Errorf("got %+v", pool)
		}
	})
	t.Run("reads only metadata when the cache is fresh", func(t *testing.T) {
		w := startReady(t, karpenterCluster(t, fixture.Pool("a")))
		w.api.Put(fixture.Class) // the revision moves on without the pools
		before := w.api.Count(fullLists)
		w.confirmPools(t)
		if w.api.Count(fullLists) != before {
			t.Error("the pools were listed in full")
		}
	})
	t.Run("distrusts its revision after etcd was restored", func(t *testing.T) {
		w := startReady(t, karpenterCluster(t, fixture.Pool("a")))
		w.collectionOf(kinds.Pool).Replace(nil, "9999")
		w.confirmPools(t)
		if got := w.poolNames(); got != "a" {
			t.Errorf("got %q", got)
		}
	})
	t.Run("finds a CRD that the watch has not", func(t *testing.T) {
		w := startReady(t, apistub.Start(t, fixture.Pool("a")))
		w.api.Lag()
		w.api.Put(apistub.KarpenterCRDs()...)
		w.confirmPools(t)
		if got := w.poolNames(); got != "a" {
			t.Errorf("got %q", got)
		}
	})
	t.Run("fails when the read does", func(t *testing.T) {
		w := startReady(t, karpenterCluster(t))
		w.api.Forbid("nodepools")
		_, err := w.Confirm(t.Context(), []model.GroupKind{kinds.Pool}, 0)
		if err == nil || !strings.Contains(err.Error(), "forbidden") {
			t.Errorf("got %v", err)
		}
	})
}

func TestConfirmCRDReadsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	w := startReady(t, karpenterCluster(t))
	w.api.Lag()
	fullReads := apistub.Request{Verb: "get", Resource: "customresourcedefinitions"}
	before := w.api.Count(fullReads)
	_, err := w.ConfirmCRD(t.Context(), kinds.Pool)
	if err != nil || w.api.Count(fullReads) != before {
		t.Fatalf("an unchanged CRD was read in full, or: %v", err)
	}
	w.api.Put(apistub.CRD(model.Group, "v2", model.NodePool))
	view, err := w.ConfirmCRD(t.Context(), kinds.Pool)
	if err != nil || !view.Schema.Kind(model.Group, model.NodePool).Serves("v2") {
		t.Errorf("the new CRD was not read, or: %v", err)
	}
}

func TestAnAdmittedWriteIsAwaited(t *testing.T) {
	t.Parallel()
	w := startReady(t, karpenterCluster(t, fixture.Pool("web")))
	edited := *w.Snapshot().World.Pool("web")
	edited.Generation++
	t.Run("until it arrives", func(t *testing.T) {
		w.Expect(&edited)
		w.api.Put(fixture.Pool("web", "weight: 2"))
		apistub.Await(t, "the edit", func() bool { return w.Snapshot().World.Pool("web").Weight == 2 })
		if awaited := w.awaited(model.NodePool); len(awaited) > 0 {
			t.Errorf("still awaits %v", awaited)
		}
	})
	t.Run("also if it is a deletion", func(t *testing.T) {
		w.api.Put(fixture.Pool("old"))
		w.awaitPools(t, "old web")
		old := w.Snapshot().World.Pool("old")
		started := time.Now()
		w.ExpectRemoval(old)
		if w.Settle(model.NodePool, 0) && time.Since(started) < arrival {
			t.Error("a pool that is still there counts as gone")
		}
		w.api.Delete("nodepools", "old")
		w.awaitPools(t, "web")
		w.ExpectRemoval(old)
		if !w.Settle(model.NodePool, 0) {
			t.Error("a pool that is gone is still awaited")
		}
	})
	t.Run("and leaves no phantom if it never does", func(t *testing.T) {
		started := time.Now()
		w.Expect(fixture.Decode(t, strings.Replace(fixture.Pool("refused"), "name: refused", "name: refused, uid: u", 1)))
		w.Settle(model.NodePool, time.Minute)
		if waited := time.Since(started); waited < arrival || w.poolNames() != "web" {
			t.Errorf("waited %s, and has the pools %q", waited, w.poolNames())
		}
	})
}

func TestClaims(t *testing.T) {
	t.Parallel()
	hashed := fixture.Claim("a", "labels: {@pool: web}", "annotations: {karpenter.sh/nodepool-hash: '1', note: long}")
	w := startReady(t, karpenterCluster(t, hashed, fixture.Claim("b", "labels: {@pool: batch}")))
	claims := w.Claims().Of("web")
	if len(claims) != 1 || len(claims[0].Annotations) != 1 {
		t.Fatalf("got %+v", claims)
	}
	w.api.Delete("nodeclaims", "a")
	apistub.Await(t, "the claim to go", func() bool {
		claims := w.Claims().Of("web")
		return claims != nil && len(claims) == 0
	})
	if lists := w.api.Count(apistub.Request{Verb: "list", Resource: "nodeclaims", MetadataOnly: true}); lists != 1 {
		t.Errorf("the claims were listed %d times", lists)
	}
	w.api.Forbid("nodeclaims")
	apistub.Await(t, "the claims to be unseen", func() bool { return w.Claims().Of("batch") == nil })
}
