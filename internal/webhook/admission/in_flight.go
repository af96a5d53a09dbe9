package admission

import (
	"bytes"
	"context"
	"net/http"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const (
	// defaultTimeout is the API server's own, for a review that does not say.
	defaultTimeout = 10 * time.Second
	// Up to this size and this many schedules the rules take milliseconds, and the deadline is kept between them.
	// Handing such a review to another goroutine would cost more than the rules do.
	quickBytes     = 32 << 10
	quickSchedules = 3
)

// inFlight is one request, from its headers to the end of the work on it.
type inFlight struct {
	// due is when the answer must leave.
	due time.Time
	// turnedAway is true of a review that the gate had no room for. Its objects have been dropped.
	turnedAway bool
	// work is what may still be running after the answer has left.
	work sync.WaitGroup
}

type inFlightKey struct{}

func withInFlight(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		timeout, err := time.ParseDuration(r.URL.Query().Get("timeout"))
		if err != nil || timeout <= 0 {
			timeout = defaultTimeout
		}
		// The API server rounds its timeout up, and the answer must still reach it.
		v := &inFlight{due: time.Now().Add(min(timeout, defaultTimeout) * 7 / 10)}
		// A shutdown lets the review finish.
		ctx, cancel := context.WithDeadline(context.WithValue(context.WithoutCancel(r.Context()), inFlightKey{}, v), v.due)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func inFlightOf(ctx context.Context) *inFlight { return ctx.Value(inFlightKey{}).(*inFlight) }

func (v *inFlight) isLate() bool { return !time.Now().Before(v.due) }

// isQuick is true of a small new pool or claim. What any other write costs turns on the cluster, and not on its own size.
func isQuick(request *admission.Request) bool {
	isNew := request.Operation == admissionv1.Create && (request.Kind.Kind == model.NodePool || request.Kind.Kind == model.NodeClaim)
	return isNew && len(request.Object.Raw) <= quickBytes && bytes.Count(request.Object.Raw, []byte(`"schedule":`)) <= quickSchedules
}

// The parts of the time that is left which one wait may take.
const (
	gatherShare = 1.0 / 5
	settleShare = 1.0 / 3
	lockShare   = 2.0 / 3
	readShare   = 3.0 / 4
)

func timeLeft(ctx context.Context, share float64) time.Duration {
	return time.Duration(share * float64(time.Until(inFlightOf(ctx).due)))
}

// patience is how long a live read may wait for other reviews to share it.
func patience(ctx context.Context) time.Duration { return min(timeLeft(ctx, gatherShare), time.Second) }
