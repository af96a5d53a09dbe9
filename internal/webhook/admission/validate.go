package admission

import (
	"context"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/webhook/metrics"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// review is one write on its way through the validating hook.
type review struct {
	*Handlers
	*write
	circumstances validate.Circumstances
	// confirmed are the kinds that have been read live since the write arrived.
	confirmed []model.GroupKind
	// readFailed is true once such a read has failed. The cache then has no say in the verdict.
	readFailed bool
	// claimsMissed is true once a rule has asked for claims that cannot be seen.
	claimsMissed bool
	// sawWorkloads is true where the last verdict rests on the cache of pods, and podsAreBehind once that is not trusted.
	sawWorkloads, podsAreBehind bool
	hasLock                     bool
}

func (h *Handlers) validate(ctx context.Context, w *write) outcome {
	r := &review{Handlers: h, write: w, circumstances: w.circumstances()}
	// The API server has counted a change to the spec by now, which spares most updates the comparison.
	if w.isUpdate() && w.object.Generation <= w.stored.Generation {
		r.circumstances.SpecUnchanged = w.leavesSpec()
	}
	switch o := w.subject(); {
	case r.circumstances.SpecUnchanged && w.leavesAnnotations():
		return outcome{}
	case w.isDeletion() && o.Overlay != nil && len(o.Overlay.Capacity) == 0:
		return outcome{} // no pod needs a price, so a prune of such overlays is spared the live reads
	case h.config.Policy.IsKarpenters(o, w.user):
		o.PoolOwned = true
		out := h.outcomeOf(r.evaluate(ctx, h.cluster.Snapshot()))
		out.unheard = true
		return out
	default:
		// The read comes before the wait for a turn, so that the writes of one sync share it.
		r.confirm(ctx, r.doubtfulKinds()...)
		return r.concludeLocked(ctx)
	}
}

// doubtfulKinds are those that the cache is not trusted with even where it gives no finding, since another replica may
// just have admitted a write to one. A new pool is spared the read: nothing but its own faults refuses it.
func (r *review) doubtfulKinds() []model.GroupKind {
	o := r.subject()
	var doubtful []model.GroupKind
	mayStrand := r.isUpdate() && r.cluster.Pods() == watch.SomePods
	if o.Overlay != nil || o.Kind == model.NodeClaim || r.isDeletion() || mayStrand {
		doubtful = append(doubtful, kinds.Pool)
	}
	if o.Overlay != nil {
		doubtful = append(doubtful, kinds.Overlay)
	}
	if o.Node != nil && r.cluster.ClassesUnsettled() && r.cluster.Snapshot().World.Knows(o.Node.ClassRef.GroupKind()) {
		doubtful = append(doubtful, o.Node.ClassRef.GroupKind())
	}
	return doubtful
}

func (r *review) concludeLocked(ctx context.Context) outcome {
	lock := r.locks.of(r.write)
	if lock == nil {
		return r.conclude(ctx)
	}
	waiting, cancel := context.WithTimeout(ctx, timeLeft(ctx, lockShare))
	defer cancel()
	err := lock.Acquire(waiting, 1)
	r.hasLock = err == nil
	if r.hasLock {
		defer lock.Release(1)
	}
	out := r.conclude(ctx)
	if !r.hasLock && !out.refuses() {
		out.add(r.unchecked(r.subject().At(""), metrics.Timeout, "too many like it arrived at once to compare them all"))
	}
	return out
}

// conclude judges from the cache, and again after a live read wherever a finding rests on what has not had one.
func (r *review) conclude(ctx context.Context) outcome {
	r.settle(ctx)
	view := r.cluster.Snapshot()
	result := r.evaluate(ctx, view)
	if r.confirm(ctx, result.RestsOn...) && (r.readFailed || r.cluster.Snapshot() != view) {
		result = r.evaluate(ctx, r.cluster.Snapshot())
	}
	o := r.subject()
	out := r.outcomeOf(r.confirmWorkloads(ctx, result))
	if r.podsAreBehind {
		out.add(r.unchecked(o.At(""), metrics.Unconfirmed, "Plumbline's view of the pods has fallen behind, so what it does to workloads is not known"))
	}
	if r.stored != nil && !r.circumstances.SpecUnchanged && r.cluster.Pods() == watch.TooManyPods {
		out.add(r.unchecked(o.At(""), metrics.TooManyPods, "the cluster has more pods than Plumbline's memory limit allows for, so what it does to workloads is not known"))
	}
	if r.readFailed {
		out.add(outcome{unchecked: metrics.Unconfirmed, findings: r.config.Policy.Judge(o, r.circumstances, input.NotCompared(o))})
	}
	if r.claimsMissed {
		out.add(r.unchecked(o.At(""), metrics.ClaimsUnseen, "the NodeClaims cannot be read, so the nodes that it affects were not counted"))
	}
	switch {
	case r.dryRun || out.refuses() || o.Kind == model.NodeClaim:
	case r.isDeletion():
		r.cluster.ExpectRemoval(o)
	default:
		r.cluster.Expect(o)
	}
	return out
}

// settle waits for the writes that this replica admitted a moment ago, and on which the verdict may rest.
func (r *review) settle(ctx context.Context) {
	o := r.subject()
	var awaited []model.GroupKind
	if o.Pool == nil || slices.Contains(r.confirmed, kinds.Pool) {
		awaited = append(awaited, kinds.Pool)
	}
	if o.Pool != nil || o.Overlay != nil {
		awaited = append(awaited, kinds.Overlay)
	}
	for _, kind := range awaited {
		arrived := r.cluster.Settle(kind.Kind, timeLeft(ctx, settleShare))
		if !arrived && slices.Contains(r.confirmed, kind) {
			// Either the write failed or the watch lags, and the earlier read may have come before it.
			r.readLive(ctx, []model.GroupKind{kind})
		}
	}
}

// confirm reads those of the kinds live that have not been yet, and reports whether there were any.
func (r *review) confirm(ctx context.Context, wanted ...model.GroupKind) bool {
	unread := slices.DeleteFunc(slices.Clone(wanted), func(kind model.GroupKind) bool { return slices.Contains(r.confirmed, kind) })
	if len(unread) == 0 {
		return false
	}
	r.confirmed = append(r.confirmed, unread...)
	r.readLive(ctx, unread)
	return true
}

func (r *review) readLive(ctx context.Context, wanted []model.GroupKind) {
	if r.readFailed {
		return
	}
	wait := patience(ctx)
	if r.hasLock { // those who might share the read are waiting for the turn
		wait = 0
	}
	ctx, cancel := context.WithTimeout(ctx, timeLeft(ctx, readShare))
	defer cancel()
	_, err := r.cluster.Confirm(ctx, wanted, wait)
	if err != nil {
		r.log.Info("a live read failed", "error", err.Error())
		r.readFailed = true
	}
}
