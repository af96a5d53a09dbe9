package admission

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"

	"golang.org/x/sync/semaphore"
)

const (
	// A review up to lightBytes passes the gate at once. Karpenter's claims are all that small.
	lightBytes = 64 << 10
	// largestReview is what controller-runtime accepts.
	largestReview = 7 << 20
	// heldBytes bounds the bodies of larger reviews that are in memory, and workingBytes those that are being judged,
	// which takes about ten times their size.
	heldBytes    = 56 << 20
	workingBytes = 3 << 20
)

// gate bounds the memory that large reviews take. A review's body is read before it waits for its turn: over HTTP/2 an
// unread body would hold up the other reviews on its connection.
type gate struct {
	held, working *semaphore.Weighted
}

func newGate() *gate {
	return &gate{held: semaphore.NewWeighted(heldBytes), working: semaphore.NewWeighted(workingBytes)}
}

func (g *gate) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength >= 0 && r.ContentLength <= lightBytes {
			next.ServeHTTP(w, r)
			return
		}
		var head bytes.Buffer
		_, err := io.CopyN(&head, r.Body, lightBytes)
		if err != nil { // it was light after all, or the next handler meets the error again and reports it
			next.ServeHTTP(w, withBody(r, io.MultiReader(&head, r.Body)))
			return
		}
		g.serveHeavy(next, w, r, head.Bytes())
	})
}

func (g *gate) serveHeavy(next http.Handler, w http.ResponseWriter, r *http.Request, head []byte) {
	size := r.ContentLength
	if size < 0 || size > largestReview {
		size = largestReview
	}
	if !g.held.TryAcquire(size) {
		turnAway(next, w, r, head)
		return
	}
	defer g.held.Release(size)
	body := slices.Grow(head, int(size)-len(head))
	read, _ := io.ReadFull(r.Body, body[len(head):size]) // the next handler meets an error again, and reports it
	body = body[:len(head)+read]

	request := inFlightOf(r.Context())
	waiting, cancel := context.WithTimeout(r.Context(), timeLeft(r.Context(), readShare))
	defer cancel()
	weight := min(int64(len(body)), workingBytes)
	err := g.working.Acquire(waiting, weight)
	if err != nil {
		turnAway(next, w, r, head)
		return
	}
	defer func() {
		go func() {
			request.work.Wait()
			g.working.Release(weight)
		}()
	}()
	next.ServeHTTP(w, withBody(r, io.MultiReader(bytes.NewReader(body), r.Body)))
}

// turnAway has the review answered without its objects. The API server writes those last, after all that an answer needs.
func turnAway(next http.Handler, w http.ResponseWriter, r *http.Request, head []byte) {
	_, _ = io.CopyN(io.Discard, r.Body, largestReview) // a client takes no answer before it has sent all
	inFlightOf(r.Context()).turnedAway = true
	envelope, _, _ := bytes.Cut(head, []byte(`,"object":`))
	next.ServeHTTP(w, withBody(r, bytes.NewReader(slices.Concat(envelope, []byte("}}")))))
}

func withBody(r *http.Request, body io.Reader) *http.Request {
	changed := *r
	changed.Body = io.NopCloser(body)
	return &changed
}
