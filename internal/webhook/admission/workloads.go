package admission

import (
	"context"
	"slices"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// mostConfirmed bounds the live reads of one review. A cache that is right about so many is not behind.
const mostConfirmed = 8

// mayNameWorkloads reports whether the caller has shown that it can read the stored object. Any pod can send us a review,
// but only one that has read the object knows its UID.
func (r *review) mayNameWorkloads(world *model.World) bool {
	cached := world.Get(kinds.Of(r.stored), r.stored.Name)
	return cached != nil && cached.UID == r.stored.UID && r.subject().Name == r.stored.Name
}

// confirmWorkloads returns the result once the pods that it rests on are known to exist, and otherwise one without them.
func (r *review) confirmWorkloads(ctx context.Context, result validate.Result) validate.Result {
	const attempts = 2
	if !r.sawWorkloads {
		return result
	}
	for range attempts {
		reading, cancel := context.WithTimeout(ctx, timeLeft(ctx, readShare))
		changed, err := r.cluster.ConfirmPods(reading, namedWorkloads(result), min(timeLeft(ctx, settleShare), time.Second/2))
		cancel()
		if err != nil {
			r.log.Info("the pods could not be confirmed", "error", err.Error())
			break
		}
		if !changed {
			return result
		}
		result = r.evaluate(ctx, r.cluster.Snapshot())
	}
	r.podsAreBehind = true
	return r.evaluate(ctx, r.cluster.Snapshot())
}

func namedWorkloads(result validate.Result) []model.WorkloadRef {
	var named []model.WorkloadRef
	for _, f := range result.Findings {
		for _, at := range f.Related {
			ref := model.WorkloadRef{Kind: at.Kind, Namespace: at.Namespace, Name: at.Name}
			if at.Namespace != "" && len(named) < mostConfirmed && !slices.Contains(named, ref) {
				named = append(named, ref)
			}
		}
	}
	return named
}
