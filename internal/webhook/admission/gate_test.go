package admission

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/webhook/metrics"
)

// heavyPool can never launch, and is refused if it is judged.
func heavyPool(t *testing.T, size int) []byte {
	padding := "own annotations: {a: " + strings.Repeat("x", size) + "}"
	return fixture.JSON(t, fixture.Pool("heavy", "@capacity In spot", "@capacity In on-demand", padding))
}

func (h *harness) wantIdleGate(t *testing.T) {
	t.Helper()
	synctest.Wait()
	gate := h.handlers.gate
	if !gate.held.TryAcquire(heldBytes) || !gate.working.TryAcquire(workingBytes) {
		t.Error("the gate has not got all of its room back")
	}
}

func TestGate(t *testing.T) {
	heavy := heavyPool(t, 2*lightBytes)
	light := heavyPool(t, 1)
	run := func(name string, test func(*testing.T, *harness)) {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newHarness(t, snapshot(t, 14), config.Sources{})) })
		})
	}
	run("a heavy review is judged", func(t *testing.T, h *harness) {
		if response := h.review(t, "/validate", heavy, nil); !strings.Contains(said(response), "requirement-conflict") {
			t.Errorf("%+v", response)
		}
		h.wantIdleGate(t)
	})
	run("so is one that does not state its length", func(t *testing.T, h *harness) {
		for _, object := range [][]byte{light, heavy} {
			chunked := io.MultiReader(bytes.NewReader(h.reviewOf(t, object, nil)))
			response := h.send(t, httptest.NewRequest(http.MethodPost, "/validate", chunked))
			if !strings.Contains(said(response), "requirement-conflict") {
				t.Errorf("%+v", response)
			}
		}
		h.wantIdleGate(t)
	})
	run("with no room to hold it, it is admitted, and a light one is still judged", func(t *testing.T, h *harness) {
		h.handlers.gate.held.TryAcquire(heldBytes)
		h.wantUnchecked(t, h.review(t, "/validate", heavy, nil), metrics.Overloaded)
		if h.review(t, "/validate", light, nil).Allowed {
			t.Error("a light review was not judged")
		}
	})
	run("with no turn in time, it is admitted", func(t *testing.T, h *harness) {
		h.handlers.gate.working.TryAcquire(workingBytes)
		h.wantUnchecked(t, h.review(t, "/validate", heavy, nil), metrics.Overloaded)
		h.handlers.gate.working.Release(workingBytes)
		h.wantIdleGate(t)
	})
	run("one past the limit gets an error at once", func(t *testing.T, h *harness) {
		body := bytes.NewReader(make([]byte, largestReview+1))
		response := h.send(t, httptest.NewRequest(http.MethodPost, "/validate", body))
		if response.Result.Code != http.StatusRequestEntityTooLarge {
			t.Errorf("%+v", response)
		}
		h.wantIdleGate(t)
	})
	run("one that times out is stopped, and keeps its turn until it has", func(t *testing.T, h *harness) {
		proceed := make(chan struct{})
		h.onRead = func(context.Context) error {
			<-proceed
			return nil
		}
		overlay := fixture.Overlay("o", "price: '1'", "annotations: {a: "+strings.Repeat("x", lightBytes)+"}")
		h.wantUnchecked(t, h.review(t, "/validate?timeout=1s", fixture.JSON(t, overlay), nil), metrics.Timeout)
		synctest.Wait()
		if h.handlers.gate.working.TryAcquire(workingBytes) {
			t.Error("the turn was given back while the review still ran")
		}
		close(proceed)
		h.wantIdleGate(t)
	})
}

func TestTheRulesAreToldToStop(t *testing.T) {
	h := newHarness(t, snapshot(t, 14), config.Sources{})
	pool := &write{object: fixture.Decode(t, string(heavyPool(t, 1)))}
	r := &review{Handlers: h.handlers, write: pool, circumstances: pool.circumstances()}
	synctest.Test(t, func(t *testing.T) {
		withInFlight(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
			ctx := request.Context()
			if len(r.evaluate(ctx, h.cached).Findings) == 0 {
				t.Error("a review in time found nothing")
			}
			time.Sleep(time.Until(inFlightOf(ctx).due))
			synctest.Wait()
			if findings := r.evaluate(ctx, h.cached).Findings; len(findings) > 0 {
				t.Errorf("a review out of time still found %v", findings)
			}
		})).ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/validate", nil))
	})
}
