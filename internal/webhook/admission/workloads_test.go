package admission

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/source/config"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/webhook/metrics"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// strandingEdit has a pool that pods run on, and returns it as stored and as edited so that they fit nowhere.
func strandingEdit(t *testing.T, uid string) (h *harness, edited, stored []byte) {
	file := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(file, []byte("rules: {workload-stranded: error}"), 0o600); err != nil {
		t.Fatal(err)
	}
	withUID := func(pool, uid string) string { return strings.Replace(pool, "name: web", "name: web, uid: "+uid, 1) }
	pool := Pool("web", "labels: {lane: fast}")
	h = newHarness(t, snapshot(t, 14, withUID(pool, "real")), config.Sources{File: file})
	h.workloads = ClusterWorkloads(t, PoolNode("node", "web"), RunningPod("cart-1", "cart", "node", "nodeSelector: {lane: fast}"))
	return h, JSON(t, withUID(Pool("web", "labels: {track: fast}"), uid)), JSON(t, withUID(pool, uid))
}

func TestWorkloadsAreNamedOnlyToWhoCanReadThePool(t *testing.T) {
	for uid, isNamed := range map[string]bool{"real": true, "guessed": false, "''": false} {
		h, edited, stored := strandingEdit(t, uid)
		for _, object := range [][]byte{edited, nil} {
			if answer := said(h.review(t, "/validate", object, stored)); strings.Contains(answer, "cart") != isNamed {
				t.Errorf("with the UID %s: %s", uid, answer)
			}
		}
	}
}

func TestPodsThatAreBehindRefuseNothing(t *testing.T) {
	h, edited, stored := strandingEdit(t, "real")
	if response := h.review(t, "/validate", edited, stored); response.Allowed {
		t.Fatal("the edit is admitted with a fresh cache")
	}
	h.podsFailure = watch.ErrPodsBehind
	response := h.review(t, "/validate", edited, stored)
	h.wantUnchecked(t, response, metrics.Unconfirmed)
	if strings.Contains(said(response), "cart") {
		t.Error(said(response))
	}
}

// slowPods stands for a cluster whose workloads take longer to judge than the API server waits.
type slowPods struct {
	*fakeCluster
	answered chan struct{}
}

func (c slowPods) Workloads() *model.Workloads {
	<-c.answered
	return c.workloads
}

func TestASmallEditHasADeadline(t *testing.T) {
	h, edited, stored := strandingEdit(t, "real")
	slow := slowPods{h.fakeCluster, make(chan struct{})}
	h.handlers.cluster = slow
	release := time.AfterFunc(5*time.Second, func() { close(slow.answered) })
	response := h.send(t, httptest.NewRequest(http.MethodPost, "/validate?timeout=20ms", bytes.NewReader(h.reviewOf(t, edited, stored))))
	if !release.Stop() {
		t.Fatal("the answer waited for the pods")
	}
	close(slow.answered)
	h.wantUnchecked(t, response, metrics.Timeout)
}
